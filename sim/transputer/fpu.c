/* The T800's floating-point unit, on the host's IEEE arithmetic. */
#include "sim/transputer/memory.h"

#include <fenv.h>
#include <math.h>

#define DOUBLE_MULTIPLY_CYCLES 7 /* more than for singles */
#define DOUBLE_DIVIDE_CYCLES 15
#define EXTRA_FRACTION_BITS 29
#define SINGLE_FRACTION 0x007FFFFFU
#define SINGLE_INFINITY 0x7F800000U

/* The fraction of a NaN says where it came from. */
enum nan_cause {
    ZERO_BY_ZERO = 0x400000,
    INFINITY_BY_INFINITY = 0x200000,
    ZERO_TIMES_INFINITY = 0x100000,
    OPPOSITE_INFINITIES = 0x80000,
    NEGATIVE_ROOT = 0x40000,
    NARROWED_NAN = 0x20000,
    REMAINDER_OF_INFINITY = 0x4000,
    REMAINDER_BY_ZERO = 0x2000
};

enum calculation { ADD, SUBTRACT, MULTIPLY, DIVIDE, ROOT, NARROW, WHOLE };

#define SELECTOR_ROW(name, code, cycles) [code] = (cycles),
static const uint8_t selector_cycles[] = {VPMT_T_SELECTORS(SELECTOR_ROW)};

union double_bits {
    double value;
    uint64_t bits;
};

union single_bits {
    float value;
    uint32_t bits;
};

/* The host's conversions would change a NaN's bits. */
static double widen(uint32_t bits)
{
    const float value = (union single_bits){.bits = bits}.value;
    if (!isnan(value))
        return value;
    const uint64_t top = (uint64_t)((bits & SIGN_BIT) | 0x7FF00000U) << 32;
    return (union double_bits){.bits = top | (uint64_t)(bits & SINGLE_FRACTION)
                                                 << EXTRA_FRACTION_BITS}
        .value;
}

static uint32_t narrow(double value)
{
    if (!isnan(value))
        return (union single_bits){.value = (float)value}.bits;
    const uint64_t bits = (union double_bits){.value = value}.bits;
    return ((uint32_t)(bits >> 32) & SIGN_BIT) | SINGLE_INFINITY |
           ((uint32_t)(bits >> EXTRA_FRACTION_BITS) & SINGLE_FRACTION);
}

static double not_a_number(enum nan_cause cause)
{
    return widen(SINGLE_INFINITY | cause);
}

static void push_real(struct flags *fpu, double value, bool is_double)
{
    fpu->fc = fpu->fb;
    fpu->fb = fpu->fa;
    fpu->fa = (struct real){value, is_double};
}

static double pop_real(struct flags *fpu)
{
    const double value = fpu->fa.value;
    fpu->fa = fpu->fb;
    fpu->fb = fpu->fc;
    return value;
}

static void load_real(struct cpu *cpu, bool is_double)
{
    const uint32_t address = pop(&cpu->r), low = load(cpu, address);
    const uint64_t high = is_double ? load(cpu, address + 4) : 0;
    push_real(&cpu->flags,
              is_double ? (union double_bits){.bits = high << 32 | low}.value : widen(low),
              is_double);
}

static void store_real(struct cpu *cpu, bool is_double)
{
    const uint32_t address = pop(&cpu->r);
    const union double_bits real = {pop_real(&cpu->flags)};
    store(cpu, address, is_double ? (uint32_t)real.bits : narrow(real.value));
    if (is_double)
        store(cpu, address + 4, (uint32_t)(real.bits >> 32));
}

/* A double has over twice a single's bits, so rounding a single's result twice does no harm. */
static double evaluate(enum calculation calculation, double x, double y, bool is_double)
{
    const double result = calculation == ADD        ? x + y
                          : calculation == SUBTRACT ? x - y
                          : calculation == MULTIPLY ? x * y
                          : calculation == DIVIDE   ? x / y
                          : calculation == ROOT     ? sqrt(x)
                          : calculation == WHOLE    ? nearbyint(x)
                                                    : x;
    return is_double ? result : (float)result;
}

/* The volatiles keep the arithmetic between the two changes of mode. */
static double evaluate_rounded(struct flags *fpu, enum calculation calculation, volatile double x,
                               volatile double y)
{
    fesetround(fpu->rounding);
    feclearexcept(FE_OVERFLOW);
    const volatile double result = evaluate(calculation, x, y, fpu->fa.is_double);
    fpu->fp_error |= fetestexcept(FE_OVERFLOW) != 0;
    fesetround(FE_TONEAREST);
    return result;
}

