/* The fetch loop. It runs the common instructions itself, and passes the rest to their units. */
#include "sim/transputer/boot.h"
#include "sim/transputer/channels.h"
#include "sim/transputer/memory.h"
#include "sim/transputer/scheduler.h"
#include "sim/transputer/timers.h"

#include <stdlib.h>

#define TAKEN_CJ_CYCLES 2
#define LOOPING_LEND_CYCLES 5

#define FUNCTION_ROW(name, code, cycles) [code] = (cycles),
#define OPERATION_ROW(name, code, cycles, set) [code] = {cycles, VPMT_T_##set},
#define NAME_ROW(name, code, ...) [code] = #name,

static const uint8_t function_cycles[] = {VPMT_T_FUNCTIONS(FUNCTION_ROW)};
static const struct {
    uint8_t cycles, set;
} operations[] = {VPMT_T_OPERATIONS(OPERATION_ROW)};
static const char *const names[] = {VPMT_T_OPERATIONS(NAME_ROW)};

static __attribute__((noinline)) void refuse(struct cpu *cpu, uint32_t operation)
{
    char reason[sizeof cpu->halt_reason];
    if (operation >= COUNT_OF(names) || !names[operation])
        snprintf(reason, sizeof reason, "opr #%X is not an instruction", operation);
    else if (operations[operation].set == VPMT_T_ABSENT)
        snprintf(reason, sizeof reason, "the instruction %s is not simulated", names[operation]);
    else
        snprintf(reason, sizeof reason, "a %s has no instruction %s", cpu->model.name,
                 names[operation]);
    cpu_halt(cpu, reason);
}

static __attribute__((noinline)) void operate(struct cpu *cpu, uint32_t operation)
{
    if (operations[operation].set & VPMT_T_FLOAT)
        fpu_operate(cpu, operation);
    else if (!arithmetic_operate(cpu, operation) && !channels_operate(cpu, operation) &&
             !memory_operate(cpu, operation) && !scheduler_operate(cpu, operation) &&
             !timers_operate(cpu, operation))
        (void)boot_operate(cpu, operation);
}

static inline uint32_t checked(struct cpu *cpu, int64_t result)
{
    cpu_check(cpu, result != (int32_t)result, VPMT_T_OVERFLOW);
    return (uint32_t)result;
}

