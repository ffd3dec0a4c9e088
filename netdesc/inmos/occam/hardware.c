/* Runs the statements that describe hardware.
 * SET node "(" attribute { "," attribute } ":=" expression { "," expression } ")"
 * CONNECT edge TO edge [ WITH arc ]
 * MAP element { "," element } ONTO element [ PRI expression ] */
#include "base/text.h"
#include "netdesc/inmos/occam/interpreter.h"

/* Only the first two affect the network. */
static const char *const attributes[] = {
    "type",      "memsize",       "root",        "romsize",     "order.code", "order.vs",
    "order.ws",  "location.code", "location.vs", "location.ws", "reserved",   "routecost",
    "tolerance", "linkquota",     "nodebug",     "noprofile",   NULL};

static const char *const comma[] = {",", NULL};

static bool check_attribute(struct interpreter *interp, const struct occam_token *name)
{
    if (name->kind != LEXEME_WORD)
        return interp_expected(interp, "an attribute, such as memsize");
    if (token_is_one_of(name, attributes))
        return true;
    struct suggestion suggestion = {.typed = name->text};
    for (const char *const *known = attributes; *known; known++)
        suggestion_offer(&suggestion, *known);
    if (suggestion.best)
        return interp_fail(interp, name, "there is no attribute '%.60s'; did you mean '%s'?",
                           name->text, suggestion.best);
    return interp_fail(interp, name, "the attribute '%.60s' is not supported; leave it out",
                       name->text);
}

static bool read_type(struct interpreter *interp, struct occam_part *part)
{
    const struct occam_token *at = interp->token;
    struct occam_value string;
    char name[16] = "";
    if (!occam_expression_of(interp, OCCAM_ARRAY, &string))
        return false;
    for (size_t i = 0; i < MIN(string.count, sizeof name - 1); i++)
        name[i] = (char)interp_cell(interp, string, i)->number;
    part->type = net_known_type(name);
    return *part->type ||
           interp_fail(interp, at,
                       "the processor type \"%s\" is not supported; use a T2, T4 or T8 part, "
                       "such as \"T222\", \"T425\" or \"T800\"",
                       name);
}

const struct occam_token *occam_find_reserve(const struct occam_token *memsize)
{
    if (!token_is(memsize, "("))
        return NULL;
    const struct occam_token *close = occam_skip_to(memsize + 1, (const char *[]){NULL});
    return token_is(close, ")") && token_is(close + 1, "-") && token_is(close + 2, OCCAM_RESERVES)
               ? close + 1
               : NULL;
}

static bool read_memsize(struct interpreter *interp, struct occam_part *part)
{
    const struct occam_token *at = interp->token;
    const bool has_reserve = occam_find_reserve(at) != NULL;
    struct occam_value size, reserve = occam_int(0);
    interp->token += has_reserve;
    if (!occam_expression_of(interp, OCCAM_NUMBER, &size))
        return false;
    if (has_reserve && !(interp_expect(interp, ")") && interp_expect(interp, "-") &&
                         occam_expression_of(interp, OCCAM_NUMBER, &reserve)))
        return false;
    part->memsize = at;
    part->memory = size.number;
    part->reserve = reserve.number;
    return (size.number > 0 && size.number <= INT32_MAX) ||
           interp_fail(interp, at, "this memsize is %lld; give the node's bytes, such as 2 * M",
                       (long long)size.number);
}

/* The network does not depend on an address, so one that cannot be worked out is no error. */
static bool note_address(struct interpreter *interp, size_t node, const struct occam_token *name)
{
    struct occam_value value;
    const bool is_known = occam_expression_of(interp, OCCAM_NUMBER, &value);
    const struct occam_address address = {name, node, is_known ? value.number : 0, is_known};
    return !interp->error.is_fatal &&
           (array_push(&interp->addresses, address) || interp_no_memory(interp));
}

static bool read_attribute(struct interpreter *interp, size_t node, const struct occam_token *name)
{
    struct occam_part *part = &interp->parts.items[node];
    const bool is_type = token_is(name, "type");
    if (!is_type && !token_is(name, "memsize")) {
        const struct occam_token *start = interp->token;
        const bool is_location = text_starts_with(name->text, "location.");
        interp->reorders |= is_location || text_starts_with(name->text, "order.");
        if ((is_location || token_is(name, "reserved")) && !note_address(interp, node, name))
            return false;
        interp->token = occam_skip_to(start, comma);
        return interp->token != start || interp_expected(interp, "a value");
    }
    if (interp->is_mapping)
        return interp_fail(interp, name, "%s belongs in the NETWORK; set it there", name->text);
    if (is_type ? part->type != NULL : part->memsize != NULL)
        return interp_fail(interp, name, "the %s of %s is set already; set it once", name->text,
                           occam_part_name(interp, node).text);
    part->is_physical = true;
    return is_type ? read_type(interp, part) : read_memsize(interp, part);
}

