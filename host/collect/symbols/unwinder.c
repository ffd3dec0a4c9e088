#include "host/collect/symbols/unwinder.h"

#include "host/collect/symbols/step.h"

#include <string.h>

#define OVERWRITTEN "the stack is overwritten"
#define NOT_READ "the stack pointer is outside every stack that was read"

/* Bits of a Cortex-M's EXC_RETURN and xPSR. */
enum { TO_PROCESS_STACK = 4, TO_THREAD = 8, WITHOUT_FPU = 16, PLAIN_FRAME = 32 };
enum { EXCEPTION_NUMBER = 0x1FF, WAS_ALIGNED = 0x200 };

enum { EXCEPTION_FRAME_WORDS = 8, FPU_FRAME_WORDS = 18, FPU_SAVED_WORDS = 16 };

/* A kernel may leave this much unused at the top of a stack. */
enum { TOP_SLACK = 32 };

struct walk {
    struct backtrace *trace;
    const struct code *code;
    const struct raw_stacks *stacks;
    const struct raw_stack *stack; /* that the frame is on, or NULL */
    struct raw_core core;
    bool is_in_call;      /* so that the pc is a return address */
    bool was_interrupted; /* at the pc */
    uint32_t entry;
    uint32_t task_frames; /* up to the outermost in main() or the entry; 0 if there is none */
    bool has_start;       /* it has come to what runs before those */
};

static uint32_t pointer_of(const struct walk *walk)
{
    return (uint32_t)walk->core.registers.values[walk->code->table->stack_pointer];
}

static bool read_word(const void *context, uint64_t address, uint64_t *word)
{
    const struct raw_stack *stack = context;
    uint32_t value;
    if (!stack || address < stack->pointer || address - stack->pointer + 4 > stack->size)
        return false;
    memcpy(&value, stack->bytes + (address - stack->pointer), sizeof value);
    *word = value;
    return true;
}

static bool stop(struct walk *walk, const char *gap)
{
    walk->trace->gap = gap;
    return false;
}

static bool stop_for_data(struct walk *walk)
{
    return stop(walk, !walk->stack        ? NOT_READ
                      : walk->stack->lack ? walk->stack->lack
                                          : OVERWRITTEN);
}

static void move_to_stack(struct walk *walk, uint32_t pointer)
{
    registers_set(&walk->core.registers, walk->code->table->stack_pointer, pointer);
    walk->stack = raw_stacks_find(walk->stacks, pointer);
}

static void skip_words(struct walk *walk, uint32_t count)
{
    registers_set(&walk->core.registers, walk->code->table->stack_pointer,
                  (uint32_t)(pointer_of(walk) + 4 * count));
}

static bool pop_word(struct walk *walk, uint64_t *word)
{
    const bool is_read = read_word(walk->stack, pointer_of(walk), word);
    skip_words(walk, 1);
    return is_read || stop_for_data(walk);
}

static bool pop_exception_frame(struct walk *walk, uint32_t exception_return)
{
    static const unsigned numbers[] = {0, 1, 2, 3, 12, THUMB_LR};
    uint64_t words[EXCEPTION_FRAME_WORDS];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!pop_word(walk, &words[i]))
            return false;
    const uint64_t pc = words[6], status = words[7];
    if (!(status & EXCEPTION_NUMBER) != !!(exception_return & TO_THREAD))
        return stop(walk, OVERWRITTEN);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        registers_set(&walk->core.registers, numbers[i], words[i]);
    walk->core.registers.pc = pc & ~UINT64_C(1);
    skip_words(walk, exception_return & WITHOUT_FPU ? 0 : FPU_FRAME_WORDS);
    skip_words(walk, status & WAS_ALIGNED ? 1 : 0);
    walk->is_in_call = false;
    return true;
}

