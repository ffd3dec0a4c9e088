/* When a replayed run ends: with the last act, or when the tasks that follow it have stopped. */
#ifndef HOST_ANALYSIS_REPLAY_RUN_END_H
#define HOST_ANALYSIS_REPLAY_RUN_END_H

#include "host/analysis/graph/graph.h"

/* `times` is by step. A task that stops on a flag may only just see it, or only just miss it, so
 * the end may be anywhere in `possible`. */
int64_t run_end_find(const struct event_graph *graph, const int64_t *times,
                     struct interval *possible);

#endif
