/* Evaluates occam's expressions.
 * expression = simple { (AND | OR) simple }
 * simple     = operand [ dyadic operand ] | monadic operand | type operand | MOSTPOS type | ...
 * operand    = (name | literal | "(" expression ")" | table | segment) { "[" expression "]" }
 * No operator comes before another, so brackets must say what is meant. */
#include "base/text.h"
#include "netdesc/inmos/occam/interpreter.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <vpmt/transputer.h>

static bool fail_undeclared(struct interpreter *interp, const struct occam_token *name)
{
    if (interp->missing)
        return interp_fail(interp, name,
                           "'%.60s' is not declared, and may be in %.200s%s, which cannot be "
                           "found; name its folder with -I or in ISEARCH",
                           name->text, interp->missing->text,
                           interp->missing_count > 1 ? " or a later include" : "");
    struct suggestion suggestion = {.typed = name->text};
    if (!interp_spend(interp, interp->bindings.count))
        return false;
    for (size_t i = 0; i < interp->bindings.count; i++)
        suggestion_offer(&suggestion,
                         names_text(&interp->script.spellings, interp->bindings.items[i].spelling));
    return interp_fail(interp, name, "'%.60s' is not declared%s", name->text,
                       text_hint(suggestion.best, "declare it above this line").text);
}

static bool read_name(struct interpreter *interp, struct occam_value *value)
{
    static const char *const unsupported[] = {"REAL32", "REAL64", "ROUND", "TRUNC", "VALOF", NULL};
    const struct occam_token *name = interp->token++;
    if (token_is(name, "TRUE") || token_is(name, "FALSE")) {
        *value =
            (struct occam_value){.number = token_is(name, "TRUE"), .kind = OCCAM_BOOL, .bits = 1};
        return true;
    }
    if (token_is_one_of(name, unsupported))
        return interp_fail(interp, name, "%s is not supported; write the value as a whole number",
                           name->text);
    const struct occam_value *found = interp_find(interp, name->spelling);
    if (!found)
        return fail_undeclared(interp, name);
    *value = *found;
    return value->kind != OCCAM_UNKNOWN ||
           interp_fail(interp,
                       value->number < 0 ? name : &interp->script.tokens.items[value->number], "%s",
                       names_text(&interp->script.spellings, value->count));
}

/* The type in "4(INT32)", or NULL. */
static const struct occam_token *take_decoration(struct interpreter *interp)
{
    const struct occam_token *open = interp->token;
    if (!token_is(open, "(") || !occam_type_bits(open + 1) || !token_is(open + 2, ")"))
        return NULL;
    interp->token += 3;
    return open + 1;
}

static bool read_number(struct interpreter *interp, struct occam_value *value)
{
    const struct occam_token *token = interp->token++, *type = take_decoration(interp);
    const bool is_hex = token->text[0] == '#';
    const char *digits = token->text + is_hex;
    if (!*digits || digits[strspn(digits, is_hex ? "0123456789ABCDEFabcdef" : "0123456789")])
        return interp_fail(interp, token,
                           "'%.40s' is not supported as a number; write a whole one, such as "
                           "2048, #800 or 2 * K",
                           token->text);
    errno = 0;
    const uint64_t number = strtoull(digits, NULL, is_hex ? 16 : 10);
    const unsigned bits = type ? occam_type_bits(type) : 32;
    const unsigned room = is_hex || bits <= 8 ? bits : bits - 1;
    if (errno || (room < 64 && number >> room))
        return interp_fail(interp, token, "this does not fit in %u bits; use a smaller number",
                           bits);
    *value = occam_int(occam_wrap(number, bits));
    return !type || occam_convert(interp, type, value);
}

/* Moves *at past one character of a string. -1 for an escape that occam does not have. */
static int next_byte(const char **at)
{
    static const char escapes[] = "cnts*'\"", bytes[] = "\r\n\t *'\"";
    const char *text = (*at)++;
    if (*text != '*')
        return (unsigned char)*text;
    if (text[1] == '#' && isxdigit((unsigned char)text[2]) && isxdigit((unsigned char)text[3])) {
        *at += 3;
        return (int)strtol((char[]){text[2], text[3], 0}, NULL, 16);
    }
    const char *escape = strchr(escapes, tolower((unsigned char)*(*at)++));
    return escape ? bytes[escape - escapes] : -1;
}

