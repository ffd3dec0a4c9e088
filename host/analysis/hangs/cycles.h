/* The groups of stuck nodes that all wait for each other (Tarjan), and a cycle in each. */
#ifndef HOST_ANALYSIS_HANGS_CYCLES_H
#define HOST_ANALYSIS_HANGS_CYCLES_H

#include "host/analysis/hangs/wait_graph.h"

struct knot {
    const uint32_t *nodes; /* the cycle in its order, from its lowest node; then the rest */
    size_t count;
    size_t cycle_length; /* 0 for a lone node that does not wait for itself */
};

/* Releases each knot and then calls `take`, which may release more. A knot comes before those that
 * wait for it. Its cycle is a shortest one through its last node to stop. Takes linear time.
 * False if memory ran out. */
bool knots_find(struct wait_graph *graph, const struct run *run,
                void (*take)(void *context, struct knot knot), void *context);

#endif