static inline bool combine(struct cpu *cpu, struct registers *r, uint32_t operation)
{
    const uint32_t a = r->a, b = r->b;
    /* clang-format off */
    switch (operation) {
    case VPMT_T_REV: r->a = b, r->b = a; break;
    case VPMT_T_LB: r->a = load_byte(cpu, a); break;
    case VPMT_T_SB: store_byte(cpu, a, (uint8_t)b), r->a = r->c; break;
    case VPMT_T_BSUB:
    case VPMT_T_SUM: set_result(r, a + b); break;
    case VPMT_T_DIFF: set_result(r, b - a); break;
    case VPMT_T_ADD: set_result(r, checked(cpu, (int64_t)(int32_t)b + (int32_t)a)); break;
    case VPMT_T_SUB: set_result(r, checked(cpu, (int64_t)(int32_t)b - (int32_t)a)); break;
    case VPMT_T_MUL: set_result(r, checked(cpu, (int64_t)(int32_t)b * (int32_t)a)); break;
    case VPMT_T_GT: set_result(r, (int32_t)b > (int32_t)a); break;
    case VPMT_T_WSUB: set_result(r, a + 4 * b); break;
    case VPMT_T_WSUBDB: set_result(r, a + 8 * b); break;
    case VPMT_T_AND: set_result(r, a & b); break;
    case VPMT_T_OR: set_result(r, a | b); break;
    case VPMT_T_XOR: set_result(r, a ^ b); break;
    case VPMT_T_NOT: r->a = ~a; break;
    case VPMT_T_BCNT: r->a = 4 * a; break;
    case VPMT_T_MINT: push(r, VPMT_T_MOST_NEGATIVE); break;
    case VPMT_T_DUP: push(r, a); break;
    case VPMT_T_LDPI: r->a = r->i + a; break;
    case VPMT_T_GCALL: r->a = r->i, r->i = a; break;
    case VPMT_T_GAJW: r->a = r->w, r->w = a & ~3U; break;
    case VPMT_T_RET: r->i = load(cpu, r->w), r->w += 16; break;
    case VPMT_T_CSUB0: cpu_check(cpu, b >= a, VPMT_T_BAD_SUBSCRIPT), pop(r); break;
    case VPMT_T_CCNT1: cpu_check(cpu, b == 0 || b > a, VPMT_T_BAD_COUNT), pop(r); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

static inline bool end_loop(struct cpu *cpu, struct registers *r)
{
    const uint32_t count = load(cpu, r->b + 4);
    store(cpu, r->b + 4, count - 1);
    if ((int32_t)count <= 1)
        return false;
    store(cpu, r->b, load(cpu, r->b) + 1);
    r->i -= r->a;
    return true;
}

static inline void call(struct cpu *cpu, struct registers *r, uint32_t offset)
{
    r->w -= 16;
    store(cpu, r->w, r->i);
    store(cpu, r->w + 4, r->a);
    store(cpu, r->w + 8, r->b);
    store(cpu, r->w + 12, r->c);
    r->a = r->i;
    r->i += offset;
}

/* These two return true at a descheduling point. */
static inline bool run_operation(struct cpu *cpu, struct registers *r, int64_t *cycles,
                                 uint32_t operation)
{
    if (operation >= COUNT_OF(operations) || !(operations[operation].set & cpu->model.sets)) {
        refuse(cpu, operation);
        return false;
    }
    *cycles += operations[operation].cycles;
    if (combine(cpu, r, operation))
        return false;
    if (operation == VPMT_T_LEND) {
        const bool loops = end_loop(cpu, r);
        *cycles += loops ? LOOPING_LEND_CYCLES : 0;
        return loops;
    }
    cpu->r = *r;
    cpu->cycles = *cycles;
    operate(cpu, operation);
    *r = cpu->r;
    *cycles = cpu->cycles;
    return false;
}

static inline bool run_function(struct cpu *cpu, struct registers *r, int64_t *cycles,
                                uint32_t function, uint32_t operand)
{
    *cycles += function_cycles[function];
    /* clang-format off */
    switch (function) {
    case VPMT_T_J: r->i += operand; return true;
    case VPMT_T_LDLP: push(r, r->w + 4 * operand); break;
    case VPMT_T_LDNL: r->a = load(cpu, r->a + 4 * operand); break;
    case VPMT_T_LDC: push(r, operand); break;
    case VPMT_T_LDNLP: r->a += 4 * operand; break;
    case VPMT_T_LDL: push(r, load(cpu, r->w + 4 * operand)); break;
    case VPMT_T_ADC: r->a = checked(cpu, (int64_t)(int32_t)r->a + (int32_t)operand); break;
    case VPMT_T_CALL: call(cpu, r, operand); break;
    case VPMT_T_AJW: r->w += 4 * operand; break;
    case VPMT_T_EQC: r->a = r->a == operand; break;
    case VPMT_T_STL: store(cpu, r->w + 4 * operand, pop(r)); break;
    case VPMT_T_STNL: store(cpu, r->a + 4 * operand, r->b), r->a = r->c; break;
    case VPMT_T_CJ:
        if (r->a)
            pop(r);
        else
            r->i += operand, *cycles += TAKEN_CJ_CYCLES;
        break;
    default: return run_operation(cpu, r, cycles, operand);
    }
    /* clang-format on */
    return false;
}

static __attribute__((noinline)) uint64_t *add_page(struct cpu *cpu, uint32_t number)
{
    uint64_t *page = cpu->seen.cycles[number] = calloc(OBSERVED_PAGE_BYTES, sizeof *page);
    cpu->seen.failed |= !page;
    return page;
}

static inline void count(struct cpu *cpu, uint32_t offset, int64_t cycles)
{
    uint64_t *page = cpu->seen.cycles[offset / OBSERVED_PAGE_BYTES];
    if (page || (page = add_page(cpu, offset / OBSERVED_PAGE_BYTES)))
        page[offset % OBSERVED_PAGE_BYTES] += (uint64_t)cycles;
}

static inline __attribute__((always_inline)) void execute(struct cpu *cpu, bool counts)
{
    struct registers r = cpu->r;
    int64_t cycles = cpu->cycles, counted = cycles;
    const uint8_t *const memory = cpu->memory;
    const uint32_t size = cpu->size;
    uint32_t operand = 0;
    bool yields = false;
    while (!yields) {
        const uint32_t offset = r.i++ ^ SIGN_BIT;
        if (offset >= size) {
            cpu_halt(cpu, "it jumped out of its memory");
            break;
        }
        const uint32_t byte = memory[offset], function = byte >> 4;
        operand |= byte & 15;
        if (function == VPMT_T_PFIX || function == VPMT_T_NFIX) {
            operand = (function == VPMT_T_NFIX ? ~operand : operand) << 4;
            cycles++;
            continue;
        }
        yields = run_function(cpu, &r, &cycles, function, operand) && cpu->is_timeslice_over;
        operand = 0;
        if (counts)
            count(cpu, offset, cycles - counted);
        counted = cycles;
        if (cycles >= cpu->deadline)
            break;
    }
    cpu->r = r;
    cpu->cycles = cycles;
    if (yields)
        scheduler_yield(cpu);
}

__attribute__((flatten)) void execute_process(struct cpu *cpu)
{
    execute(cpu, false);
}

__attribute__((flatten)) void execute_counting(struct cpu *cpu)
{
    execute(cpu, true);
}
