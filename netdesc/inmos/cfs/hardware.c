/* Applies statements to the network: processors, their attributes, and their wires. */
#include "netdesc/inmos/cfs/reader.h"

#include <vpmt/transputer.h>

static bool is_certain(struct cfs_reader *reader)
{
    return !reader->unknown_guard || cfs_fail_unknown(reader, *reader->unknown_guard);
}

/* Adds the token's position to the error that a callee has set. */
static bool locate_error(struct cfs_reader *reader, const struct cfs_token *token)
{
    return cfs_fail(reader, token, "%s", reader->error->text);
}

enum { MOST_TEXT = 16 };

static bool need_text(struct cfs_reader *reader, struct cfs_value value, char *text)
{
    if (value.kind == CFS_UNKNOWN)
        return cfs_fail_unknown(reader, value);
    if (value.kind != CFS_ARRAY)
        return cfs_fail(reader, value.at, "a string is needed here; put it in double quotes");
    for (uint32_t i = 0; i < MIN(value.count, MOST_TEXT); i++) {
        int64_t character;
        if (!cfs_need_whole(reader, reader->items.items[value.first + i], &character))
            return false;
        text[i] = (char)character;
    }
    return true;
}

bool cfs_set_attribute(struct cfs_reader *reader, struct cfs_attributes *attributes,
                       const struct cfs_token *name, struct cfs_value value)
{
    char text[MOST_TEXT + 1] = "";
    if (attributes->role == CFS_NODE && cfs_is(name, "element")) {
        if (!need_text(reader, value, text))
            return false;
        attributes->role = strcmp(text, "processor") == 0 ? CFS_PROCESSOR : CFS_OTHER;
        attributes->is_process = strcmp(text, "process") == 0;
        return attributes->role == CFS_PROCESSOR || attributes->is_process ||
               cfs_fail(reader, value.at,
                        "the element \"%s\" is not supported; give \"processor\" or \"process\"",
                        text);
    }
    if (attributes->role == CFS_OTHER)
        return true;
    if (cfs_is(name, "reserved"))
        attributes->reserved = cfs_amount(reader, name, value);
    if (cfs_is(name, "type")) {
        if (!is_certain(reader) || !need_text(reader, value, text))
            return false;
        attributes->type = net_known_type(text);
        return *attributes->type ||
               cfs_fail(reader, value.at,
                        "the type \"%s\" is not supported; give a T2, T4 or T8 part, such as T805",
                        text);
    }
    return !cfs_is(name, "memory") ||
           (is_certain(reader) && cfs_need_whole(reader, value, &attributes->memory) &&
            (attributes->memory > 0 ||
             cfs_fail(reader, name, "a processor needs some memory; give a size such as 1M")));
}

void cfs_add_name(struct buffer *name, const struct cfs_reader *reader,
                  const struct cfs_symbol *symbol, int64_t index)
{
    int64_t stride = 1;
    for (uint32_t i = 0; i < symbol->value.count; i++)
        stride *= (int64_t)reader->items.items[symbol->value.first + i].number;
    buffer_add_text(name, symbol->name->text);
    for (uint32_t i = 0; i < symbol->value.count; i++) {
        stride /= (int64_t)reader->items.items[symbol->value.first + i].number;
        buffer_printf(name, "[%d]", (int)(index / stride));
        index %= stride;
    }
}

static bool add_processor(struct cfs_reader *reader, const struct cfs_symbol *symbol, int64_t index)
{
    struct buffer name = {0};
    cfs_add_name(&name, reader, symbol, index);
    const struct cfs_processor processor = {.is = symbol->is, .symbol = symbol};
    const bool ok = ((!name.failed && array_push(&reader->processors, processor)) ||
                     fail_memory(reader->error)) &&
                    net_add_node(reader->net, name.data, 0, reader->error);
    buffer_free(&name);
    return ok || locate_error(reader, symbol->name);
}

bool cfs_add_processors(struct cfs_reader *reader, struct cfs_symbol *symbol)
{
    if (symbol->is.role == CFS_NODE && (symbol->is.memory || symbol->is.type))
        return cfs_need_role(reader, &(struct cfs_element){.name = symbol->name, .symbol = symbol});
    if (symbol->is.role != CFS_PROCESSOR)
        return true;
    if (!is_certain(reader))
        return false;
    symbol->first = (uint32_t)reader->processors.count;
    int64_t count = 1, size;
    for (uint32_t i = 0; i < symbol->value.count; i++) {
        const struct cfs_value dimension = reader->items.items[symbol->value.first + i];
        if (!cfs_need_whole(reader, dimension, &size))
            return false;
        if (size < 1)
            return cfs_fail(reader, dimension.at, "this size is %d; give 1 or more", (int)size);
        count *= size;
        if (symbol->first + count > NET_MAX_NODES)
            return cfs_fail(reader, symbol->name,
                            "a network may have 1,048,576 nodes at most; use a smaller one");
    }
    for (int64_t index = 0; index < count; index++)
        if (!add_processor(reader, symbol, index))
            return false;
    return true;
}

