/*  expression = sum {("<<" | ">>") sum}
 *  sum        = product {("+" | "-") product}
 *  product    = factor {("*" | "/" | "%") factor}
 *  factor     = ("+" | "-") factor | "(" expression ")" | number [unit] | name              */
#include "netdesc/language/expression.h"

#include "base/any_case.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define TWO_TO_63 0x1p63L

struct evaluation {
    struct scanner *scanner;
    const variable_stack *variables;
    enum value_kind kind;
    struct value *value;
    unsigned depth;
};

static bool read_level(struct evaluation *evaluation, size_t level, long double *result);

const struct variable *variables_find(const variable_stack *variables, const char *name)
{
    for (size_t i = variables->count; i-- > 0;)
        if (strcmp(variables->items[i].name, name) == 0)
            return &variables->items[i];
    for (size_t i = variables->count; i-- > 0;)
        if (any_case_equal(variables->items[i].name, name))
            return &variables->items[i];
    return NULL;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_whole(enum value_kind kind)
{
    return kind == VALUE_WHOLE || kind == VALUE_ROWS || kind == VALUE_LINK;
}

/* The length of ROWS in ROWSxCOLUMNS. A name may hold an x, as in MAXxMAX, so prefer the split that
 * leaves two known parts. */
static size_t length_of_rows(const variable_stack *variables, struct word word)
{
    const size_t length = strlen(word.text);
    size_t cut = length;
    if (variables_find(variables, word.text))
        return length;
    for (size_t i = 1; i < length; i++) {
        if (tolower((unsigned char)word.text[i]) != 'x')
            continue;
        const char letter = word.text[i], *rest = &word.text[i + 1];
        word.text[i] = '\0';
        const bool is_known = variables_find(variables, word.text) != NULL;
        word.text[i] = letter;
        if (is_known && (!*rest || is_digit(*rest) || variables_find(variables, rest)))
            return i;
        if (is_known || cut == length)
            cut = i;
    }
    return cut;
}

static bool read_name(struct evaluation *evaluation, long double *result)
{
    struct scanner *scanner = evaluation->scanner;
    const variable_stack *variables = evaluation->variables;
    const char *start = scanner->at;
    struct word name;
    if (!scan_word(scanner, &name))
        return scan_expected(scanner, "a number");
    if (evaluation->kind == VALUE_ROWS) {
        scanner->at = start + length_of_rows(variables, name);
        name.text[scanner->at - start] = '\0';
    }
    const struct variable *variable = variables_find(variables, name.text);
    if (!variable && scan_sign(scanner, "=")) {
        scanner->at = start;
        return scan_expected(scanner, "a number");
    }
    if (!variable) {
        struct suggestion suggestion = {.typed = name.text};
        for (size_t i = 0; i < variables->count; i++)
            suggestion_offer(&suggestion, variables->items[i].name);
        return scan_fail(scanner, start, "'%s' is not a number or a known name%s", name.text,
                         text_hint(suggestion.best, "declare it above with 'let'").text);
    }
    if (variable->is_size && !is_whole(evaluation->kind) && evaluation->kind != VALUE_SIZE)
        return scan_fail(scanner, start,
                         "'%s' is a size, in which K is 1,024; give it a plain number, and put the "
                         "unit here, as in %s*1MHz",
                         name.text, name.text);
    evaluation->value->has_unit |= variable->is_size;
    evaluation->value->uses_counter |= variable->is_counter;
    *result = (long double)variable->value;
    return true;
}

static const char *end_of_number(const char *at, enum value_kind kind)
{
    if (kind != VALUE_ROWS && strncasecmp(at, "0x", 2) == 0 && isxdigit((unsigned char)at[2]))
        return at + 2 + strspn(at + 2, "0123456789abcdefABCDEF");
    while (is_digit(*at))
        at++;
    if (at[0] == '.' && at[1] != '.')
        at += 1 + strspn(at + 1, "0123456789");
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')]))
        at += 2 + strspn(at + 2, "0123456789");
    return at;
}

static const char *end_of_unit(const char *start)
{
    const char *at = start;
    while (scan_is_letter(*at))
        at++;
    const bool is_per_second = at - start >= 3 && strncasecmp(at - 3, "bit/s", 5) == 0;
    return is_per_second ? at + 2 : at;
}

static bool apply_unit(struct evaluation *evaluation, const char *start, const char *unit,
                       long double *result)
{
    const char *end = end_of_unit(unit);
    struct error *error = evaluation->scanner->error;
    struct word text;
    snprintf(text.text, sizeof text.text, "%.*s", (int)MIN(end - start, SCAN_MAX_WORD), start);
    int64_t amount;
    if (evaluation->kind == VALUE_PPM || evaluation->kind == VALUE_REAL) {
        if (evaluation->kind == VALUE_REAL || end != unit + 3 || strncasecmp(unit, "ppm", 3) != 0)
            return fail(error, "'%s' is not a number; write it like 2 or 0.5", text.text);
    } else if ((evaluation->kind == VALUE_RATE   ? parse_rate
                : evaluation->kind == VALUE_TIME ? parse_time
                                                 : parse_size)(text.text, &amount, error)) {
        *result = (long double)amount;
    } else {
        return is_whole(evaluation->kind) &&
               fail(error, "'%s' is not a whole number; write it like 16, 0x10 or 4K", text.text);
    }
    evaluation->scanner->at = end;
    return evaluation->value->has_unit = true;
}

/* strtold() is slow, and would take "0x4" from a mesh's size or "1." from a range. */
static long double number_between(const char *start, const char *end)
{
    int64_t small = 0;
    const char *at = start;
    for (; at < end && at - start < 18 && is_digit(*at); at++)
        small = small * 10 + (*at - '0');
    if (at == end)
        return (long double)small;
    struct word text;
    snprintf(text.text, sizeof text.text, "%.*s", (int)MIN(end - start, SCAN_MAX_WORD), start);
    return strtold(text.text, NULL);
}

static bool read_number(struct evaluation *evaluation, long double *result)
{
    struct scanner *scanner = evaluation->scanner;
    const char *start = scanner->at, *end = end_of_number(start, evaluation->kind);
    *result = number_between(start, end);
    scanner->at = end;
    const bool takes_unit = evaluation->kind != VALUE_ROWS && evaluation->kind != VALUE_LINK;
    if (takes_unit && scan_is_letter(*end))
        return apply_unit(evaluation, start, end, result) || scan_locate_error(scanner, start);

    /* After a space, a word is a unit only if it is a good one and not the next key. */
    const char *unit = end + strspn(end, " \t"), *after = end_of_unit(unit);
    if (takes_unit && after > unit && after - unit < 9 && !is_digit(*unit) &&
        after[strspn(after, " \t")] != '=' && apply_unit(evaluation, start, unit, result))
        return true;
    if (is_whole(evaluation->kind) && *result != floorl(*result))
        return scan_fail(scanner, start, "%.*s is not a whole number; scale it up or round it",
                         (int)MIN(end - start, 60), start);
    return true;
}

static bool read_factor(struct evaluation *evaluation, long double *result)
{
    struct scanner *scanner = evaluation->scanner;
    const char *at = scan_blanks(scanner);
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1])))
        return read_number(evaluation, result);
    if (*at != '(' && *at != '-' && *at != '+')
        return read_name(evaluation, result);
    if (++evaluation->depth > SCAN_MAX_DEPTH)
        return scan_fail(scanner, at, "this is nested over the limit of %d levels; use 'let'",
                         SCAN_MAX_DEPTH);
    scanner->at++;
    if (*at == '(') {
        const enum value_kind kind = evaluation->kind;
        evaluation->kind = kind == VALUE_ROWS ? VALUE_WHOLE : kind;
        if (!read_level(evaluation, 0, result))
            return false;
        if (!scan_sign(scanner, ")"))
            return scan_expected(scanner, "')'");
        evaluation->kind = kind;
    } else if (!read_factor(evaluation, result)) {
        return false;
    }
    evaluation->depth--;
    *result = *at == '-' ? 0 - *result : *result;
    return true;
}