static bool leave_exception(struct walk *walk)
{
    const uint32_t exception_return = (uint32_t)walk->core.registers.pc;
    if (!(exception_return & PLAIN_FRAME))
        return stop(walk, "an exception came from the other security state");
    if (exception_return & TO_PROCESS_STACK) {
        if (!walk->core.task_pointer)
            return stop(walk, "the probe's server does not give the process stack pointer");
        move_to_stack(walk, walk->core.task_pointer);
    }
    walk->was_interrupted = true;
    return pop_exception_frame(walk, exception_return);
}

/* The handler's tables give the link register and the stack of the code that was interrupted. */
static bool leave_trap(struct walk *walk)
{
    struct raw_core *core = &walk->core;
    if (!core->has_trap_pc)
        return stop(walk, "the address at which the trap came is not known");
    registers_set(&core->registers, RISCV_RA, core->registers.pc);
    core->registers.pc = core->trap_pc;
    core->has_trap_pc = false; /* an outer trap's has been overwritten */
    move_to_stack(walk, pointer_of(walk));
    walk->is_in_call = false;
    walk->was_interrupted = true;
    return true;
}

static bool is_named(const struct code_function *function, const char *name)
{
    return function && strcmp(function->name, name) == 0;
}

/* A task's function may call itself, so the walk goes on beyond it. */
static void add_frame(struct walk *walk, uint32_t address, const struct code_function *function)
{
    struct backtrace *trace = walk->trace;
    trace->addresses[trace->count] = address;
    trace->stacks[trace->count] = walk->stack ? (uint8_t)(walk->stack - walk->stacks->items) : 0;
    trace->was_interrupted[trace->count++] = walk->was_interrupted;
    if (walk->was_interrupted)
        walk->task_frames = walk->has_start = 0;
    walk->was_interrupted = false;
    if (is_named(function, "main") ||
        (function && walk->entry && function == code_function_at(walk->code, walk->entry)))
        walk->task_frames = trace->count;
    walk->has_start |= is_named(function, "vpmt_runtime_process") ||
                       (function && function->start == walk->code->entry);
}

/* A kernel gives a new task address 0 to return to, or the start of some function. That may well
 * follow a call which never returns. */
static bool is_planted(const struct walk *walk, uint32_t return_address)
{
    const uint32_t address = return_address & ~1U;
    const struct code_function *function = code_function_at(walk->code, address);
    const struct code_function *callee =
        walk->trace->count
            ? code_function_at(walk->code, walk->trace->addresses[walk->trace->count - 1])
            : NULL;
    return (address == 0 || (function && function->start == address)) && walk->stack &&
           walk->stack->top - pointer_of(walk) <= TOP_SLACK &&
           !(callee && code_call_before(walk->code, address).value == callee->start);
}

static bool explain(struct walk *walk, enum step_result result)
{
    const struct code *code = walk->code;
    switch (result) {
    case STEP_DONE:
        return true;
    case STEP_OUTERMOST:
        return stop(walk, NULL);
    case STEP_NO_TABLE:
        return stop(walk, code->has_arm_index && !code->table->sections[1]
                              ? "the image has .ARM.exidx but no .debug_frame; compile with -g"
                              : "a function has no unwind table; compile with -g");
    case STEP_NO_RETURN:
        return stop(walk, "a function that never returns kept no return address");
    case STEP_STRAY_JUMP:
        return stop(walk, "that address is in no function, and nothing shows what led there");
    default:
        return stop_for_data(walk);
    }
}

/* Adds the frame, and moves to the next. False if there is none. */
static bool take_frame(struct walk *walk)
{
    const struct code *code = walk->code;
    struct frame_registers *registers = &walk->core.registers;
    const uint32_t pc = (uint32_t)registers->pc, pointer = pointer_of(walk);
    const uint32_t address = walk->is_in_call ? step_call_of(code, pc) : pc;
    if (walk->is_in_call && is_planted(walk, pc))
        return stop(walk, NULL);
    if (walk->is_in_call && !address)
        return stop(walk, OVERWRITTEN);
    if (walk->trace->count == BACKTRACE_MOST_FRAMES)
        return stop(walk, "the stack is too deep to follow further");
    const struct code_function *function = code_function_at(code, address);
    add_frame(walk, address, function);
    const struct stack_reader reader = {read_word, walk->stack};
    if (!explain(walk,
                 (walk->is_in_call ? step_from_call : step_from_stop)(code, registers, reader)))
        return false;
    if (code_is_trap_handler(code, function))
        return leave_trap(walk);
    if (pointer_of(walk) < pointer || (walk->stack && pointer_of(walk) > walk->stack->top))
        return stop(walk, OVERWRITTEN);
    walk->is_in_call = true;
    return !step_is_exception_return(code, registers->pc) || leave_exception(walk);
}

