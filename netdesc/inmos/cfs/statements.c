/* Parses and runs the statements of a .cfs.
 *  statement  = "{" { statement } "}" | "if" expression statement [ "else" statement ]
 *             | "rep" name "=" expression ( "for" | "to" ) expression statement
 *             | [ simple ] ";"
 *  simple     = "val" name expression | "define" type [ attributes ] name
 *             | type [ attributes ] name dimensions { "," name dimensions }
 *             | ( type | element ) attributes
 *             | "connect" element ( "to" | "," ) element [ "by" element ]
 *             | "place" element "on" element | "use" string "for" element
 *  attributes = "(" attribute { "," attribute } ")"
 *  attribute  = name attributes | [ keyword ] name dimensions [ "=" expression ] */
#include "netdesc/inmos/cfs/reader.h"

/* What attributes are given to. */
struct target {
    struct cfs_attributes *is;
    struct cfs_needs *needs;
    const struct cfs_token *group; /* the name round them, or NULL */
};

static bool read_attributes(struct cfs_reader *reader, struct target target);

static bool set_attribute(struct cfs_reader *reader, struct target target,
                          const struct cfs_token *name, struct cfs_value value)
{
    struct cfs_amount *need = cfs_find_need(target.needs, target.group, name);
    if (need)
        *need = cfs_amount(reader, name, value);
    return target.group || cfs_set_attribute(reader, target.is, name, value);
}

static bool read_attribute(struct cfs_reader *reader, struct target target)
{
    const struct cfs_token *name;
    struct cfs_value value;
    if (reader->next->kind == CFS_KEYWORD) /* the type of a parameter */
        cfs_take(reader);
    if (!cfs_name(reader, &name))
        return false;
    if (cfs_is(reader->next, "("))
        return read_attributes(reader, (struct target){target.is, target.needs, name});
    if (!cfs_dimensions(reader, &value))
        return false;
    return !cfs_accept(reader, "=") ||
           (cfs_expression(reader, &value) &&
            (reader->is_skipping || set_attribute(reader, target, name, value)));
}

static bool read_attributes(struct cfs_reader *reader, struct target target)
{
    if (!cfs_accept(reader, "("))
        return true;
    if (!cfs_descend(reader, &reader->expression_depth))
        return false;
    do {
        if (!read_attribute(reader, target))
            return false;
    } while (cfs_accept(reader, ","));
    reader->expression_depth--;
    return cfs_expect(reader, ")");
}

static bool declare(struct cfs_reader *reader, struct cfs_symbol symbol)
{
    struct cfs_symbol *slot = &reader->symbols[symbol.name->number];
    if (reader->is_skipping)
        return true;
    if (slot->is.role != CFS_UNDEFINED && !slot->may_be_redefined)
        return cfs_fail(reader, symbol.name,
                        "'%s' is already defined, at %s:%zu; choose another name",
                        symbol.name->text, slot->name->source->path,
                        source_line(slot->name->source, slot->name->at));
    symbol.may_be_redefined = reader->unknown_guard != NULL;
    *slot = symbol;
    reader->items_kept = reader->items.count;
    if (symbol.is_type)
        return symbol.is.role != CFS_PROCESSOR || !reader->unknown_guard ||
               cfs_fail_unknown(reader, *reader->unknown_guard);
    return cfs_add_processors(reader, slot) && cfs_add_processes(reader, slot);
}

static bool read_val(struct cfs_reader *reader)
{
    struct cfs_symbol symbol = {.is.role = CFS_CONSTANT};
    if (!cfs_name(reader, &symbol.name) || !cfs_expression(reader, &symbol.value))
        return false;
    if (reader->unknown_guard)
        symbol.value = *reader->unknown_guard;
    return declare(reader, symbol);
}

/* Starts a symbol from a type and any attributes. */
static bool read_type(struct cfs_reader *reader, struct cfs_symbol *symbol)
{
    const struct cfs_token *name = reader->next;
    const struct cfs_symbol *type = &reader->symbols[name->number];
    *symbol = (struct cfs_symbol){.is.role = CFS_NODE, .type_name = name};
    if (type->is_type) {
        symbol->is = type->is;
        symbol->needs = type->needs;
        symbol->parent = type;
        symbol->type_name = type->type_name ? type->type_name : name;
    } else if (cfs_is(name, "edge")) {
        symbol->is.role = CFS_EDGE;
    } else if (cfs_is(name, "input") || cfs_is(name, "output") || cfs_is(name, "connection")) {
        symbol->is.role = CFS_OTHER;
    } else if (name->kind == CFS_NAME && type->is.role == CFS_UNDEFINED) {
        if (!reader->is_skipping && reader->tokens.missing.count == 0)
            return cfs_fail_unknown(reader, cfs_unknown(name, NULL));
    } else if (!cfs_is(name, "node")) {
        return cfs_expected(reader, "a statement or a type");
    }
    cfs_take(reader);
    return read_attributes(reader, (struct target){&symbol->is, &symbol->needs, NULL});
}