static bool read_quoted(struct interpreter *interp, struct occam_value *value)
{
    const struct occam_token *token = interp->token++;
    const size_t length = strlen(token->text);
    if (text_find_malformed(token->text, length))
        return interp_fail(interp, token, SOURCE_NOT_UTF8);
    if (!interp_new_array(interp, length, value))
        return false;
    value->count = 0;
    for (const char *at = token->text + 1; at < token->text + length - 1;) {
        if (at[0] == '*' && at[1] == '\n') {
            at += 2 + strspn(at + 2, " \t") + 1;
            continue;
        }
        const int byte = next_byte(&at);
        if (byte < 0)
            return interp_fail(interp, token, "this holds an unknown escape; write a star as **");
        *interp_cell(interp, *value, value->count++) =
            (struct occam_value){.number = byte, .kind = OCCAM_NUMBER, .bits = 8};
    }
    if (token->text[0] == '"')
        return true;
    if (value->count != 1)
        return interp_fail(interp, token, "single quotes hold one byte; use double quotes");
    *value = *interp_cell(interp, *value, 0);
    const struct occam_token *type = take_decoration(interp);
    return !type || occam_convert(interp, type, value);
}

/* After "[ array": [ FROM expression ] [ FOR expression ] */
static bool read_segment(struct interpreter *interp, struct occam_value *array)
{
    const struct occam_token *at = interp->token;
    struct occam_value from = occam_int(0);
    if (array->kind != OCCAM_ARRAY)
        return interp_fail(interp, at, "%s needs an array before it", at->text);
    if (interp_take(interp, "FROM") && !occam_expression_of(interp, OCCAM_NUMBER, &from))
        return false;
    struct occam_value count = occam_int(array->count - MAX(from.number, 0));
    if (interp_take(interp, "FOR") && !occam_expression_of(interp, OCCAM_NUMBER, &count))
        return false;
    if (from.number < 0 || count.number < 0 || count.number > array->count - from.number)
        return interp_fail(interp, at, "FROM %lld FOR %lld is out of range; the array's size is %u",
                           (long long)from.number, (long long)count.number, array->count);
    array->number += from.number;
    array->count = (uint32_t)count.number;
    return true;
}

/* After "[ first": { "," expression } */
static bool read_table(struct interpreter *interp, struct occam_value *value)
{
    const struct occam_value first = *value;
    size_t count = 1;
    for (const struct occam_token *at = interp->token; token_is(at, ","); count++)
        at = occam_skip_to(at + 1, (const char *[]){",", NULL});
    if (first.rank == OCCAM_MAX_DEPTH)
        return interp_fail(interp, interp->token,
                           "this is over the limit of 64 dimensions; flatten it");
    if (!interp_new_array(interp, count, value))
        return false;
    value->rank = first.rank + 1;
    *interp_cell(interp, *value, 0) = first;
    for (size_t i = 1; i < count; i++) {
        struct occam_value item;
        if (!interp_expect(interp, ","))
            return false;
        const struct occam_token *at = interp->token;
        if (!occam_expression_of(interp, first.kind, &item))
            return false;
        if (item.rank != first.rank)
            return interp_fail(interp, at,
                               "this has other dimensions than the table's first "
                               "element; make them alike");
        *interp_cell(interp, *value, i) = item;
    }
    return true;
}

static bool read_links(struct interpreter *interp, struct occam_value *value)
{
    const int64_t part = value->number;
    if (!interp_take(interp, "link"))
        return interp_expected(interp, "'link' (no other subscript of a node is supported)");
    if (!interp_new_array(interp, VPMT_T_LINKS, value))
        return false;
    for (uint32_t link = 0; link < VPMT_T_LINKS; link++)
        *interp_cell(interp, *value, link) =
            (struct occam_value){.number = part, .count = link, .kind = OCCAM_EDGE};
    return true;
}

static bool read_subscript(struct interpreter *interp, struct occam_value *value)
{
    const struct occam_token *at = interp->token;
    struct occam_value index;
    if (value->kind == OCCAM_NODE)
        return read_links(interp, value);
    if (value->kind != OCCAM_ARRAY)
        return interp_fail(interp, at, "this subscript follows no array; leave it out");
    if (token_is(at, "link") && !interp_find(interp, at->spelling))
        return interp_fail(interp, at, "an array has no links; choose one node with a subscript");
    if (!occam_expression_of(interp, OCCAM_NUMBER, &index))
        return false;
    if (index.number < 0 || index.number >= value->count)
        return interp_fail(interp, at, "subscript %lld is out of range; use 0 to %lld",
                           (long long)index.number, (long long)value->count - 1);
    *value = *interp_cell(interp, *value, (size_t)index.number);
    return true;
}

