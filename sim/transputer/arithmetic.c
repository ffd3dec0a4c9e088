/* The instructions for division, shifts, double words and bits, and the T414's software floats. */
#include "sim/transputer/memory.h"

#define INFINITY_BITS 0x7F800000U
#define MOST_EXPONENT 255

static uint32_t top_bit(uint32_t word)
{
    return word ? 31 - (uint32_t)__builtin_clz(word) : 0;
}

static uint64_t joined(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static void set_long_result(struct registers *r, uint64_t result)
{
    r->a = (uint32_t)result;
    r->b = (uint32_t)(result >> 32);
}

/* A real chip takes minutes for a shift by billions; that is not simulated. */
static uint64_t shift(struct cpu *cpu, uint64_t value, bool is_left)
{
    const uint32_t count = cpu->r.a;
    cpu->cycles += count < 32 ? count : MIN(count, 64) - 31;
    return count >= 64 ? 0 : is_left ? value << count : value >> count;
}

static void divide(struct cpu *cpu, bool wants_remainder)
{
    const int32_t a = (int32_t)cpu->r.a, b = (int32_t)cpu->r.b;
    const bool overflows = a == -1 && b == INT32_MIN;
    cpu_check(cpu, a == 0 || overflows, overflows ? VPMT_T_OVERFLOW : "division by zero");
    set_result(&cpu->r, a == 0 || overflows ? 0 : (uint32_t)(wants_remainder ? b % a : b / a));
}

static void multiply_fractions(struct cpu *cpu)
{
    const int64_t product = (int64_t)(int32_t)cpu->r.a * (int32_t)cpu->r.b;
    const int64_t rounded = (product + 0x3FFFFFFF + (product >> 31 & 1)) >> 31; /* ties to even */
    cpu_check(cpu, rounded > INT32_MAX, VPMT_T_OVERFLOW);
    set_result(&cpu->r, (uint32_t)rounded);
}

static bool operate_on_words(struct cpu *cpu, uint32_t operation)
{
    struct registers *r = &cpu->r;
    const uint32_t a = r->a, b = r->b;
    switch (operation) {
    case VPMT_T_PROD:
        cpu->cycles += top_bit((int32_t)a < 0 && cpu->model.sets & VPMT_T_EXTRA ? -a : a);
        set_result(r, a * b);
        return true;
    case VPMT_T_DIV:
    case VPMT_T_REM:
        divide(cpu, operation == VPMT_T_REM);
        return true;
    case VPMT_T_FMUL:
        multiply_fractions(cpu);
        return true;
    case VPMT_T_SHL:
    case VPMT_T_SHR:
        set_result(r, (uint32_t)shift(cpu, b, operation == VPMT_T_SHL));
        return true;
    case VPMT_T_WCNT:
        *r = (struct registers){(uint32_t)((int32_t)a >> 2), a & 3, b, r->w, r->i};
        return true;
    case VPMT_T_XWORD:
        set_result(r, b < a ? b : b - 2 * a);
        return true;
    case VPMT_T_CWORD:
        cpu_check(cpu, (int32_t)b >= (int64_t)a || (int32_t)b < -(int64_t)a,
                  "a value is too large for its type");
        pop(r);
        return true;
    case VPMT_T_POP:
        r->c = pop(r);
        return true;
    default:
        return false;
    }
}

static void normalise(struct cpu *cpu)
{
    const uint64_t value = joined(cpu->r.b, cpu->r.a);
    cpu->r.c = value ? (uint32_t)__builtin_clzll(value) : 64;
    cpu->cycles += value ? cpu->r.c % 32 + 2 : 0;
    set_long_result(&cpu->r, value << cpu->r.c % 64);
}

static bool operate_on_pairs(struct cpu *cpu, uint32_t operation)
{
    struct registers *r = &cpu->r;
    const uint32_t a = r->a, b = r->b, c = r->c;
    switch (operation) {
    case VPMT_T_LADD:
    case VPMT_T_LSUB: {
        const int64_t term = (int64_t)(int32_t)a + (c & 1);
        const int64_t result = (int32_t)b + (operation == VPMT_T_LADD ? term : -term);
        cpu_check(cpu, result != (int32_t)result, VPMT_T_OVERFLOW);
        set_result(r, (uint32_t)result);
        return true;
    }
    case VPMT_T_LSUM:
        set_long_result(r, (uint64_t)b + a + (c & 1));
        return true;
    case VPMT_T_LDIFF:
        set_long_result(r, ((uint64_t)b - a - (c & 1)) & joined(1, UINT32_MAX));
        return true;
    case VPMT_T_LMUL:
        set_long_result(r, (uint64_t)b * a + c);
        return true;
    case VPMT_T_LDIV:
        cpu_check(cpu, c >= a, a ? VPMT_T_OVERFLOW : "division by zero");
        if (c < a)
            set_long_result(r, joined((uint32_t)(joined(c, b) % a), (uint32_t)(joined(c, b) / a)));
        return true;
    case VPMT_T_LSHL:
    case VPMT_T_LSHR:
        set_long_result(r, shift(cpu, joined(c, b), operation == VPMT_T_LSHL));
        return true;
    case VPMT_T_NORM:
        normalise(cpu);
        return true;
    case VPMT_T_XDBLE:
        r->c = b;
        r->b = -(a >> 31);
        return true;
    case VPMT_T_CSNGL:
        cpu_check(cpu, b != -(a >> 31), "a value is too large for its type");
        r->b = c;
        return true;
    default:
        return false;
    }
}

static uint32_t reversed(uint32_t word, uint32_t bits)
{
    uint32_t result = 0;
    for (uint32_t i = 0; i < MIN(bits, 64); i++, word >>= 1)
        result = result << 1 | (word & 1);
    return result;
}

static uint32_t crc(const struct registers *r, int bits)
{
    uint32_t sum = r->b;
    for (int i = 0; i < bits; i++)
        sum = (sum << 1 | (r->a >> (31 - i) & 1)) ^ (sum & SIGN_BIT ? r->c : 0);
    return sum;
}

static bool operate_on_bits(struct cpu *cpu, uint32_t operation)
{
    struct registers *r = &cpu->r;
    switch (operation) {
    case VPMT_T_CRCWORD:
    case VPMT_T_CRCBYTE:
        set_result(r, crc(r, operation == VPMT_T_CRCWORD ? 32 : 8));
        return true;
    case VPMT_T_BITCNT:
        cpu->cycles += top_bit(r->a);
        set_result(r, r->b + (uint32_t)__builtin_popcount(r->a));
        return true;
    case VPMT_T_BITREVWORD:
        r->a = reversed(r->a, 32);
        return true;
    case VPMT_T_BITREVNBITS:
        cpu->cycles += MIN(r->a, 64);
        set_result(r, reversed(r->b, r->a));
        return true;
    default:
        return false;
    }
}

/* A gets the fraction at the top of a word, B the exponent, and C 4 * the old B + the kind. */
static void unpack(struct registers *r)
{
    enum { ZERO, NUMBER, INFINITE, NOT_A_NUMBER };
    const uint32_t exponent = r->a >> 23 & MOST_EXPONENT, fraction = r->a << 9 >> 1;
    const bool is_finite = exponent < MOST_EXPONENT;
    r->c = 4 * r->b + (!is_finite             ? fraction ? NOT_A_NUMBER : INFINITE
                       : exponent || fraction ? NUMBER
                                              : ZERO);
    r->a = exponent && is_finite ? fraction | SIGN_BIT : fraction;
    r->b = !exponent && fraction ? 1 : exponent;
}

/* After norm: takes its shift from the exponent in local 0, and makes a denormal if need be. */
static void correct_exponent(struct cpu *cpu)
{
    struct registers *r = &cpu->r;
    const int32_t exponent = (int32_t)(load(cpu, r->w) - r->c);
    r->c = (uint32_t)CLAMP(exponent, 0, MOST_EXPONENT);
    if (exponent <= -32)
        set_long_result(r, 0);
    else if (exponent <= 0)
        set_long_result(r, joined(r->b, r->a) >> (1 - exponent) | r->a);
}

static uint32_t round_and_pack(const struct registers *r)
{
    if ((int32_t)r->c >= MOST_EXPONENT)
        return INFINITY_BITS;
    const bool rounds_up = r->b & 0x80 && (r->b & 0x17F || r->a);
    return (r->c << 23 | r->b << 1 >> 9) + rounds_up;
}

static bool operate_on_reals(struct cpu *cpu, uint32_t operation)
{
    struct registers *r = &cpu->r;
    switch (operation) {
    case VPMT_T_UNPACKSN:
        unpack(r);
        return true;
    case VPMT_T_POSTNORMSN:
        correct_exponent(cpu);
        return true;
    case VPMT_T_ROUNDSN:
        r->a = round_and_pack(r);
        return true;
    case VPMT_T_LDINF:
        push(r, INFINITY_BITS);
        return true;
    case VPMT_T_CFLERR:
        cpu_check(cpu, (r->a & INFINITY_BITS) == INFINITY_BITS, VPMT_T_BAD_REAL);
        return true;
    default:
        return false;
    }
}

bool arithmetic_operate(struct cpu *cpu, uint32_t operation)
{
    return operate_on_words(cpu, operation) || operate_on_pairs(cpu, operation) ||
           operate_on_bits(cpu, operation) || operate_on_reals(cpu, operation);
}
