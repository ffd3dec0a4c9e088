/* The network as a simple graph: no link numbers, parallel wires or self-loops. Each bus is one
 * more node, joined to its ends. */
#ifndef NETDESC_LAYOUT_GRAPH_H
#define NETDESC_LAYOUT_GRAPH_H

#include "netdesc/net.h"

struct graph {
    uint32_t count;
    uint32_t first_bus;   /* the buses come last */
    uint32_t *starts;     /* node n's neighbours run from starts[n] to starts[n + 1] */
    uint32_t *neighbours; /* each node's in rising order */
    bool has_cube_links;  /* most wires have the same link number at both ends */
};

/* Each is false when memory runs out. Free the graph either way. */
bool graph_from_net(struct graph *graph, const struct net *net);

/* Sorts `members`, which become nodes 0, 1, ... of the part. */
bool graph_part(struct graph *part, const struct graph *whole, uint32_t *members, uint32_t count);
void graph_free(struct graph *graph);

bool graph_are_joined(const struct graph *graph, uint32_t a, uint32_t b);

/* The first node with the fewest neighbours if `sign` is -1, or with the most if it is 1. */
uint32_t graph_extreme_node(const struct graph *graph, int sign);

/* Breadth first from `root`, through nodes whose distance is still NET_NONE. Gives how many it
 * reached, and lists them in `order`. */
uint32_t graph_search(const struct graph *graph, uint32_t root, uint32_t *order,
                      uint32_t *distances);

/* The same, after forgetting all distances. Gives the furthest node of a connected graph. */
uint32_t graph_search_all(const struct graph *graph, uint32_t root, uint32_t *order,
                          uint32_t *distances);

static inline uint32_t graph_degree(const struct graph *graph, uint32_t node)
{
    return graph->starts[node + 1] - graph->starts[node];
}

static inline uint32_t graph_neighbour(const struct graph *graph, uint32_t node, uint32_t index)
{
    return graph->neighbours[graph->starts[node] + index];
}

#endif
