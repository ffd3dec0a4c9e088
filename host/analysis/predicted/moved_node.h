/* One node's part of a predicted run, while its detail is moved to the times of a replay. */
#ifndef HOST_ANALYSIS_PREDICTED_MOVED_NODE_H
#define HOST_ANALYSIS_PREDICTED_MOVED_NODE_H

#include "host/analysis/predicted/time_map.h"
#include "host/trace/file/writer.h"

/* The times of a call in the predicted run. */
struct slot {
    int64_t start, end;

    /* For one that an ALT or a poll has found: */
    int64_t looks_from, offered_at, chosen_at;
    int64_t period; /* of the tries, or 0 */
};

struct moved_call {
    struct interval was;
    struct slot slot;
    uint32_t lane;
    uint32_t chain;    /* an index into the node's */
    int64_t chosen_at; /* in the real run, by an ALT or a poll; else RUN_UNKNOWN */
    int64_t manner;    /* of that choice */
};

/* It starts as zeros, but for the first two, and serves one node after another. */
struct moved_node {
    const struct replayed *replayed;
    struct trace_writer *writer;
    uint32_t id, chain_count;
    time_map chains[RUN_MOST_TASKS + 1]; /* its own, and then its tasks' if they have any */
    ARRAY(struct moved_call) calls;      /* by their real ends */
    bool failed;                         /* memory ran out; it sticks */
};

void moved_node_read(struct moved_node *node, uint32_t id);
void moved_node_free(struct moved_node *node);

/* The task's own, or else that of whichever was at work then. `task` may be SPAN_UNKNOWN. */
uint32_t moved_node_chain_at(const struct moved_node *node, uint32_t task, int64_t time);

/* What lasted to the end of the detail still does. */
struct interval moved_node_move(const struct moved_node *node, uint32_t chain, struct interval was);

/* The resource of a step in a chooser's session, or NULL. */
static inline const struct resource *session_resource(const struct event_graph *graph,
                                                      const struct step *step)
{
    const bool has_resource = step->kind == STEP_ACQUIRE || step->kind == STEP_RELEASE;
    return has_resource && graph->resources.items[step->argument].offers
               ? &graph->resources.items[step->argument]
               : NULL;
}

static inline bool step_takes_bus(const struct event_graph *graph, const struct step *step)
{
    return step->kind == STEP_ACQUIRE && step->argument < graph->run->buses.count;
}

#endif
