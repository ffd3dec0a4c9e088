/* The resources in a replay: what each holds, and who waits for it. Steps come in order of time. */
#ifndef HOST_ANALYSIS_REPLAY_STOCKS_H
#define HOST_ANALYSIS_REPLAY_STOCKS_H

#include "host/analysis/graph/graph.h"

struct stock;

struct stocks {
    const struct event_graph *graph;
    struct stock *items; /* by resource */
    uint64_t turn;
    bool failed; /* memory ran out */
};

/* Call stocks_free() even if it has failed. */
struct stocks stocks_open(const struct event_graph *graph);
void stocks_free(struct stocks *stocks);

/* For a STEP_ACQUIRE or a STEP_RELEASE. Gives the STEP_ACQUIRE that this lets go on, or 0. */
uint32_t stocks_use(struct stocks *stocks, uint32_t index);

/* Takes away a step that still waits for that resource, or gives 0. */
uint32_t stocks_give_up(struct stocks *stocks, uint32_t resource);

#endif