static bool read_define(struct cfs_reader *reader)
{
    struct cfs_symbol symbol;
    if (!read_type(reader, &symbol) || !cfs_name(reader, &symbol.name))
        return false;
    symbol.is_type = true;
    return declare(reader, symbol);
}

static bool read_declaration(struct cfs_reader *reader)
{
    const struct cfs_token *start = reader->next;
    struct cfs_symbol symbol, *type = &reader->symbols[start->number];
    if (!read_type(reader, &symbol))
        return false;
    if (cfs_is(reader->next, ";") && reader->next > start + 1) {
        if (type->is_type && !reader->is_skipping) {
            type->is = symbol.is;
            type->needs = symbol.needs;
        }
        return true;
    }
    do {
        if (!cfs_name(reader, &symbol.name) || !cfs_dimensions(reader, &symbol.value) ||
            !declare(reader, symbol))
            return false;
    } while (cfs_accept(reader, ","));
    return true;
}

static bool read_change(struct cfs_reader *reader)
{
    struct cfs_element element;
    struct cfs_attributes change = {.role = CFS_OTHER};
    if (!cfs_element(reader, &element))
        return false;
    if (!cfs_is(reader->next, "("))
        return cfs_expected(reader, "attributes in brackets");
    const enum cfs_role role = element.symbol->is.role;
    if (role == CFS_PROCESSOR || role == CFS_NODE)
        change.role = role;
    struct cfs_process *process = cfs_find_process(reader, &element);
    struct cfs_needs *needs = process ? &process->needs : &element.symbol->needs;
    if (!read_attributes(reader, (struct target){&change, needs, element.field}))
        return false;
    if (change.reserved.name)
        cfs_set_reserved(reader, &element, change.reserved);
    if (!change.memory && !change.type)
        return true;
    uint32_t node;
    if (!cfs_find_processor(reader, &element, &node))
        return false;
    struct cfs_processor *processor = &reader->processors.items[node];
    if (change.type)
        processor->is.type = change.type;
    if (change.memory && element.name->is_in_fold)
        processor->taken = MAX(processor->is.memory - change.memory, 0);
    else if (change.memory)
        processor->is.memory = change.memory;
    return true;
}

static bool read_connect(struct cfs_reader *reader)
{
    struct cfs_element a, b, connection;
    return cfs_element(reader, &a) && (cfs_accept(reader, ",") || cfs_expect(reader, "to")) &&
           cfs_element(reader, &b) &&
           (!cfs_accept(reader, "by") || cfs_element(reader, &connection)) &&
           (reader->is_skipping || cfs_connect(reader, &a, &b));
}

/* An undeclared target is hardware from a missing include. */
static bool read_place(struct cfs_reader *reader)
{
    struct cfs_element what, where;
    if (!cfs_element(reader, &what) || !cfs_expect(reader, "on") || !cfs_element(reader, &where))
        return false;
    if (reader->is_skipping)
        return true;
    cfs_place(reader, &what, &where);
    return cfs_need_role(reader, &where);
}

static bool read_use(struct cfs_reader *reader)
{
    struct cfs_value file;
    struct cfs_element process;
    return cfs_expression(reader, &file) && cfs_expect(reader, "for") &&
           cfs_element(reader, &process) &&
           (reader->is_skipping || cfs_use(reader, file, &process));
}

