/* expression = simple { (AND | OR) simple }
 * simple     = operand [ dyadic operand ] | monadic operand | type operand | MOSTPOS type | ...
 * operand    = (name | literal | "(" expression ")" | table | segment) { "[" expression "]" }
 * No operator comes before another, so brackets must say what is meant. */
#include "base/text.h"
#include "netdesc/inmos/occam/interpreter.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static bool fail_undeclared(struct machine *machine, const struct occam_token *name)
{
    if (machine->missing)
        return machine_fail(machine, name,
                            "'%.60s' is not declared, and may be in %.200s%s, which cannot be "
                            "found; name its folder with -I or in ISEARCH",
                            name->text, machine->missing->text,
                            machine->missing_count > 1 ? " or a later include" : "");
    struct suggestion suggestion = {.typed = name->text};
    if (!machine_spend(machine, machine->bindings.count))
        return false;
    for (size_t i = 0; i < machine->bindings.count; i++)
        suggestion_offer(&suggestion, names_text(&machine->script.spellings,
                                                 machine->bindings.items[i].spelling));
    if (suggestion.best)
        return machine_fail(machine, name, "'%.60s' is not declared; did you mean '%.60s'?",
                            name->text, suggestion.best);
    return machine_fail(machine, name, "'%.60s' is not declared; declare it above this line",
                        name->text);
}

static bool read_name(struct machine *machine, struct occam_value *value)
{
    static const char *const unsupported[] = {"REAL32", "REAL64", "ROUND", "TRUNC", "VALOF", NULL};
    const struct occam_token *name = machine->token++;
    if (spells(name, "TRUE") || spells(name, "FALSE")) {
        *value = (struct occam_value){.number = spells(name, "TRUE"), .sort = SORT_BOOL, .bits = 1};
        return true;
    }
    if (spells_one_of(name, unsupported))
        return machine_fail(machine, name, "%s is not supported; write the value as a whole number",
                            name->text);
    const struct occam_value *found = machine_find(machine, name->spelling);
    if (!found)
        return fail_undeclared(machine, name);
    *value = *found;
    return value->sort != SORT_UNKNOWN ||
           machine_fail(machine,
                        value->number < 0 ? name : &machine->script.tokens.items[value->number],
                        "%s", names_text(&machine->script.spellings, value->count));
}

/* The type in "4(INT32)", or NULL. */
static const struct occam_token *take_decoration(struct machine *machine)
{
    const struct occam_token *open = machine->token;
    if (!spells(open, "(") || !occam_type_bits(open + 1) || !spells(open + 2, ")"))
        return NULL;
    machine->token += 3;
    return open + 1;
}

