/* Evaluates the expressions of a .cfs.
 *  expression = binary [ "?" expression ":" expression ]
 *  unary      = ( "+" | "-" | "!" | "~" | "(" type ")" ) unary | primary { "[" expression "]" }
 *  primary    = number | character | string | element | "(" expression ")"
 *             | "{" expression { "," expression } "}" | "size" "(" expression ")"
 *  element    = name { "[" expression "]" | "." name } */
#include "base/text.h"
#include "netdesc/inmos/cfs/reader.h"

#include <stdlib.h>
#include <vpmt/transputer.h>

#define NOT_FOLLOWED                                                                               \
    "this is not supported where the network depends on it; use a 'val', or a processor's memory"

typedef ARRAY(struct cfs_value) value_list;

static bool add_item(struct cfs_reader *reader, struct cfs_value *array, struct cfs_value item)
{
    if (array->count++ == 0)
        array->first = (uint32_t)reader->items.count;
    return array_push(&reader->items, item) || fail_memory(reader->error);
}

/* Items may be arrays themselves, so they are gathered elsewhere first. This frees the list. */
static bool make_array(struct cfs_reader *reader, bool ok, value_list *list,
                       struct cfs_value *array)
{
    *array = (struct cfs_value){.kind = CFS_ARRAY, .at = reader->next - 1};
    for (size_t i = 0; ok && i < list->count; i++)
        ok = add_item(reader, array, list->items[i]);
    free(list->items);
    return ok;
}

static bool read_item(struct cfs_reader *reader, value_list *list)
{
    struct cfs_value item;
    return cfs_expression(reader, &item) && (array_push(list, item) || fail_memory(reader->error));
}

static bool read_list(struct cfs_reader *reader, struct cfs_value *array)
{
    value_list list = {0};
    bool ok;
    do
        ok = read_item(reader, &list);
    while (ok && cfs_accept(reader, ","));
    return make_array(reader, ok && cfs_expect(reader, "}"), &list, array);
}

bool cfs_dimensions(struct cfs_reader *reader, struct cfs_value *dimensions)
{
    value_list list = {0};
    unsigned rank = 0;
    bool ok = true;
    while (ok && cfs_accept(reader, "["))
        ok = cfs_descend(reader, &rank) && read_item(reader, &list) && cfs_expect(reader, "]");
    return make_array(reader, ok, &list, dimensions);
}

static bool make_string(struct cfs_reader *reader, const struct cfs_token *at, const char *text,
                        struct cfs_value *string)
{
    *string = (struct cfs_value){.kind = CFS_ARRAY, .at = at};
    for (; *text; reader->tokens_spent++)
        if (!add_item(reader, string, cfs_whole(at, cfs_character(&text))))
            return false;
    return true;
}

static bool read_quoted(struct cfs_reader *reader, struct cfs_value *value)
{
    const struct cfs_token *token = cfs_take(reader);
    if (text_find_malformed(token->text, strlen(token->text))) {
        *value = cfs_unknown(token, SOURCE_NOT_UTF8);
        return true;
    }
    if (!make_string(reader, token, token->text + 1, value))
        return false;
    if (*token->text == '"')
        return true;
    if (value->count != 1)
        return cfs_fail(reader, token, "single quotes hold one character; use double quotes");
    *value = reader->items.items[value->first];
    return true;
}

static bool read_subscript(struct cfs_reader *reader, struct cfs_value *subscript)
{
    const struct cfs_token *start = reader->next;
    if (!cfs_expression(reader, subscript))
        return false;
    *subscript = cfs_scalar(*subscript);
    if (subscript->kind != CFS_UNKNOWN)
        subscript->at = start;
    return cfs_expect(reader, "]");
}

static struct cfs_value within(struct cfs_value subscript, double count)
{
    if (subscript.kind == CFS_UNKNOWN ||
        (subscript.kind == CFS_WHOLE && subscript.number >= 0 && subscript.number < count))
        return subscript;
    return cfs_unknown(subscript.at,
                       "this subscript is out of range; it runs from 0 to the array's size less 1");
}

static struct cfs_value item_of(const struct cfs_reader *reader, struct cfs_value array,
                                struct cfs_value subscript)
{
    if (array.kind == CFS_UNKNOWN)
        return array;
    if (array.kind != CFS_ARRAY)
        return cfs_unknown(subscript.at, "this is one subscript too many; remove it");
    subscript = within(subscript, array.count);
    return subscript.kind == CFS_UNKNOWN
               ? subscript
               : reader->items.items[array.first + (uint32_t)subscript.number];
}

