#include "host/collect/decode/virtual_links.h"

/* A header ends with 4 times the index, in two bytes if the far node has more links than this. */
enum { MOST_IN_A_BYTE = 64 };

static const struct virtual_end nowhere = {NET_NONE, NET_NONE};

/* NULL if the node's processes are not known. */
static const struct postmortem *found_on(const struct node_table *table, uint32_t node)
{
    const struct postmortem *found = table->nodes.items[node].postmortem;
    return found && found->has_processes ? found : NULL;
}

static size_t count_links(const struct node_table *table, uint32_t node)
{
    return found_on(table, node) ? found_on(table, node)->routing.links.count : 0;
}

bool virtual_links_are_used(const struct node_table *table)
{
    for (uint32_t node = 0; node < table->nodes.count; node++)
        if (count_links(table, node) > 0)
            return true;
    return false;
}

const struct virtual_link *virtual_link_at(const struct node_table *table, struct virtual_end end)
{
    return &table->nodes.items[end.node].postmortem->routing.links.items[end.index];
}

/* The end on that node to which the header could lead. One with no route goes to the neighbour. */
static struct virtual_end follow(const struct node_table *table, struct virtual_end from,
                                 uint32_t node)
{
    const struct virtual_link *link = virtual_link_at(table, from);
    const size_t count = count_links(table, node);
    const uint32_t index_size = count > MOST_IN_A_BYTE ? 2 : 1;
    const uint32_t index = (link->header_tail >> 8 * (2 - index_size)) / 4;
    const bool is_neighbour = node_table_link_peer(table, from.node, link->link) == node;
    const bool fits =
        is_neighbour ? link->header_size == index_size : link->header_size > index_size;
    return fits && node != from.node && index < count ? (struct virtual_end){node, index} : nowhere;
}

static struct virtual_end find_mutual(const struct node_table *table, struct virtual_end near,
                                      uint32_t first)
{
    for (uint32_t node = first; node < table->nodes.count; node++) {
        const struct virtual_end far = follow(table, near, node);
        if (far.node != NET_NONE && follow(table, far, near.node).index == near.index)
            return far;
    }
    return nowhere;
}

/* Another end has nothing else to pair with. */
static bool is_taken(const struct node_table *table, struct virtual_end far, uint32_t near_node)
{
    for (struct virtual_end rival = find_mutual(table, far, 0); rival.node != NET_NONE;
         rival = find_mutual(table, far, rival.node + 1))
        if (rival.node != near_node && find_mutual(table, rival, 0).node == far.node &&
            find_mutual(table, rival, far.node + 1).node == NET_NONE)
            return true;
    return false;
}

static bool are_all_known(const struct node_table *table)
{
    for (uint32_t node = 0; node < table->nodes.count; node++)
        if (!found_on(table, node))
            return false;
    return true;
}

struct virtual_end virtual_link_find_far(const struct node_table *table, struct virtual_end near,
                                         uint32_t first)
{
    const uint32_t neighbour =
        node_table_link_peer(table, near.node, virtual_link_at(table, near)->link);
    struct virtual_end far = find_mutual(table, near, first);
    if (!are_all_known(table))
        return far.node == neighbour ? far : nowhere;
    while (far.node != NET_NONE && is_taken(table, far, near.node))
        far = find_mutual(table, near, far.node + 1);
    return far;
}

/* At rest, a sender's packet is held at the far end, and so is a receiver's request. An ALT makes
 * no request. A halt stops routers too, and what they carry then goes no further. */
bool virtual_link_is_in_flight(const struct node_table *table, struct virtual_end far, bool gives,
                               bool is_alt)
{
    for (uint32_t node = 0; node < table->nodes.count; node++)
        if (found_on(table, node) && found_on(table, node)->halt_reason)
            return false;
    const struct virtual_link *link = virtual_link_at(table, far);
    return gives ? !link->holds_packet : link->is_sending || (!is_alt && !link->was_asked);
}