static bool read_number(struct machine *machine, struct occam_value *value)
{
    const struct occam_token *token = machine->token++, *type = take_decoration(machine);
    const bool is_hex = token->text[0] == '#';
    const char *digits = token->text + is_hex;
    if (!*digits || digits[strspn(digits, is_hex ? "0123456789ABCDEFabcdef" : "0123456789")])
        return machine_fail(machine, token,
                            "'%.40s' is not supported as a number; write a whole one, such as "
                            "2048, #800 or 2 * K",
                            token->text);
    errno = 0;
    const uint64_t number = strtoull(digits, NULL, is_hex ? 16 : 10);
    const unsigned bits = type ? occam_type_bits(type) : 32;
    const unsigned room = is_hex || bits <= 8 ? bits : bits - 1;
    if (errno || (room < 64 && number >> room))
        return machine_fail(machine, token, "this does not fit in %u bits; use a smaller number",
                            bits);
    *value = occam_int(occam_wrap(number, bits));
    return !type || occam_convert(machine, type, value);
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

static bool read_quoted(struct machine *machine, struct occam_value *value)
{
    const struct occam_token *token = machine->token++;
    const size_t length = strlen(token->text);
    if (text_find_malformed(token->text, length))
        return machine_fail(machine, token, SOURCE_NOT_UTF8);
    if (!machine_new_array(machine, length, value))
        return false;
    value->count = 0;
    for (const char *at = token->text + 1; at < token->text + length - 1;) {
        if (at[0] == '*' && at[1] == '\n') {
            at += 2 + strspn(at + 2, " \t") + 1;
            continue;
        }
        const int byte = next_byte(&at);
        if (byte < 0)
            return machine_fail(machine, token, "this holds an unknown escape; write a star as **");
        *machine_cell(machine, *value, value->count++) =
            (struct occam_value){.number = byte, .sort = SORT_NUMBER, .bits = 8};
    }
    if (token->text[0] == '"')
        return true;
    if (value->count != 1)
        return machine_fail(machine, token, "single quotes hold one byte; use double quotes");
    *value = *machine_cell(machine, *value, 0);
    const struct occam_token *type = take_decoration(machine);
    return !type || occam_convert(machine, type, value);
}

/* After "[ array": [ FROM expression ] [ FOR expression ] */
static bool read_segment(struct machine *machine, struct occam_value *array)
{
    const struct occam_token *at = machine->token;
    struct occam_value from = occam_int(0);
    if (array->sort != SORT_ARRAY)
        return machine_fail(machine, at, "%s needs an array before it", at->text);
    if (machine_take(machine, "FROM") && !occam_expression_of(machine, SORT_NUMBER, &from))
        return false;
    struct occam_value count = occam_int(array->count - MAX(from.number, 0));
    if (machine_take(machine, "FOR") && !occam_expression_of(machine, SORT_NUMBER, &count))
        return false;
    if (from.number < 0 || count.number < 0 || count.number > array->count - from.number)
        return machine_fail(machine, at,
                            "FROM %lld FOR %lld is out of range; the array's size is %u",
                            (long long)from.number, (long long)count.number, array->count);
    array->number += from.number;
    array->count = (uint32_t)count.number;
    return true;
}

/* After "[ first": { "," expression } */
static bool read_table(struct machine *machine, struct occam_value *value)
{
    const struct occam_value first = *value;
    size_t count = 1;
    for (const struct occam_token *at = machine->token; spells(at, ","); count++)
        at = occam_skip_to(at + 1, (const char *[]){",", NULL});
    if (first.rank == OCCAM_MAX_DEPTH)
        return machine_fail(machine, machine->token,
                            "this is over the limit of 64 dimensions; flatten it");
    if (!machine_new_array(machine, count, value))
        return false;
    value->rank = first.rank + 1;
    *machine_cell(machine, *value, 0) = first;
    for (size_t i = 1; i < count; i++) {
        struct occam_value item;
        if (!machine_expect(machine, ","))
            return false;
        const struct occam_token *at = machine->token;
        if (!occam_expression_of(machine, first.sort, &item))
            return false;
        if (item.rank != first.rank)
            return machine_fail(machine, at,
                                "this has other dimensions than the table's first "
                                "element; make them alike");
        *machine_cell(machine, *value, i) = item;
    }
    return true;
}

static bool read_links(struct machine *machine, struct occam_value *value)
{
    const int64_t part = value->number;
    if (!machine_take(machine, "link"))
        return machine_expected(machine, "'link' (no other subscript of a node is supported)");
    if (!machine_new_array(machine, NET_LINKS, value))
        return false;
    for (uint32_t link = 0; link < NET_LINKS; link++)
        *machine_cell(machine, *value, link) =
            (struct occam_value){.number = part, .count = link, .sort = SORT_EDGE};
    return true;
}

static bool read_subscript(struct machine *machine, struct occam_value *value)
{
    const struct occam_token *at = machine->token;
    struct occam_value index;
    if (value->sort == SORT_NODE)
        return read_links(machine, value);
    if (value->sort != SORT_ARRAY)
        return machine_fail(machine, at, "this subscript follows no array; leave it out");
    if (spells(at, "link") && !machine_find(machine, at->spelling))
        return machine_fail(machine, at, "an array has no links; choose one node with a subscript");
    if (!occam_expression_of(machine, SORT_NUMBER, &index))
        return false;
    if (index.number < 0 || index.number >= value->count)
        return machine_fail(machine, at, "subscript %lld is out of range; use 0 to %lld",
                            (long long)index.number, (long long)value->count - 1);
    *value = *machine_cell(machine, *value, (size_t)index.number);
    return true;
}

static bool read_primary(struct machine *machine, struct occam_value *value)
{
    if (machine->token->kind == LEXEME_WORD)
        return read_name(machine, value);
    if (machine->token->kind == LEXEME_NUMBER)
        return read_number(machine, value);
    if (machine->token->kind == LEXEME_QUOTED)
        return read_quoted(machine, value);
    if (machine_take(machine, "("))
        return occam_expression(machine, value) && machine_expect(machine, ")");
    if (!machine_take(machine, "["))
        return machine_expected(machine, "a name or a value");
    if (!occam_expression(machine, value))
        return false;
    const bool is_segment = spells(machine->token, "FROM") || spells(machine->token, "FOR");
    return (is_segment ? read_segment(machine, value) : read_table(machine, value)) &&
           machine_expect(machine, "]");
}

static bool read_operand(struct machine *machine, struct occam_value *value)
{
    bool ok = read_primary(machine, value);
    while (ok && machine_take(machine, "["))
        ok = read_subscript(machine, value) && machine_expect(machine, "]");
    return ok;
}

static bool read_extreme(struct machine *machine, bool is_least, struct occam_value *value)
{
    const unsigned bits = occam_type_bits(machine->token);
    if (bits < 8)
        return machine_expected(machine, "an integer type, such as INT");
    const uint64_t least = bits == 8 ? 0 : UINT64_C(1) << (bits - 1);
    *value = occam_int(occam_wrap(is_least ? least : least - 1, bits));
    return occam_convert(machine, machine->token++, value);
}

static bool read_simple(struct machine *machine, struct occam_value *value)
{
    static const char *const monadic[] = {"-", "MINUS", "~", "BITNOT", "NOT", "SIZE", NULL};
    const struct occam_token *first = machine->token++;
    if (spells(first, "MOSTPOS") || spells(first, "MOSTNEG"))
        return read_extreme(machine, spells(first, "MOSTNEG"), value);
    if (spells_one_of(first, monadic))
        return read_operand(machine, value) && occam_monadic(machine, first, value);
    if (occam_type_bits(first))
        return read_operand(machine, value) && occam_convert(machine, first, value);
    machine->token = first;
    if (!read_operand(machine, value))
        return false;
    if (!occam_is_dyadic(machine->token))
        return true;
    const struct occam_token *sign = machine->token++;
    struct occam_value right;
    return read_operand(machine, &right) && occam_dyadic(machine, sign, value, right);
}

static bool read_chain(struct machine *machine, struct occam_value *value)
{
    static const char *const stops[] = {"AND", "OR", ",", ":", NULL};
    if (!read_simple(machine, value))
        return false;
    while (spells(machine->token, "AND") || spells(machine->token, "OR")) {
        const struct occam_token *sign = machine->token++;
        if (value->sort == SORT_BOOL && value->number == spells(sign, "OR"))
            machine->token = occam_skip_to(machine->token, stops);
        else if (value->sort == SORT_BOOL && !read_simple(machine, value))
            return false;
        if (value->sort != SORT_BOOL)
            return machine_fail(machine, sign, "%s needs TRUE or FALSE on each side", sign->text);
    }
    return !occam_is_dyadic(machine->token) ||
           machine_fail(machine, machine->token,
                        "no operator comes before another in occam; add brackets, as in "
                        "(a * b) + c");
}

bool occam_expression(struct machine *machine, struct occam_value *value)
{
    if (!machine_nest(machine))
        return false;
    const bool ok = read_chain(machine, value);
    machine->depth--;
    return ok;
}

bool occam_expression_of(struct machine *machine, enum sort sort, struct occam_value *value)
{
    static const char *const nouns[] = {[SORT_NUMBER] = "a number",
                                        [SORT_BOOL] = "TRUE or FALSE",
                                        [SORT_ARRAY] = "an array or a string",
                                        [SORT_NODE] = "a NODE",
                                        [SORT_EDGE] = "an EDGE or a link such as p[link][0]",
                                        [SORT_ARC] = "an ARC"};
    const struct occam_token *at = machine->token;
    return occam_expression(machine, value) &&
           (value->sort == sort || machine_fail(machine, at, "expected %s, but this is %s",
                                                nouns[sort], nouns[value->sort]));
}
