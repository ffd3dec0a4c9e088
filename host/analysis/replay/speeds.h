/* The changes to be tried, as the factors by which they multiply lengths of time. */
#ifndef HOST_ANALYSIS_REPLAY_SPEEDS_H
#define HOST_ANALYSIS_REPLAY_SPEEDS_H

#include "host/analysis/replay/function_speeds.h"

struct phase_speed {
    bool *nodes, *names; /* by node, and by the number of a text */
    double factor;
    float *shares; /* by node: of its work that the event log covers */
};

struct speeds {
    double *tasks; /* by the graph's tasks */
    ARRAY(struct phase_speed) phases;
    struct function_speeds functions;
    double bytes, latency; /* on every link */
};

/* With no change. False if memory runs out; call speeds_free() either way. */
bool speeds_open(struct speeds *speeds, const struct event_graph *graph);
void speeds_free(struct speeds *speeds);

void speeds_scale_node(struct speeds *speeds, const struct event_graph *graph, uint32_t node,
                       double factor);

/* Finds its `shares`, once the rest is set. False if memory runs out. */
bool speeds_weigh_phase(struct phase_speed *phase, const struct event_graph *graph);

static inline bool is_phase_known(const struct event_graph *graph, const struct step *step)
{
    const struct run_node *node = &graph->run->nodes.items[graph_node_of(graph, step)];
    return step->argument || (node->events_from < step->end && step->end <= node->events_to);
}

/* Work whose events are lost is taken to be divided among phases as the rest is. */
static inline double speeds_of_task_and_phase(const struct speeds *speeds,
                                              const struct event_graph *graph,
                                              const struct step *step)
{
    double factor = speeds->tasks[step->task];
    for (size_t i = 0; i < speeds->phases.count; i++) {
        const struct phase_speed *phase = &speeds->phases.items[i];
        const uint32_t node = graph_node_of(graph, step);
        if (!is_phase_known(graph, step))
            factor *= 1 - phase->shares[node] * (1 - phase->factor);
        else if (phase->names[step->argument] && phase->nodes[node])
            factor *= phase->factor;
    }
    return factor;
}

/* For a STEP_WORK. */
static inline double speeds_factor(const struct speeds *speeds, const struct event_graph *graph,
                                   const struct step *step)
{
    const struct function_speeds *functions = &speeds->functions;
    const double factor = speeds_of_task_and_phase(speeds, graph, step);
    return functions->bins ? factor * functions->bins[bins_of_step(&functions->attribution->bins,
                                                                   (size_t)(step - graph->steps))]
                           : factor;
}

/* Of all of each node's work in the graph, as it is and as it would be. */
struct node_work {
    double before, after;
};

/* By node. A node with none gets 1 ns. The caller frees it; NULL if memory runs out. */
struct node_work *speeds_weigh(const struct speeds *speeds, const struct event_graph *graph);

#endif