static enum nan_cause cause_of_nan(enum calculation calculation, double x)
{
    if (calculation == DIVIDE)
        return x == 0 ? ZERO_BY_ZERO : INFINITY_BY_INFINITY;
    return calculation == MULTIPLY ? ZERO_TIMES_INFINITY
           : calculation == ROOT   ? NEGATIVE_ROOT
                                   : OPPOSITE_INFINITIES;
}

/* Puts the result of FA and `y` in FA. */
static void calculate(struct flags *fpu, enum calculation calculation, double y)
{
    const double x = fpu->fa.value;
    double result = fpu->rounding == FE_TONEAREST ? evaluate(calculation, x, y, fpu->fa.is_double)
                                                  : evaluate_rounded(fpu, calculation, x, y);
    fpu->fp_error |= !isfinite(x) || !isfinite(y) || !isfinite(result);
    if (isnan(result))
        result = isnan(x) ? x : isnan(y) ? y : not_a_number(cause_of_nan(calculation, x));
    fpu->fa.value = result;
}

static void combine_top(struct cpu *cpu, enum calculation calculation)
{
    if (cpu->flags.fa.is_double && (calculation == MULTIPLY || calculation == DIVIDE))
        cpu->cycles += calculation == DIVIDE ? DOUBLE_DIVIDE_CYCLES : DOUBLE_MULTIPLY_CYCLES;
    calculate(&cpu->flags, calculation, pop_real(&cpu->flags));
}

/* fpremfirst does all the work. The libraries use the quotient that is left in FB. */
static void take_remainder(struct flags *fpu)
{
    const double y = fpu->fa.value, x = fpu->fb.value, rest = remainder(x, y);
    fpu->fp_error |= !isfinite(x) || !isfinite(y) || y == 0;
    fpu->fa.value = isnan(x)   ? x
                    : isnan(y) ? y
                    : isnan(rest)
                        ? not_a_number(isinf(x) ? REMAINDER_OF_INFINITY : REMAINDER_BY_ZERO)
                        : rest;
    fpu->fb.value = nearbyint((x - rest) / y);
}

static void check_range(struct flags *fpu, double limit)
{
    fpu->fp_error |= !(fpu->fa.value >= -limit && fpu->fa.value < limit);
}

/* The low word of its two's complement. The libraries also get an INT64's high word this way. */
static uint32_t low_word(double value)
{
    return isfinite(value) ? (uint32_t)(int64_t)fmod(floor(value), 0x1p32) : 0;
}

static void compare(struct cpu *cpu, bool is_equality)
{
    const double y = pop_real(&cpu->flags), x = pop_real(&cpu->flags);
    cpu->flags.fp_error |= !isfinite(x) || !isfinite(y);
    push(&cpu->r, is_equality ? x == y : x > y);
}

static void make_single(struct flags *fpu)
{
    fpu->fa.is_double = false;
    calculate(fpu, NARROW, 0);
    if (isnan(fpu->fa.value))
        fpu->fa.value = not_a_number(NARROWED_NAN);
}

/* Carries out fpentry, and returns the rounding mode for the next operation. */
static int enter(struct cpu *cpu, uint32_t selector)
{
    struct flags *fpu = &cpu->flags;
    cpu->cycles += selector < COUNT_OF(selector_cycles) ? selector_cycles[selector] : 0;
    /* clang-format off */
    switch (selector) {
    case VPMT_T_FPURP: return FE_UPWARD;
    case VPMT_T_FPURM: return FE_DOWNWARD;
    case VPMT_T_FPURZ: return FE_TOWARDZERO;
    case VPMT_T_FPURN:
    case VPMT_T_FPUSQRTFIRST:
    case VPMT_T_FPUSQRTSTEP: break;
    case VPMT_T_FPUSQRTLAST: calculate(fpu, ROOT, 0); break;
    case VPMT_T_FPUR32TOR64: fpu->fa.is_double = true, calculate(fpu, NARROW, 0); break;
    case VPMT_T_FPUR64TOR32: make_single(fpu); break;
    case VPMT_T_FPUNOROUND: fpu->rounding = FE_TOWARDZERO, make_single(fpu); break;
    case VPMT_T_FPUEXPDEC32: calculate(fpu, MULTIPLY, 0x1p-32); break;
    case VPMT_T_FPUEXPINC32: calculate(fpu, MULTIPLY, 0x1p32); break;
    case VPMT_T_FPUDIVBY2: calculate(fpu, MULTIPLY, 0.5); break;
    case VPMT_T_FPUMULBY2: calculate(fpu, MULTIPLY, 2); break;
    case VPMT_T_FPUABS: fpu->fa.value = fabs(fpu->fa.value), calculate(fpu, NARROW, 0); break;
    case VPMT_T_FPUCHKI32: check_range(fpu, 0x1p31); break;
    case VPMT_T_FPUCHKI64: check_range(fpu, 0x1p63); break;
    case VPMT_T_FPUSETERR:
    case VPMT_T_FPUCLRERR: fpu->fp_error = selector == VPMT_T_FPUSETERR; break;
    default: cpu_halt(cpu, "fpentry has no such operation");
    }
    /* clang-format on */
    return FE_TONEAREST;
}

