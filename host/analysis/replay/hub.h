/* A hub is a pooled node with several neighbours that does far more work than any other. It may
 * choose among them, and the replay cannot choose again, since the logs do not show its ALTs. */
#ifndef HOST_ANALYSIS_REPLAY_HUB_H
#define HOST_ANALYSIS_REPLAY_HUB_H

#include "host/analysis/replay/speeds.h"

/* NET_NONE if there is none. */
uint32_t hub_find(const struct event_graph *graph);

/* The gain if the busiest node's work alone sets the pace. False if memory runs out. */
bool hub_predict(const struct event_graph *graph, const struct speeds *speeds, double *gain);

#endif
