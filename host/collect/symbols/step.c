#include "host/collect/symbols/step.h"

enum { LONGEST_EPILOGUE = 32 };

static bool is_known(const struct frame_registers *registers, uint32_t number)
{
    return registers->known >> number & 1;
}

static enum step_result step_by_table(const struct code *code, uint32_t address,
                                      struct frame_registers *registers, struct stack_reader reader)
{
    static const enum step_result results[] = {[UNWIND_STEPPED] = STEP_DONE,
                                               [UNWIND_OUTERMOST] = STEP_OUTERMOST,
                                               [UNWIND_NO_RULE] = STEP_NO_TABLE,
                                               [UNWIND_NO_DATA] = STEP_NO_DATA};
    return results[unwind_step(code->table, address, registers, reader)];
}

enum step_result step_from_call(const struct code *code, struct frame_registers *registers,
                                struct stack_reader reader)
{
    const uint32_t address = ((uint32_t)registers->pc & ~1U) - 2;
    const enum step_result result = step_by_table(code, address, registers, reader);
    const struct code_function *function = code_function_at(code, address);
    return result == STEP_NO_DATA && function && !code_keeps_return_address(code, function)
               ? STEP_NO_RETURN
               : result;
}

static enum step_result return_through(struct frame_registers *registers, uint32_t number)
{
    if (!is_known(registers, number))
        return STEP_NO_DATA;
    registers->pc = registers->values[number];
    registers->known &= ~(1U << number);
    return STEP_DONE;
}

static void load(const struct code *code, struct frame_registers *registers, uint32_t number,
                 uint32_t offset, struct stack_reader reader)
{
    const uint32_t stack = code->table->stack_pointer;
    uint64_t word;
    if (is_known(registers, stack) &&
        reader.read(reader.context, (uint32_t)(registers->values[stack] + offset), &word))
        registers_set(registers, number, word);
    else
        registers->known &= ~(1U << number);
}

static void add(struct frame_registers *registers, uint32_t target, uint32_t source, uint32_t value)
{
    if (is_known(registers, source))
        registers_set(registers, target, (uint32_t)(registers->values[source] + value));
    else
        registers->known &= ~(1U << target);
}

static void pop(const struct code *code, struct frame_registers *registers, uint32_t mask,
                struct stack_reader reader)
{
    for (; mask; mask &= mask - 1) {
        load(code, registers, (uint32_t)__builtin_ctz(mask), 0, reader);
        add(registers, THUMB_SP, THUMB_SP, 4);
    }
}

/* A function with variable arguments pops its return address into another register. */
static bool holds_return_address(const struct code *code, const struct frame_registers *registers,
                                 uint32_t number)
{
    const uint32_t value = (uint32_t)registers->values[number];
    const struct code_function *function = code_function_at(code, value);
    return code->is_thumb && is_known(registers, number) && step_call_of(code, value) && function &&
           function->start != value - 1;
}

static bool is_return(const struct code *code, const struct frame_registers *registers,
                      struct instruction jump)
{
    return jump.kind == INSTRUCTION_JUMP_REGISTER &&
           (jump.source == code->link || holds_return_address(code, registers, jump.source));
}

/* False for one that no epilogue has. */
static bool carry_out(const struct code *code, struct frame_registers *registers,
                      struct instruction next, struct stack_reader reader)
{
    registers->pc = next.kind == INSTRUCTION_JUMP ? next.value : registers->pc + next.size;
    if (next.kind == INSTRUCTION_ADD)
        add(registers, next.target, next.source, next.value);
    else if (next.kind == INSTRUCTION_LOAD)
        load(code, registers, next.target, next.value, reader);
    else if (next.kind == INSTRUCTION_POP)
        pop(code, registers, next.value, reader);
    else
        return next.kind == INSTRUCTION_JUMP;
    return true;
}

/* Many compilers' tables do not follow an epilogue, so we carry out what is left of one. Gives the
 * register that it returns through, or else 0. After a tail call, the registers are the callee's.
 */