bool cfs_need_role(struct cfs_reader *reader, const struct cfs_element *element)
{
    const struct cfs_symbol *symbol = element->symbol;
    if (symbol->is.role == CFS_UNDEFINED)
        return cfs_fail_unknown(reader, cfs_unknown(element->name, NULL));
    if (symbol->is.role != CFS_NODE)
        return true;
    if (reader->symbols[symbol->type_name->number].is.role == CFS_UNDEFINED &&
        symbol->type_name->kind == CFS_NAME)
        return cfs_fail_unknown(reader, cfs_unknown(symbol->type_name, NULL));
    return cfs_fail(reader, symbol->name,
                    "a node that is declared with no 'element' is not supported; declare it as a "
                    "processor or a process");
}

bool cfs_find_processor(struct cfs_reader *reader, const struct cfs_element *element,
                        uint32_t *node)
{
    const struct cfs_symbol *symbol = element->symbol;
    int64_t index;
    *node = 0;
    if (!cfs_need_role(reader, element) || !is_certain(reader))
        return false;
    if (symbol->is.role != CFS_PROCESSOR || symbol->is_type)
        return cfs_fail(reader, element->name,
                        "'%s' is not a processor; a link leads to another link, or to an edge",
                        element->name->text);
    if (!cfs_need_whole(reader, element->index, &index))
        return false;
    *node = symbol->first + (uint32_t)index;
    return element->subscripts == symbol->value.count ||
           cfs_fail(reader, element->name, "'%s' is an array; give a subscript for each dimension",
                    element->name->text);
}

static bool find_end(struct cfs_reader *reader, const struct cfs_element *element,
                     struct net_end *end)
{
    int64_t link;
    if (!cfs_find_processor(reader, element, &end->node))
        return false;
    const char *name = reader->net->nodes.items[end->node].name;
    if (!element->has_link)
        return cfs_fail(reader, element->name, "expected a link, such as %s.link[0]", name);
    if (!cfs_need_whole(reader, element->field_subscript, &link))
        return false;
    if (link < 0 || link >= VPMT_T_LINKS)
        return cfs_fail(reader, element->field_subscript.at,
                        "there is no link %d; %s has links 0 to 3", (int)link, name);
    end->link = (uint32_t)link;
    if (reader->processors.items[end->node].links_to_edges >> link & 1)
        return cfs_fail(reader, element->name,
                        "link %s.%u is already used: it leads to an edge; choose another", name,
                        end->link);
    return net_check_end(reader->net, *end, reader->error) || locate_error(reader, element->name);
}

static bool connect_edge(struct cfs_reader *reader, const struct cfs_element *link,
                         const struct cfs_element *edge)
{
    struct net_end end;
    if (!find_end(reader, link, &end))
        return false;
    if (!cfs_is(edge->name, "host")) {
        reader->processors.items[end.node].links_to_edges |= (uint8_t)(1U << end.link);
        return true;
    }
    if (reader->net->host.link != NET_NONE)
        return cfs_fail(reader, edge->name, "the host is already connected; give it one link");
    return net_set_host(reader->net, end, reader->error);
}

static bool is_hardware(const struct cfs_element *element)
{
    const enum cfs_role role = element->symbol->is.role;
    return role == CFS_PROCESSOR || role == CFS_EDGE || (role != CFS_OTHER && element->has_link);
}

bool cfs_connect(struct cfs_reader *reader, const struct cfs_element *a,
                 const struct cfs_element *b)
{
    if (!is_hardware(a) && !is_hardware(b))
        return true;
    if (a->symbol->is.role == CFS_EDGE)
        return connect_edge(reader, b, a);
    if (b->symbol->is.role == CFS_EDGE)
        return connect_edge(reader, a, b);
    struct net_wire wire = {0};
    return find_end(reader, a, &wire.a) && find_end(reader, b, &wire.b) &&
           (net_add_wire(reader->net, wire, reader->error) || locate_error(reader, b->name));
}