static void load_integer(struct cpu *cpu, bool is_signed)
{
    const uint32_t word = load(cpu, pop(&cpu->r));
    push_real(&cpu->flags, is_signed ? (double)(int32_t)word : (double)word, true);
}

void fpu_operate(struct cpu *cpu, uint32_t operation)
{
    struct flags *fpu = &cpu->flags;
    struct registers *r = &cpu->r;
    const struct real top = fpu->fa;
    /* clang-format off */
    switch (operation) {
    case VPMT_T_FPENTRY: fpu->rounding = enter(cpu, pop(r)); return;
    case VPMT_T_FPLDNLSN: load_real(cpu, false); break;
    case VPMT_T_FPLDNLDB: load_real(cpu, true); break;
    case VPMT_T_FPLDNLSNI: set_result(r, r->a + 4 * r->b), load_real(cpu, false); break;
    case VPMT_T_FPLDNLDBI: set_result(r, r->a + 8 * r->b), load_real(cpu, true); break;
    case VPMT_T_FPLDZEROSN: push_real(fpu, 0, false); break;
    case VPMT_T_FPLDZERODB: push_real(fpu, 0, true); break;
    case VPMT_T_FPSTNLSN: store_real(cpu, false); break;
    case VPMT_T_FPSTNLDB: store_real(cpu, true); break;
    case VPMT_T_FPSTNLI32: store(cpu, pop(r), low_word(pop_real(fpu))); break;
    case VPMT_T_FPADD: combine_top(cpu, ADD); break;
    case VPMT_T_FPSUB: combine_top(cpu, SUBTRACT); break;
    case VPMT_T_FPMUL: combine_top(cpu, MULTIPLY); break;
    case VPMT_T_FPDIV: combine_top(cpu, DIVIDE); break;
    case VPMT_T_FPLDNLADDSN: load_real(cpu, false), combine_top(cpu, ADD); break;
    case VPMT_T_FPLDNLADDDB: load_real(cpu, true), combine_top(cpu, ADD); break;
    case VPMT_T_FPLDNLMULSN: load_real(cpu, false), combine_top(cpu, MULTIPLY); break;
    case VPMT_T_FPLDNLMULDB: load_real(cpu, true), combine_top(cpu, MULTIPLY); break;
    case VPMT_T_FPREMFIRST: take_remainder(fpu), push(r, true); break;
    case VPMT_T_FPREMSTEP: push(r, true); break;
    case VPMT_T_FPGT: compare(cpu, false); break;
    case VPMT_T_FPEQ: compare(cpu, true); break;
    case VPMT_T_FPNAN: push(r, (uint32_t)(isnan(top.value) != 0)); break;
    case VPMT_T_FPNOTFINITE: push(r, (uint32_t)!isfinite(top.value)); break;
    case VPMT_T_FPORDERED: push(r, (uint32_t)!isunordered(top.value, fpu->fb.value)); break;
    case VPMT_T_FPI32TOR32: load_integer(cpu, true), make_single(fpu); break;
    case VPMT_T_FPI32TOR64: load_integer(cpu, true); break;
    case VPMT_T_FPB32TOR64: load_integer(cpu, false); break;
    case VPMT_T_FPINT: calculate(fpu, WHOLE, 0); break;
    case VPMT_T_FPRTOI32: calculate(fpu, WHOLE, 0), check_range(fpu, 0x1p31); break;
    case VPMT_T_FPDUP: push_real(fpu, top.value, top.is_double); break;
    case VPMT_T_FPREV: fpu->fa = fpu->fb, fpu->fb = top; break;
    case VPMT_T_FPCHKERR: cpu_check(cpu, fpu->fp_error, VPMT_T_BAD_REAL); break;
    case VPMT_T_FPTESTERR: push(r, !fpu->fp_error), fpu->fp_error = false; break;
    default: return;
    }
    /* clang-format on */
    fpu->rounding = FE_TONEAREST;
}
