/* Makes the event graph, in one pass over all the nodes' logs in order of time. */
#ifndef HOST_ANALYSIS_GRAPH_BUILD_H
#define HOST_ANALYSIS_GRAPH_BUILD_H

#include "host/analysis/graph/graph.h"

/* The window must lie within the run. Call event_graph_free() whatever the result. */
bool event_graph_build(struct event_graph *graph, const struct trace *trace, int64_t from,
                       int64_t to, struct error *error);
void event_graph_free(struct event_graph *graph);

#endif