static bool read_simple(struct cfs_reader *reader)
{
    static const struct {
        const char *keyword;
        bool (*read)(struct cfs_reader *reader);
    } rows[] = {{"connect", read_connect},
                {"place", read_place},
                {"use", read_use},
                {"val", read_val},
                {"define", read_define}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (cfs_accept(reader, rows[i].keyword))
            return rows[i].read(reader);
    const struct cfs_token *start = reader->next;
    const struct cfs_symbol *symbol = &reader->symbols[start->number];
    if (start->kind != CFS_NAME || (symbol->is_type && !cfs_is(start + 1, ".")))
        return read_declaration(reader);
    if (symbol->is.role != CFS_UNDEFINED || cfs_is(start + 1, "[") || cfs_is(start + 1, "."))
        return read_change(reader);
    return read_declaration(reader);
}

/* Reads a statement, and carries it out if the condition holds. */
static bool read_under(struct cfs_reader *reader, struct cfs_value condition)
{
    const bool was_skipping = reader->is_skipping;
    const struct cfs_value *unknown_guard = reader->unknown_guard;
    const double repeats = reader->repeats;
    reader->repeats = 1; /* the condition may seldom hold, so ignore the outer counts */
    if (condition.kind == CFS_UNKNOWN)
        reader->unknown_guard = unknown_guard ? unknown_guard : &condition;
    else if (condition.number == 0)
        reader->is_skipping = true;
    const bool ok = cfs_statement(reader);
    reader->is_skipping = was_skipping;
    reader->unknown_guard = unknown_guard;
    reader->repeats = repeats;
    return ok;
}

/* A chain of "else if" is a loop here, so that it does not count as nesting. */
static bool read_if(struct cfs_reader *reader)
{
    struct cfs_value is_open = cfs_whole(reader->next, 1), condition;
    do {
        if (!cfs_expression(reader, &condition))
            return false;
        condition = cfs_scalar(condition);
        const bool is_false = condition.kind != CFS_UNKNOWN && condition.number == 0;
        const bool is_surely_open = is_open.kind != CFS_UNKNOWN && is_open.number != 0;
        if (!read_under(reader, is_false || is_surely_open ? condition : is_open))
            return false;
        if (!is_false && condition.kind != CFS_UNKNOWN)
            is_open = cfs_whole(condition.at, 0);
        else if (!is_false && is_surely_open)
            is_open = condition;
        if (!cfs_accept(reader, "else"))
            return true;
    } while (cfs_accept(reader, "if"));
    return read_under(reader, is_open);
}

static bool spend(struct cfs_reader *reader, const struct cfs_token *at, int64_t steps)
{
    reader->tokens_spent += (uint64_t)steps * CFS_TOKENS_PER_STEP;
    return reader->tokens_spent / CFS_TOKENS_PER_STEP <= NET_MAX_STEPS ||
           cfs_fail(
               reader, at,
               "this goes over the limit of 16,777,216 steps for replicators; check the bounds");
}

/* Replicators that multiply to too much are refused now, and not after seconds of work. */
static bool check_repeats(struct cfs_reader *reader, const struct cfs_token *at,
                          const struct cfs_token *body)
{
    const double steps = 1 + (double)(reader->next - body) / CFS_TOKENS_PER_STEP;
    return reader->repeats * steps <= NET_MAX_STEPS || spend(reader, at, NET_MAX_STEPS + 1);
}

static bool replicate(struct cfs_reader *reader, struct cfs_symbol *counter, struct cfs_value from,
                      struct cfs_value bound, bool is_count)
{
    const struct cfs_token *name = counter->name, *body = reader->next;
    if (reader->is_skipping || from.kind == CFS_UNKNOWN || bound.kind == CFS_UNKNOWN) {
        counter->value = from.kind == CFS_UNKNOWN ? from : bound;
        return read_under(reader, counter->value);
    }
    int64_t first, count;
    if (!cfs_need_whole(reader, from, &first) || !cfs_need_whole(reader, bound, &count))
        return false;
    count = is_count ? count : count - first + 1;
    counter->value = from;
    if (count <= 0)
        return read_under(reader, cfs_whole(name, 0));
    const double outer_repeats = reader->repeats;
    reader->repeats = MAX(outer_repeats, 1) * (double)count;
    bool ok = spend(reader, name, count);
    for (int64_t i = 0; ok && i < count; i++) {
        counter->value = cfs_whole(name, (double)(first + i));
        reader->next = body;
        ok = cfs_statement(reader) && spend(reader, name, 0) && check_repeats(reader, name, body);
    }
    reader->repeats = outer_repeats;
    return ok;
}

static bool read_rep(struct cfs_reader *reader)
{
    const struct cfs_token *name;
    struct cfs_value from, bound;
    if (!cfs_name(reader, &name) || !cfs_expect(reader, "=") || !cfs_expression(reader, &from))
        return false;
    const bool is_count = cfs_accept(reader, "for");
    if (!is_count && !cfs_accept(reader, "to"))
        return cfs_expected(reader, "'for' or 'to'");
    if (!cfs_expression(reader, &bound))
        return false;
    struct cfs_symbol *counter = &reader->symbols[name->number];
    const struct cfs_symbol hidden = *counter;
    *counter = (struct cfs_symbol){.is.role = CFS_CONSTANT, .name = name};
    const bool ok = replicate(reader, counter, cfs_scalar(from), cfs_scalar(bound), is_count);
    *counter = hidden;
    return ok;
}

static bool read_block(struct cfs_reader *reader)
{
    const struct cfs_token *brace = reader->next - 1;
    while (!cfs_accept(reader, "}")) {
        if (reader->next->kind == CFS_END)
            return cfs_fail(reader, brace, "this block never ends; close it with '}'");
        if (!cfs_statement(reader))
            return false;
    }
    return true;
}

bool cfs_statement(struct cfs_reader *reader)
{
    reader->items.count = reader->items_kept;
    if (cfs_accept(reader, ";"))
        return true;
    bool (*const read_compound)(struct cfs_reader *) = cfs_accept(reader, "{")     ? read_block
                                                       : cfs_accept(reader, "if")  ? read_if
                                                       : cfs_accept(reader, "rep") ? read_rep
                                                                                   : NULL;
    if (!read_compound)
        return read_simple(reader) && cfs_expect(reader, ";");
    const bool ok = cfs_descend(reader, &reader->depth) && read_compound(reader);
    reader->depth--;
    return ok;
}
