/* Samples miss a farm's short messages, so each worker seems to have one long job. Its workers are
 * sampled nodes that are wired only to the farmer, and are about equally busy. Nodes with fixed
 * shares look the same. */
#ifndef HOST_ANALYSIS_REPLAY_UNSEEN_FARM_H
#define HOST_ANALYSIS_REPLAY_UNSEEN_FARM_H

#include "host/analysis/replay/speeds.h"

bool unseen_farm_exists(const struct event_graph *graph);

/* The most that the change could gain if the best worker took over the jobs; -INFINITY if it is to
 * no such worker. False if memory runs out. */
bool unseen_farm_predict(const struct event_graph *graph, const struct speeds *speeds,
                         double *most);

#endif
