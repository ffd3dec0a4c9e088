/* Transfers on a bus: each end waits for the other, then both for the line, and the bytes cross. */
#ifndef HOST_ANALYSIS_GRAPH_BUS_H
#define HOST_ANALYSIS_GRAPH_BUS_H

#include "host/analysis/graph/builder.h"

/* Tells the calls at both ends of one of the builder's transfers, in its middle at the latest. */
void bus_join_calls(struct builder *builder, size_t index);

void bus_end_call(struct builder *builder, struct lane *lane);

/* For a call that is still open as the window ends. */
void bus_leave_call(struct builder *builder, struct lane *lane);

/* Once the graph's detail is known. */
void bus_sum_unmatched(struct builder *builder);

#endif
