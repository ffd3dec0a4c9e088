/* The changes to be tried, as the factors by which they multiply lengths of time. */
#ifndef HOST_ANALYSIS_REPLAY_SPEEDS_H
#define HOST_ANALYSIS_REPLAY_SPEEDS_H

#include "host/analysis/graph/graph.h"

struct phase_speed {
    bool *nodes, *names; /* by node, and by the number of a text */
    double factor;
};

struct speeds {
    double *tasks; /* by the graph's tasks */
    ARRAY(struct phase_speed) phases;
    double bytes, latency; /* on every link */
};

/* With no change. False if memory runs out; call speeds_free() either way. */
bool speeds_open(struct speeds *speeds, const struct event_graph *graph);
void speeds_free(struct speeds *speeds);

void speeds_scale_node(struct speeds *speeds, const struct event_graph *graph, uint32_t node,
                       double factor);

/* For a STEP_WORK. */
static inline double speeds_factor(const struct speeds *speeds, const struct event_graph *graph,
                                   const struct step *step)
{
    double factor = speeds->tasks[step->task];
    for (size_t i = 0; step->argument && i < speeds->phases.count; i++) {
        const struct phase_speed *phase = &speeds->phases.items[i];
        if (phase->names[step->argument] && phase->nodes[graph_node_of(graph, step)])
            factor *= phase->factor;
    }
    return factor;
}

/* Of all of each node's work in the graph, as it is and as it would be. */
struct node_work {
    double before, after;
};

/* By node. A node with none gets 1 ns. The caller frees it; NULL if memory runs out. */
struct node_work *speeds_weigh(const struct speeds *speeds, const struct event_graph *graph);

#endif
