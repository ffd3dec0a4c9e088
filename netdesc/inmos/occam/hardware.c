/* SET node "(" attribute { "," attribute } ":=" expression { "," expression } ")"
 * CONNECT edge TO edge [ WITH arc ]
 * MAP element { "," element } ONTO element [ PRI expression ] */
#include "base/text.h"
#include "netdesc/inmos/occam/interpreter.h"

/* All but the first two leave the network as it is. */
static const char *const attributes[] = {
    "type",      "memsize",       "root",        "romsize",     "order.code", "order.vs",
    "order.ws",  "location.code", "location.vs", "location.ws", "reserved",   "routecost",
    "tolerance", "linkquota",     "nodebug",     "noprofile",   NULL};

static const char *const comma[] = {",", NULL};

static bool check_attribute(struct machine *machine, const struct occam_token *name)
{
    if (name->kind != LEXEME_WORD)
        return machine_expected(machine, "an attribute, such as memsize");
    if (spells_one_of(name, attributes))
        return true;
    struct suggestion suggestion = {.typed = name->text};
    for (const char *const *known = attributes; *known; known++)
        suggestion_offer(&suggestion, *known);
    if (suggestion.best)
        return machine_fail(machine, name, "there is no attribute '%.60s'; did you mean '%s'?",
                            name->text, suggestion.best);
    return machine_fail(machine, name, "the attribute '%.60s' is not supported; leave it out",
                        name->text);
}

static bool read_type(struct machine *machine, struct occam_part *part)
{
    const struct occam_token *at = machine->token;
    struct occam_value string;
    char name[16] = "";
    if (!occam_expression_of(machine, SORT_ARRAY, &string))
        return false;
    for (size_t i = 0; i < MIN(string.count, sizeof name - 1); i++)
        name[i] = (char)machine_cell(machine, string, i)->number;
    part->type = net_known_type(name);
    return *part->type ||
           machine_fail(machine, at,
                        "the processor type \"%s\" is not supported; use a T2, T4 or T8 part, "
                        "such as \"T222\", \"T425\" or \"T800\"",
                        name);
}

const struct occam_token *occam_find_reserve(const struct occam_token *memsize)
{
    if (!spells(memsize, "("))
        return NULL;
    const struct occam_token *close = occam_skip_to(memsize + 1, (const char *[]){NULL});
    return spells(close, ")") && spells(close + 1, "-") && spells(close + 2, OCCAM_RESERVES)
               ? close + 1
               : NULL;
}

static bool read_memsize(struct machine *machine, struct occam_part *part)
{
    const struct occam_token *at = machine->token;
    const bool has_reserve = occam_find_reserve(at) != NULL;
    struct occam_value size, reserve = occam_int(0);
    machine->token += has_reserve;
    if (!occam_expression_of(machine, SORT_NUMBER, &size))
        return false;
    if (has_reserve && !(machine_expect(machine, ")") && machine_expect(machine, "-") &&
                         occam_expression_of(machine, SORT_NUMBER, &reserve)))
        return false;
    part->memsize = at;
    part->memory = size.number;
    part->reserve = reserve.number;
    return (size.number > 0 && size.number <= INT32_MAX) ||
           machine_fail(machine, at, "this memsize is %lld; give the node's bytes, such as 2 * M",
                        (long long)size.number);
}

static bool read_attribute(struct machine *machine, size_t node, const struct occam_token *name)
{
    struct occam_part *part = &machine->parts.items[node];
    const bool is_type = spells(name, "type");
    if (!is_type && !spells(name, "memsize")) {
        const struct occam_token *start = machine->token;
        if (strncmp(name->text, "location.", strlen("location.")) == 0)
            machine->location = name;
        machine->token = occam_skip_to(start, comma);
        return machine->token != start || machine_expected(machine, "a value");
    }
    if (machine->is_mapping)
        return machine_fail(machine, name, "%s belongs in the NETWORK; set it there", name->text);
    if (is_type ? part->type != NULL : part->memsize != NULL)
        return machine_fail(machine, name, "the %s of %s is set already; set it once", name->text,
                            occam_part_name(machine, node).text);
    part->is_physical = true;
    return is_type ? read_type(machine, part) : read_memsize(machine, part);
}

bool occam_set(struct machine *machine)
{
    struct occam_value node;
    if (!occam_expression_of(machine, SORT_NODE, &node) || !machine_expect(machine, "("))
        return false;
    const struct occam_token *name = machine->token;
    do {
        if (!check_attribute(machine, machine->token))
            return false;
        machine->token++;
    } while (machine_take(machine, ","));
    if (!machine_expect(machine, ":="))
        return false;
    for (;; name += 2) {
        if (!read_attribute(machine, (size_t)node.number, name))
            return false;
        if (spells(name + 1, ":="))
            return machine_expect(machine, ")");
        if (!machine_take(machine, ","))
            return machine_expected(machine, "',' and a value for each attribute");
    }
}

static bool is_node(const struct machine *machine, struct occam_value value)
{
    value = machine->parts.items[value.number].whole;
    while (value.sort == SORT_ARRAY)
        value = *machine_cell(machine, value, 0);
    return value.sort == SORT_NODE;
}

/* Reads a link, an edge or an arc, each of which serves once. */
static bool read_unused(struct machine *machine, enum sort sort, struct occam_value *value)
{
    const struct occam_token *at = machine->token;
    if (!occam_expression_of(machine, sort, value))
        return false;
    struct occam_part *part = &machine->parts.items[value->number];
    const uint8_t bit = (uint8_t)(1U << value->count);
    part->is_physical = is_node(machine, *value);
    if (!(part->links_in_use & bit)) {
        part->links_in_use |= bit;
        return true;
    }
    const struct occam_name name = occam_part_name(machine, (size_t)value->number);
    if (part->is_physical)
        return machine_fail(machine, at, "%s[link][%u] is connected already; choose another link",
                            name.text, value->count);
    return machine_fail(machine, at, "%s is connected already; use it once", name.text);
}

bool occam_connect(struct machine *machine)
{
    struct occam_value a, b, arc;
    if (!read_unused(machine, SORT_EDGE, &a) || !machine_expect(machine, "TO") ||
        !read_unused(machine, SORT_EDGE, &b) ||
        (machine_take(machine, "WITH") && !read_unused(machine, SORT_ARC, &arc)))
        return false;
    const struct net_wire wire = {.a = {(uint32_t)a.number, a.count},
                                  .b = {(uint32_t)b.number, b.count}};
    if (is_node(machine, a) && is_node(machine, b))
        return array_push(&machine->wires, wire) || machine_no_memory(machine);
    if (a.number == 0 || b.number == 0)
        machine->host = a.number ? wire.a : wire.b;
    return true;
}

bool occam_map(struct machine *machine)
{
    struct occam_value value;
    do {
        if (!occam_expression(machine, &value))
            return false;
    } while (machine_take(machine, ","));
    if (!machine_expect(machine, "ONTO"))
        return false;
    const struct occam_token *at = machine->token;
    if (!occam_expression(machine, &value))
        return false;
    if (value.sort == SORT_NODE && machine->network != NO_LINE &&
        !machine->parts.items[value.number].is_physical)
        return machine_fail(machine, at, "%s is not in the NETWORK; map onto a node that is",
                            occam_part_name(machine, (size_t)value.number).text);
    return !machine_take(machine, "PRI") || occam_expression_of(machine, SORT_NUMBER, &value);
}