/* The size of the element's next dimension. */
static struct cfs_value extent(const struct cfs_reader *reader, const struct cfs_element *element,
                               const struct cfs_token *at)
{
    const struct cfs_value dimensions = element->symbol->value;
    if (dimensions.kind != CFS_ARRAY || element->subscripts >= dimensions.count)
        return cfs_unknown(at, "this is not an array; check its declaration");
    return cfs_scalar(reader->items.items[dimensions.first + element->subscripts]);
}

static void narrow(const struct cfs_reader *reader, struct cfs_element *element,
                   struct cfs_value subscript)
{
    const struct cfs_value size = extent(reader, element, subscript.at);
    subscript = size.kind == CFS_UNKNOWN ? size : within(subscript, size.number);
    if (element->index.kind != CFS_UNKNOWN)
        element->index =
            subscript.kind == CFS_UNKNOWN
                ? subscript
                : cfs_whole(subscript.at, element->index.number * size.number + subscript.number);
    element->subscripts++;
}

bool cfs_element(struct cfs_reader *reader, struct cfs_element *element)
{
    *element = (struct cfs_element){.index = cfs_whole(reader->next, 0)};
    if (!cfs_name(reader, &element->name))
        return false;
    element->symbol = &reader->symbols[element->name->number];
    for (struct cfs_value subscript;;) {
        if (cfs_accept(reader, ".")) {
            element->group = element->field;
            if (!cfs_name(reader, &element->field))
                return false;
        } else if (!cfs_accept(reader, "[")) {
            return true;
        } else if (!read_subscript(reader, &subscript)) {
            return false;
        } else if (element->field) {
            element->has_link = !element->has_link && cfs_is(element->field, "link");
            element->field_subscript = subscript;
        } else {
            narrow(reader, element, subscript);
        }
    }
}

static bool is_constant(const struct cfs_reader *reader, const struct cfs_token *token)
{
    return token->kind != CFS_NAME || reader->symbols[token->number].is.role == CFS_CONSTANT;
}

/* The element's value, or with `wants_size` its length. */
static bool read_attribute(struct cfs_reader *reader, bool wants_size, struct cfs_value *value)
{
    struct cfs_element element;
    if (!cfs_element(reader, &element))
        return false;
    const struct cfs_symbol *symbol = element.symbol;
    const struct cfs_token *field = element.field;
    *value = cfs_unknown(element.name, symbol->is.role == CFS_UNDEFINED ? NULL : NOT_FOLLOWED);
    if (symbol->is.role != CFS_UNDEFINED && element.index.kind == CFS_UNKNOWN) {
        *value = element.index;
    } else if (symbol->is.role != CFS_UNDEFINED && wants_size && !field) {
        *value = extent(reader, &element, element.name);
    } else if (symbol->is.is_process && field && !wants_size) {
        struct cfs_process *process = cfs_find_process(reader, &element);
        struct cfs_needs *needs = process ? &process->needs : &element.symbol->needs;
        const struct cfs_amount *amount = cfs_find_need(needs, element.group, field);
        if (amount && amount->is_known && (process || symbol->is_type))
            *value = cfs_whole(field, amount->number);
    } else if (symbol->is.role == CFS_PROCESSOR && !symbol->is_type && field &&
               element.subscripts == symbol->value.count) {
        const struct cfs_processor *processor =
            &reader->processors.items[symbol->first + (uint32_t)element.index.number];
        if (wants_size && cfs_is(field, "link"))
            *value = cfs_whole(field, VPMT_T_LINKS);
        else if (!wants_size && cfs_is(field, "memory") && processor->is.memory)
            *value = cfs_whole(field, (double)(processor->is.memory - processor->taken));
        else if (!wants_size && cfs_is(field, "reserved") && processor->is.reserved.is_known)
            *value = cfs_whole(field, processor->is.reserved.number);
        else if (cfs_is(field, "type") && processor->is.type &&
                 !make_string(reader, field, processor->is.type, value))
            return false;
        if (value->kind == CFS_ARRAY && element.field_subscript.at)
            *value = item_of(reader, *value, element.field_subscript);
        else if (value->kind == CFS_ARRAY && wants_size)
            *value = cfs_whole(field, value->count);
    }
    return true;
}

