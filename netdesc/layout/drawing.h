/* The ways to draw one connected graph. */
#ifndef NETDESC_LAYOUT_DRAWING_H
#define NETDESC_LAYOUT_DRAWING_H

#include "netdesc/layout/graph.h"

struct drawing {
    const struct graph *graph;
    struct net_position *positions; /* the result */
    uint32_t net_size;              /* a part of a large net must take less time */
    uint32_t *order, *marks;        /* scratch, for each node */
    struct net_position *spare;     /* likewise */
    bool failed;                    /* memory ran out */
};

/* False if it is not a pipe, ring, tree, hypercube, mesh, cylinder or torus. */
bool drawing_recognise(struct drawing *drawing);
bool drawing_try_grid(struct drawing *drawing);

/* For any graph of three or more nodes: distances in the picture follow those along the wires. */
void drawing_minimise_stress(struct drawing *drawing);

#endif