static bool read_primary(struct interpreter *interp, struct occam_value *value)
{
    if (interp->token->kind == LEXEME_WORD)
        return read_name(interp, value);
    if (interp->token->kind == LEXEME_NUMBER)
        return read_number(interp, value);
    if (interp->token->kind == LEXEME_QUOTED)
        return read_quoted(interp, value);
    if (interp_take(interp, "("))
        return occam_expression(interp, value) && interp_expect(interp, ")");
    if (!interp_take(interp, "["))
        return interp_expected(interp, "a name or a value");
    if (!occam_expression(interp, value))
        return false;
    const bool is_segment = token_is(interp->token, "FROM") || token_is(interp->token, "FOR");
    return (is_segment ? read_segment(interp, value) : read_table(interp, value)) &&
           interp_expect(interp, "]");
}

static bool read_operand(struct interpreter *interp, struct occam_value *value)
{
    bool ok = read_primary(interp, value);
    while (ok && interp_take(interp, "["))
        ok = read_subscript(interp, value) && interp_expect(interp, "]");
    return ok;
}

static bool read_extreme(struct interpreter *interp, bool is_least, struct occam_value *value)
{
    const unsigned bits = occam_type_bits(interp->token);
    if (bits < 8)
        return interp_expected(interp, "an integer type, such as INT");
    const uint64_t least = bits == 8 ? 0 : UINT64_C(1) << (bits - 1);
    *value = occam_int(occam_wrap(is_least ? least : least - 1, bits));
    return occam_convert(interp, interp->token++, value);
}

static bool read_simple(struct interpreter *interp, struct occam_value *value)
{
    static const char *const monadic[] = {"-", "MINUS", "~", "BITNOT", "NOT", "SIZE", NULL};
    const struct occam_token *first = interp->token++;
    if (token_is(first, "MOSTPOS") || token_is(first, "MOSTNEG"))
        return read_extreme(interp, token_is(first, "MOSTNEG"), value);
    if (token_is_one_of(first, monadic))
        return read_operand(interp, value) && occam_monadic(interp, first, value);
    if (occam_type_bits(first))
        return read_operand(interp, value) && occam_convert(interp, first, value);
    interp->token = first;
    if (!read_operand(interp, value))
        return false;
    if (!occam_is_dyadic(interp->token))
        return true;
    const struct occam_token *sign = interp->token++;
    struct occam_value right;
    return read_operand(interp, &right) && occam_dyadic(interp, sign, value, right);
}

static bool read_chain(struct interpreter *interp, struct occam_value *value)
{
    static const char *const stops[] = {"AND", "OR", ",", ":", NULL};
    if (!read_simple(interp, value))
        return false;
    while (token_is(interp->token, "AND") || token_is(interp->token, "OR")) {
        const struct occam_token *sign = interp->token++;
        if (value->kind == OCCAM_BOOL && value->number == token_is(sign, "OR"))
            interp->token = occam_skip_to(interp->token, stops);
        else if (value->kind == OCCAM_BOOL && !read_simple(interp, value))
            return false;
        if (value->kind != OCCAM_BOOL)
            return interp_fail(interp, sign, "%s needs TRUE or FALSE on each side", sign->text);
    }
    return !occam_is_dyadic(interp->token) ||
           interp_fail(interp, interp->token,
                       "no operator comes before another in occam; add brackets, as in "
                       "(a * b) + c");
}

bool occam_expression(struct interpreter *interp, struct occam_value *value)
{
    if (!interp_nest(interp))
        return false;
    const bool ok = read_chain(interp, value);
    interp->depth--;
    return ok;
}

bool occam_expression_of(struct interpreter *interp, enum occam_kind kind,
                         struct occam_value *value)
{
    static const char *const nouns[] = {[OCCAM_NUMBER] = "a number",
                                        [OCCAM_BOOL] = "TRUE or FALSE",
                                        [OCCAM_ARRAY] = "an array or a string",
                                        [OCCAM_NODE] = "a NODE",
                                        [OCCAM_EDGE] = "an EDGE or a link such as p[link][0]",
                                        [OCCAM_ARC] = "an ARC"};
    const struct occam_token *at = interp->token;
    return occam_expression(interp, value) &&
           (value->kind == kind || interp_fail(interp, at, "expected %s, but this is %s",
                                               nouns[kind], nouns[value->kind]));
}
