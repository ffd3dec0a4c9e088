/* Transfers on a bus: each end waits for the other, then both for the line, and the bytes cross. */
#ifndef HOST_ANALYSIS_GRAPH_BUS_H
#define HOST_ANALYSIS_GRAPH_BUS_H

#include "host/analysis/graph/builder.h"
#include "host/trace/bus_cursor.h"

/* Tells the calls at both ends, in the middle of the transfer. */
void bus_join_calls(struct builder *builder, const struct bus_transfer *transfer);

void bus_end_call(struct builder *builder, struct lane *lane);

/* For a call that is still open as the window ends. */
void bus_leave_call(struct builder *builder, struct lane *lane);

#endif
