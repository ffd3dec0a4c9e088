/* What each link of each node is attached to. It starts as zeros, with every link free. */
#ifndef NETDESC_LINK_INDEX_H
#define NETDESC_LINK_INDEX_H

#include "base/id_map.h"

#define NET_LINKS 32U
#define NET_BANK_LINKS 4U /* links are logged in banks of this many */
#define NET_BANKS (NET_LINKS / NET_BANK_LINKS)
#define NET_NONE UINT32_MAX

enum link_medium { LINK_WIRE, LINK_BUS };

struct node_links {
    uint32_t used[2]; /* by enum link_medium, a bit for each link */
    uint32_t first_bank[NET_BANK_LINKS];
};

struct link_index {
    ARRAY(struct node_links) nodes;
    struct id_map other_banks; /* few nodes have any */
};

/* `number` is that of the wire or the bus. False if memory runs out. */
bool link_index_set(struct link_index *index, uint32_t node, uint32_t link, enum link_medium medium,
                    uint32_t number);
void link_index_free(struct link_index *index);

/* A bit for each of the node's links that is on such a medium. */
static inline uint32_t link_index_used(const struct link_index *index, uint32_t node,
                                       enum link_medium medium)
{
    return node < index->nodes.count ? index->nodes.items[node].used[medium] : 0;
}

/* NET_NONE if the link, which may be NET_NONE itself, is on no such medium. */
uint32_t link_index_get(const struct link_index *index, uint32_t node, uint32_t link,
                        enum link_medium medium);

/* Runs the statement that follows for the number of each bit that is set, lowest first. */
#define for_each_link(link, links)                                                                 \
    for (uint32_t rest_##link = (links), (link) = 0;                                               \
         rest_##link && ((link) = (uint32_t)__builtin_ctz(rest_##link), 1);                        \
         rest_##link &= rest_##link - 1)

#endif
