/* Layout algorithms for one connected graph. */
#ifndef NETDESC_LAYOUT_DRAWING_H
#define NETDESC_LAYOUT_DRAWING_H

#include "netdesc/layout/graph.h"

struct drawing {
    const struct graph *graph;
    struct net_position *positions; /* the result */
    uint32_t net_size;              /* of the whole net, whose parts share one time budget */
    uint32_t *order, *marks;        /* scratch, for each node */
    struct net_position *scratch;   /* likewise */
    bool failed;                    /* memory ran out */
};

/* False if it is not a pipe, ring, tree, hypercube, mesh, cylinder or torus. */
bool drawing_recognise(struct drawing *drawing);
bool drawing_try_grid(struct drawing *drawing);

/* Puts the nodes of each bus in rows beside it. False if there is no bus, or if the graph is a
 * large one that is mostly wires. */
bool drawing_try_buses(struct drawing *drawing);

/* For any graph of three or more nodes: makes distances in the picture follow those in the
 * graph. False if memory runs out. */
bool drawing_minimise_stress(const struct drawing *drawing);

#endif