bool occam_set(struct interpreter *interp)
{
    struct occam_value node;
    if (!occam_expression_of(interp, OCCAM_NODE, &node) || !interp_expect(interp, "("))
        return false;
    const struct occam_token *name = interp->token;
    do {
        if (!check_attribute(interp, interp->token))
            return false;
        interp->token++;
    } while (interp_take(interp, ","));
    if (!interp_expect(interp, ":="))
        return false;
    for (;; name += 2) {
        if (!read_attribute(interp, (size_t)node.number, name))
            return false;
        if (token_is(name + 1, ":="))
            return interp_expect(interp, ")");
        if (!interp_take(interp, ","))
            return interp_expected(interp, "',' and a value for each attribute");
    }
}

/* Reads a link, an edge or an arc, and checks that it is used only once. */
static bool read_unused(struct interpreter *interp, enum occam_kind kind, struct occam_value *value)
{
    const struct occam_token *at = interp->token;
    if (!occam_expression_of(interp, kind, value))
        return false;
    struct occam_part *part = &interp->parts.items[value->number];
    const uint8_t bit = (uint8_t)(1U << value->count);
    part->is_physical = part->is_node;
    if (!(part->links_in_use & bit)) {
        part->links_in_use |= bit;
        return true;
    }
    const struct occam_name name = occam_part_name(interp, (size_t)value->number);
    if (part->is_physical)
        return interp_fail(interp, at, "%s[link][%u] is connected already; choose another link",
                           name.text, value->count);
    return interp_fail(interp, at, "%s is connected already; use it once", name.text);
}

bool occam_connect(struct interpreter *interp)
{
    struct occam_value a, b, arc;
    if (!read_unused(interp, OCCAM_EDGE, &a) || !interp_expect(interp, "TO") ||
        !read_unused(interp, OCCAM_EDGE, &b) ||
        (interp_take(interp, "WITH") && !read_unused(interp, OCCAM_ARC, &arc)))
        return false;
    const struct net_wire wire = {.a = {(uint32_t)a.number, a.count},
                                  .b = {(uint32_t)b.number, b.count}};
    if (interp->parts.items[a.number].is_node && interp->parts.items[b.number].is_node)
        return array_push(&interp->wires, wire) || interp_no_memory(interp);
    if (a.number == 0 || b.number == 0)
        interp->host = a.number ? wire.a : wire.b;
    return true;
}

static void map_onto(struct interpreter *interp, struct occam_value logical, uint32_t part)
{
    if (logical.kind == OCCAM_NODE)
        interp->parts.items[logical.number].mapped_onto = part;
    for (uint32_t i = 0;
         logical.kind == OCCAM_ARRAY && i < logical.count && interp_spend(interp, 1); i++)
        map_onto(interp, *interp_cell(interp, logical, i), part);
}

/* Reads up to ONTO, and puts any nodes on that part. */
static bool read_mapped(struct interpreter *interp, uint32_t part)
{
    do {
        struct occam_value value;
        if (!occam_expression(interp, &value))
            return false;
        map_onto(interp, value, part);
    } while (interp_take(interp, ","));
    return !interp->error.is_fatal && interp_expect(interp, "ONTO");
}

/* The target is read first. What goes onto an arc is a channel, which is left to the configurer. */
bool occam_map(struct interpreter *interp)
{
    const struct occam_token *start = interp->token;
    struct occam_value value;
    interp->token = occam_skip_to(start, (const char *[]){"ONTO", NULL});
    if (!interp_expect(interp, "ONTO"))
        return false;
    const struct occam_token *at = interp->token;
    if (!occam_expression(interp, &value))
        return false;
    if (value.kind == OCCAM_NODE && interp->network != NO_LINE &&
        !interp->parts.items[value.number].is_physical)
        return interp_fail(interp, at, "%s is not in the NETWORK; map onto a node that is",
                           occam_part_name(interp, (size_t)value.number).text);
    const struct occam_token *end = interp->token;
    interp->token = start;
    if (value.kind == OCCAM_NODE && !read_mapped(interp, (uint32_t)value.number))
        return false;
    interp->token = end;
    return !interp_take(interp, "PRI") || occam_expression_of(interp, OCCAM_NUMBER, &value);
}