static void walk_outward(struct walk *walk)
{
    struct backtrace *trace = walk->trace;
    while (take_frame(walk))
        continue;
    if (walk->task_frames)
        trace->count = walk->task_frames;
    if (walk->task_frames || walk->has_start)
        trace->gap = NULL;
}

void unwinder_trace_core(struct backtrace *trace, const struct code *code,
                         const struct raw_stacks *stacks, uint32_t entry)
{
    struct walk walk = {trace, code, stacks, .core = stacks->core, .entry = entry & ~1U};
    trace->count = 0;
    walk.core.registers.pc &= ~UINT64_C(1);
    move_to_stack(&walk, pointer_of(&walk));
    walk_outward(&walk);
}

bool unwinder_trace_interrupted(struct backtrace *trace, const struct code *code,
                                const struct raw_stacks *stacks, uint32_t entry)
{
    const struct raw_core *core = &stacks->core;
    const struct raw_stack *own = &stacks->items[stacks->running];
    if (!core->task_pointer || raw_stacks_find(stacks, core->task_pointer) != own ||
        raw_stacks_find(stacks, (uint32_t)core->registers.values[code->table->stack_pointer]) ==
            own ||
        (!code->is_thumb && !core->has_trap_pc))
        return false;
    struct walk walk = {trace, code, stacks, .core.registers.pc = core->trap_pc,
                        .entry = entry & ~1U};
    trace->count = 0;
    move_to_stack(&walk, core->task_pointer);
    /* A frame with the FPU's registers would put the rest out of step, which the checks notice. */
    if (!code->is_thumb || pop_exception_frame(&walk, TO_THREAD | WITHOUT_FPU))
        walk_outward(&walk);
    return true;
}

static bool pop_saved_item(struct walk *walk, uint8_t item, uint32_t *exception_return)
{
    uint64_t word;
    if (item == VPMT_SAVED_EXCEPTION_FRAME)
        return pop_exception_frame(walk, *exception_return);
    if (item == VPMT_SAVED_FPU) {
        skip_words(walk, *exception_return & WITHOUT_FPU ? 0 : FPU_SAVED_WORDS);
        return true;
    }
    if (!pop_word(walk, &word))
        return false;
    if (item == VPMT_SAVED_EXC_RETURN) {
        *exception_return = (uint32_t)word | TO_THREAD;
    } else if (item == VPMT_SAVED_RETURN || item == VPMT_SAVED_PC) {
        walk->core.registers.pc = word;
        walk->is_in_call = item == VPMT_SAVED_RETURN;
    } else if (item < UNWIND_REGISTERS && item != walk->code->table->stack_pointer) {
        registers_set(&walk->core.registers, item, word);
    }
    return true;
}

void unwinder_trace_task(struct backtrace *trace, const struct code *code,
                         const struct raw_stacks *stacks, uint32_t number, uint32_t entry)
{
    struct walk walk = {
        trace, code, stacks, &stacks->items[number], .is_in_call = true, .entry = entry & ~1U};
    uint32_t exception_return = TO_THREAD | WITHOUT_FPU;
    trace->count = 0;
    registers_set(&walk.core.registers, code->table->stack_pointer, walk.stack->pointer);
    bool ok = stacks->saved[0] || stop(&walk, "the firmware did not say how it switches tasks");
    for (size_t i = 0; ok && i < sizeof stacks->saved && stacks->saved[i]; i++)
        ok = pop_saved_item(&walk, stacks->saved[i], &exception_return);
    if (ok)
        walk_outward(&walk);
}