static bool read_size(struct cfs_reader *reader, struct cfs_value *value)
{
    if (!cfs_expect(reader, "("))
        return false;
    if (!is_constant(reader, reader->next))
        return read_attribute(reader, true, value) && cfs_expect(reader, ")");
    if (!cfs_expression(reader, value))
        return false;
    if (value->kind == CFS_ARRAY)
        *value = cfs_whole(value->at, value->count);
    else if (value->kind != CFS_UNKNOWN)
        *value = cfs_unknown(value->at, "this has no size; give an array");
    return cfs_expect(reader, ")");
}

static bool read_primary(struct cfs_reader *reader, struct cfs_value *value)
{
    const struct cfs_token *token = reader->next;
    if (!is_constant(reader, token))
        return read_attribute(reader, false, value);
    if (token->kind == CFS_NAME) {
        *value = reader->symbols[cfs_take(reader)->number].value;
        if (value->kind != CFS_UNKNOWN)
            value->at = token;
        return true;
    }
    if (token->kind == CFS_NUMBER)
        return cfs_number(cfs_take(reader), value) ||
               cfs_fail(reader, token, "this is not a number; write one like 12, 0x1F, 64K or 2M");
    if (token->kind == CFS_QUOTED)
        return read_quoted(reader, value);
    if (cfs_accept(reader, "("))
        return cfs_expression(reader, value) && cfs_expect(reader, ")");
    if (cfs_accept(reader, "{"))
        return read_list(reader, value);
    return cfs_accept(reader, "size") ? read_size(reader, value) : cfs_expected(reader, "a value");
}

static bool is_cast(const struct cfs_token *token)
{
    return cfs_is(token, "(") && (cfs_is(token + 1, "int") || cfs_is(token + 1, "char") ||
                                  cfs_is(token + 1, "float") || cfs_is(token + 1, "double"));
}

static bool read_unary(struct cfs_reader *reader, struct cfs_value *value)
{
    const struct cfs_token *sign = reader->next;
    if (is_cast(sign) ||
        (sign->kind == CFS_SIGN && !sign->text[1] && strchr("+-!~", *sign->text))) {
        const bool has_brackets = cfs_accept(reader, "(");
        sign = cfs_take(reader);
        if ((has_brackets && !cfs_expect(reader, ")")) ||
            !cfs_descend(reader, &reader->expression_depth) || !read_unary(reader, value))
            return false;
        reader->expression_depth--;
        *value = cfs_unary(sign, *value);
        return true;
    }
    if (!read_primary(reader, value))
        return false;
    for (struct cfs_value subscript; cfs_accept(reader, "[");) {
        if (!read_subscript(reader, &subscript))
            return false;
        *value = item_of(reader, *value, subscript);
    }
    return true;
}

/* 0 for what is not a binary operator. */
static int precedence(const struct cfs_token *token)
{
    static const struct {
        const char *sign;
        int level;
    } rows[] = {{"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}, {"<<", 8},
                {">>", 8}, {"<", 7}, {">", 7},  {"<=", 7}, {">=", 7}, {"==", 6},
                {"!=", 6}, {"&", 5}, {"^", 4},  {"|", 3},  {"&&", 2}, {"||", 1}};
    if (token->kind != CFS_SIGN || strchr("]),;", *token->text))
        return 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (cfs_is(token, rows[i].sign))
            return rows[i].level;
    return 0;
}

static bool read_binary(struct cfs_reader *reader, int above, struct cfs_value *value)
{
    if (!read_unary(reader, value))
        return false;
    for (int level; (level = precedence(reader->next)) > above;) {
        const struct cfs_token *sign = cfs_take(reader);
        struct cfs_value right;
        if (!read_binary(reader, level, &right))
            return false;
        *value = cfs_binary(sign, *value, right);
    }
    return true;
}

bool cfs_expression(struct cfs_reader *reader, struct cfs_value *value)
{
    if (!cfs_descend(reader, &reader->expression_depth) || !read_binary(reader, 0, value))
        return false;
    if (cfs_accept(reader, "?")) {
        struct cfs_value yes, no;
        if (!cfs_expression(reader, &yes) || !cfs_expect(reader, ":") ||
            !cfs_expression(reader, &no))
            return false;
        *value = cfs_scalar(*value);
        if (value->kind != CFS_UNKNOWN)
            *value = value->number != 0 ? yes : no;
    }
    reader->expression_depth--;
    return true;
}
