/* Finds the far end of a transputer's virtual link. A packet's header names only a route and an
 * index, so the far end is that whose own header leads back. */
#ifndef HOST_COLLECT_DECODE_VIRTUAL_LINKS_H
#define HOST_COLLECT_DECODE_VIRTUAL_LINKS_H

#include "host/collect/decode/node_table.h"
#include "host/collect/region/postmortem.h"

struct virtual_end {
    uint32_t node, index;
};

/* Whether any node has virtual links. */
bool virtual_links_are_used(const struct node_table *table);

const struct virtual_link *virtual_link_at(const struct node_table *table, struct virtual_end end);

/* The first node from `first` on that may have the far end; its node is NET_NONE if there is none,
 * or if that end may be on a node of which nothing is known. */
struct virtual_end virtual_link_find_far(const struct node_table *table, struct virtual_end near,
                                         uint32_t first);

/* Whether the routers have yet to deliver something that bears on a wait at the near end. */
bool virtual_link_is_in_flight(const struct node_table *table, struct virtual_end far, bool gives,
                               bool is_alt);

#endif
