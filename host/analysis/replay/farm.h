/* A replay leaves each job with the worker that did it. These make up for that in a farm, which
 * would hand its jobs to whoever is free. */
#ifndef HOST_ANALYSIS_REPLAY_FARM_H
#define HOST_ANALYSIS_REPLAY_FARM_H

#include "host/analysis/replay/speeds.h"

/* Shares what any of a farm's workers gains among them all. `is_flipped` takes the likely farms for
 * none, and the other way round. The result has the phases of `speeds`; free only its tasks,
 * whatever happens. False if memory runs out. */
bool farm_share_speeds(struct speeds *shared, const struct speeds *speeds,
                       const struct event_graph *graph, bool is_flipped);

/* How much sooner the graph's farm would end than it does at those times. Its workers would all run
 * out together, unless the farmer could not keep up. */
int64_t farm_find_imbalance(const struct event_graph *graph, const int64_t *times);

#endif
