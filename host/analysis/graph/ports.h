/* Each node's lanes, and which task uses them. */
#ifndef HOST_ANALYSIS_GRAPH_PORTS_H
#define HOST_ANALYSIS_GRAPH_PORTS_H

#include "host/analysis/graph/builder.h"

/* NULL if it has not been used. */
struct lane *port_find(const struct node *node, uint32_t number);

/* It is made if need be. NULL if memory runs out. */
struct lane *port_get(struct builder *builder, struct node *node, struct bank_reader *bank,
                      uint32_t bit);

/* The lane at the far end of its wire, which must lead to a node. NULL if it has not been used. */
struct lane *port_facing(const struct builder *builder, const struct lane *lane);

/* A bit for each of its lanes that is in use. */
uint64_t ports_open(const struct node *node);

/* The task that would use that lane now. */
struct actor *port_user(const struct builder *builder, const struct node *node, uint32_t number);

/* Runs the statement that follows for each of the node's lanes that has been used. */
#define for_each_port(name, node)                                                                  \
    for (uint32_t at_##name = 0; at_##name < (node)->bank_count * TRACK_LANES; at_##name++)        \
        for (struct lane * (name) =                                                                \
                 (node)->banks[at_##name / TRACK_LANES].lanes[at_##name % TRACK_LANES];            \
             (name); (name) = NULL)

#endif