/* Division rounds down, so that (i - 1) % N goes round a ring. */
static long double operate(char sign, long double a, long double b, bool is_whole_division)
{
    switch (sign) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '<':
        return floorl(ldexpl(a, (int)CLAMP(b, -128, 128)));
    case '>':
        return floorl(ldexpl(a, -(int)CLAMP(b, -128, 128)));
    default:
        break;
    }
    long double rest = fmodl(a, b);
    if (rest != 0 && (rest < 0) != (b < 0))
        rest += b;
    return sign == '%' ? rest : is_whole_division ? (a - rest) / b : a / b;
}

static bool read_level(struct evaluation *evaluation, size_t level, long double *result)
{
    static const char *const levels[][4] = {{"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
    struct scanner *scanner = evaluation->scanner;
    if (level == COUNT_OF(levels))
        return read_factor(evaluation, result);
    if (!read_level(evaluation, level + 1, result))
        return false;
    for (;;) {
        const char *end = scanner->at, *at = scan_blanks(scanner), *const *sign = levels[level];
        while (*sign && !scan_sign(scanner, *sign))
            sign++;
        if (!*sign) {
            scanner->at = end;
            return true;
        }
        long double right;
        if (!read_level(evaluation, level + 1, &right))
            return false;
        if ((*at == '/' || *at == '%') && right == 0)
            return scan_fail(scanner, at, "this divides by zero; check the value on its right");
        *result = operate(*at, *result, right, is_whole(evaluation->kind));
        if (!(fabsl(*result) <= TWO_TO_63))
            return scan_fail(scanner, at, "the result is too large; numbers have 64 bits");
    }
}

bool expression_read(struct scanner *scanner, const variable_stack *variables, enum value_kind kind,
                     struct value *value)
{
    const char *start = scan_blanks(scanner);
    struct evaluation evaluation = {scanner, variables, kind, value, 0};
    *value = (struct value){0};
    if (!read_level(&evaluation, 0, &value->real))
        return false;
    if (!(value->real >= -TWO_TO_63 && value->real <= TWO_TO_63 - 1))
        return scan_fail(scanner, start, "this number is too large; numbers have 64 bits");
    if (kind == VALUE_TIME && !value->has_unit && value->real != 0)
        return scan_fail(scanner, start, "this time needs a unit, as in 250us, 1.5s or i*10ms");
    value->whole = llroundl(value->real);
    return true;
}
