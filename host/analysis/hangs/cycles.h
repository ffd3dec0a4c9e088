/* The strongly connected components of the wait graph (Tarjan), which are groups of stuck tasks
 * that all wait for each other, and a cycle in each. */
#ifndef HOST_ANALYSIS_HANGS_CYCLES_H
#define HOST_ANALYSIS_HANGS_CYCLES_H

#include "host/analysis/hangs/wait_graph.h"

struct component {
    const uint32_t *tasks; /* the cycle in its order, from its lowest task; then the rest */
    size_t count;
    size_t cycle_length; /* 0 for a lone task that does not wait for itself */
};

/* Releases each component and then calls `take`, which may release more. A component comes before
 * those that wait for it. Its cycle is a shortest one through its last task to stop. Takes linear
 * time. False if memory ran out. */
bool cycles_find(struct wait_graph *graph, void (*take)(void *context, struct component component),
                 void *context);

#endif
