/* occam's arithmetic. + - * and / may not overflow their type; PLUS, MINUS and TIMES wrap. */
#include "netdesc/inmos/occam/interpreter.h"

enum operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    PLUS,
    MINUS,
    TIMES,
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    EQUAL,
    UNEQUAL,
    LESS,
    GREATER,
    AT_MOST,
    AT_LEAST,
    AFTER,
    NO_OPERATION,
};

static enum operation find_operation(const struct occam_token *token)
{
    static const struct {
        const char *text;
        enum operation operation;
    } rows[] = {{"+", ADD},        {"-", SUBTRACT},    {"*", MULTIPLY},     {"/", DIVIDE},
                {"\\", REMAINDER}, {"REM", REMAINDER}, {"PLUS", PLUS},      {"MINUS", MINUS},
                {"TIMES", TIMES},  {"/\\", BIT_AND},   {"BITAND", BIT_AND}, {"\\/", BIT_OR},
                {"BITOR", BIT_OR}, {"><", BIT_XOR},    {"<<", SHIFT_LEFT},  {">>", SHIFT_RIGHT},
                {"=", EQUAL},      {"<>", UNEQUAL},    {"<", LESS},         {">", GREATER},
                {"<=", AT_MOST},   {">=", AT_LEAST},   {"AFTER", AFTER}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (token_is(token, rows[i].text))
            return rows[i].operation;
    return NO_OPERATION;
}

bool occam_is_dyadic(const struct occam_token *token)
{
    return find_operation(token) != NO_OPERATION;
}

unsigned occam_type_bits(const struct occam_token *token)
{
    static const struct {
        const char *name;
        unsigned bits;
    } types[] = {{"BOOL", 1}, {"BYTE", 8},   {"INT16", 16},
                 {"INT", 32}, {"INT32", 32}, {"INT64", 64}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (token_is(token, types[i].name))
            return types[i].bits;
    return 0;
}

static uint64_t low_bits(uint64_t number, unsigned bits)
{
    return bits >= 64 ? number : number & ((UINT64_C(1) << bits) - 1);
}

/* BOOL and BYTE have no sign. */
int64_t occam_wrap(uint64_t number, unsigned bits)
{
    const uint64_t sign = bits > 8 ? UINT64_C(1) << (bits - 1) : 0;
    return (int64_t)((low_bits(number, bits) ^ sign) - sign);
}

static bool is_scalar(const struct occam_value *value)
{
    return value->kind == OCCAM_NUMBER || value->kind == OCCAM_BOOL;
}

bool occam_convert(struct interpreter *interp, const struct occam_token *type,
                   struct occam_value *value)
{
    const unsigned bits = occam_type_bits(type);
    if (!is_scalar(value) || occam_wrap((uint64_t)value->number, bits) != value->number)
        return interp_fail(interp, type, "this value does not fit the type %s; check it",
                           type->text);
    value->kind = bits == 1 ? OCCAM_BOOL : OCCAM_NUMBER;
    value->bits = (uint8_t)bits;
    return true;
}

bool occam_monadic(struct interpreter *interp, const struct occam_token *sign,
                   struct occam_value *value)
{
    const bool is_size = token_is(sign, "SIZE"), is_not = token_is(sign, "NOT");
    if (value->kind != (is_size ? OCCAM_ARRAY : is_not ? OCCAM_BOOL : OCCAM_NUMBER))
        return interp_fail(interp, sign, "'%s' needs %s after it", sign->text,
                           is_size  ? "an array"
                           : is_not ? "TRUE or FALSE"
                                    : "a number");
    const struct occam_value operand = *value;
    if (is_size) {
        *value = occam_int(operand.count);
    } else if (is_not || token_is(sign, "~") || token_is(sign, "BITNOT")) {
        value->number = occam_wrap(~(uint64_t)operand.number, operand.bits);
    } else {
        value->number = 0;
        return occam_dyadic(interp, sign, value, operand);
    }
    return true;
}

/* False on overflow. */
static bool calculate_checked(enum operation operation, int64_t a, int64_t b, int64_t *result)
{
    if (operation == ADD)
        return !__builtin_add_overflow(a, b, result);
    if (operation == SUBTRACT)
        return !__builtin_sub_overflow(a, b, result);
    if (operation == MULTIPLY || (operation == DIVIDE && b == -1))
        return !__builtin_mul_overflow(a, b, result);
    *result = operation == DIVIDE ? a / b : b == -1 ? 0 : a % b;
    return true;
}

static uint64_t calculate_wrapping(enum operation operation, uint64_t a, uint64_t b, unsigned bits)
{
    switch (operation) {
    case PLUS:
        return a + b;
    case MINUS:
        return a - b;
    case TIMES:
        return a * b;
    case BIT_AND:
        return a & b;
    case BIT_OR:
        return a | b;
    case BIT_XOR:
        return a ^ b;
    case SHIFT_LEFT:
        return b < bits ? a << b : 0;
    default:
        return b < bits ? low_bits(a, bits) >> b : 0;
    }
}

static bool compare(enum operation operation, int64_t a, int64_t b, unsigned bits)
{
    switch (operation) {
    case EQUAL:
        return a == b;
    case UNEQUAL:
        return a != b;
    case LESS:
        return a < b;
    case GREATER:
        return a > b;
    case AT_MOST:
        return a <= b;
    case AT_LEAST:
        return a >= b;
    default:
        return occam_wrap((uint64_t)a - (uint64_t)b, bits) > 0;
    }
}

bool occam_dyadic(struct interpreter *interp, const struct occam_token *sign,
                  struct occam_value *value, struct occam_value right)
{
    const enum operation operation = find_operation(sign);
    const bool takes_bools = operation == EQUAL || operation == UNEQUAL;
    if (value->kind != right.kind || !(takes_bools ? is_scalar(value) : right.kind == OCCAM_NUMBER))
        return interp_fail(interp, sign, "'%s' needs a number on each side", sign->text);
    const bool is_shift = operation == SHIFT_LEFT || operation == SHIFT_RIGHT;
    const unsigned bits = is_shift ? value->bits : MAX(value->bits, right.bits);
    const int64_t a = value->number, b = right.number;
    if ((operation == DIVIDE || operation == REMAINDER) && b == 0)
        return interp_fail(interp, sign, "this divides by zero; check the right side");
    if (is_shift && (b < 0 || b > bits))
        return interp_fail(interp, sign, "this shifts by %lld; shift by 0 to %u", (long long)b,
                           bits);
    value->bits = (uint8_t)bits;
    if (operation >= EQUAL)
        *value = (struct occam_value){
            .number = compare(operation, a, b, bits), .kind = OCCAM_BOOL, .bits = 1};
    else if (operation >= PLUS)
        value->number =
            occam_wrap(calculate_wrapping(operation, (uint64_t)a, (uint64_t)b, bits), bits);
    else if (!calculate_checked(operation, a, b, &value->number) ||
             occam_wrap((uint64_t)value->number, bits) != value->number)
        return interp_fail(interp, sign, "this overflows %u bits; use smaller numbers", bits);
    return true;
}