static uint32_t finish_epilogue(const struct code *code, struct frame_registers *registers,
                                struct stack_reader reader)
{
    struct frame_registers state = *registers;
    const struct instruction pair = code_instruction_at(code, (uint32_t)state.pc - 4);
    if (pair.kind == INSTRUCTION_JUMP && pair.size == 8)
        state.pc -= 4;
    for (int count = 0; count < LONGEST_EPILOGUE; count++) {
        const uint32_t pc = (uint32_t)state.pc;
        const struct instruction next = code_instruction_at(code, pc);
        const bool pops_pc = next.kind == INSTRUCTION_POP && next.value >> THUMB_PC;
        const bool ends_trap = next.kind == INSTRUCTION_TRAP_RETURN;
        const bool goes_on = carry_out(code, &state, next, reader);
        if (pops_pc || ends_trap || is_return(code, &state, next)) {
            *registers = state;
            return pops_pc ? THUMB_PC : ends_trap ? code->link : next.source;
        }
        if (!goes_on)
            break;
        if (next.kind == INSTRUCTION_JUMP &&
            code_function_at(code, next.value) != code_function_at(code, pc))
            *registers = state;
    }
    return 0;
}

/* Nothing has been pushed in a handler that only jumps to itself. */
static bool is_empty_handler(const struct code *code, const struct frame_registers *registers)
{
    const struct instruction next = code_instruction_at(code, (uint32_t)registers->pc);
    return next.kind == INSTRUCTION_JUMP && next.value == registers->pc &&
           step_is_exception_return(code, registers->values[code->link]);
}

/* The routines of -msave-restore are called through t0. */
static uint32_t link_at_start(const struct code *code, const struct frame_registers *registers)
{
    const struct instruction call = code_call_before(code, (uint32_t)registers->values[RISCV_T0]);
    return call.target == RISCV_T0 && call.value == registers->pc ? RISCV_T0 : code->link;
}

/* After a return to a wild address, the link register is left from some earlier call. */
static bool was_called_through_pointer(const struct code *code,
                                       const struct frame_registers *registers)
{
    const struct instruction call =
        code_call_before(code, (uint32_t)registers->values[code->link] & ~1U);
    return call.kind == INSTRUCTION_CALL_REGISTER &&
           (!is_known(registers, call.source) || call.source == code->link ||
            (registers->values[call.source] & ~UINT64_C(1)) == registers->pc);
}

static enum step_result step_without_table(const struct code *code,
                                           struct frame_registers *registers)
{
    const struct code_function *function = code_function_at(code, (uint32_t)registers->pc);
    if (function && function->start == registers->pc)
        return return_through(registers, link_at_start(code, registers));
    if (is_empty_handler(code, registers) ||
        (!function && was_called_through_pointer(code, registers)))
        return return_through(registers, code->link);
    return function ? STEP_NO_TABLE : STEP_STRAY_JUMP;
}

static bool link_is_fresh(const struct code *code, uint32_t pc, uint32_t link)
{
    const struct code_function *function = code_function_at(code, pc);
    const struct instruction call = code_call_before(code, link & ~1U);
    return step_is_exception_return(code, link) || !function ||
           (call.kind == INSTRUCTION_CALL && call.value == function->start) ||
           code_keeps_return_address(code, function);
}

/* The first try is without the link register, to learn whether the tables rely on it. */
enum step_result step_from_stop(const struct code *code, struct frame_registers *registers,
                                struct stack_reader reader)
{
    const uint32_t through = finish_epilogue(code, registers, reader);
    if (through)
        return return_through(registers, through);
    const struct frame_registers before = *registers;
    const uint32_t pc = (uint32_t)before.pc;
    registers->known &= ~(1U << code->link);
    enum step_result result = step_by_table(code, pc, registers, reader);
    if (result == STEP_DONE || !is_known(&before, code->link))
        return result;
    *registers = before;
    if (result == STEP_NO_TABLE)
        return step_without_table(code, registers);
    result = step_by_table(code, pc, registers, reader);
    return result == STEP_DONE && !link_is_fresh(code, pc, (uint32_t)registers->pc) ? STEP_NO_RETURN
                                                                                    : result;
}

uint32_t step_call_of(const struct code *code, uint32_t return_address)
{
    const uint32_t after = return_address & ~1U;
    return return_address % 2 == code->is_thumb && code_call_before(code, after).size ? after - 2
                                                                                      : 0;
}

static bool read_no_word(const void *context, uint64_t address, uint64_t *word)
{
    (void)context, (void)address;
    *word = 0;
    return false;
}

uint32_t step_caller_by_link(const struct code *code, uint32_t pc, uint32_t link)
{
    struct frame_registers registers = {.pc = pc & ~1U, .known = UINT32_MAX};
    registers_set(&registers, code->link, link);
    const bool is_in_link =
        step_from_stop(code, &registers, (struct stack_reader){read_no_word, NULL}) == STEP_DONE &&
        registers.pc == link;
    return is_in_link && !code_is_trap_handler(code, code_function_at(code, pc))
               ? step_call_of(code, link)
               : 0;
}
