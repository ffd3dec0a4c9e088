/* How much was sent in a window of time. */
#ifndef HOST_TRACE_TRAFFIC_H
#define HOST_TRACE_TRAFFIC_H

#include "host/trace/trace.h"

/* The sends that all nodes completed. A figure is RUN_UNKNOWN if any node's share of it is.
 * The window must lie within the run. */
struct run_traffic traffic_measure(const struct trace *trace, int64_t from, int64_t to);

/* The same for one link of one node. */
struct run_traffic traffic_on_link(const struct trace *trace, struct net_end end, int64_t from,
                                   int64_t to);

/* All that the nodes sent in the whole run is known to have been received. */
bool traffic_is_balanced(const struct run *run);

/* Unknown if either is. */
void traffic_add(struct run_traffic *sum, struct run_traffic more);

#endif
