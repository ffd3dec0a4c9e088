/* A process that keeps to a period reads the clock in each round, and sleeps if it is early. */
#ifndef HOST_ANALYSIS_GRAPH_PERIODS_H
#define HOST_ANALYSIS_GRAPH_PERIODS_H

#include "host/analysis/graph/graph.h"

/* If the task's readings and sleeps fit a period, each round gets the time for which it waits. */
void period_find(struct event_graph *graph, struct graph_task *task, int64_t jitter);

#endif
