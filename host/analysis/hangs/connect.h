/* Gives the wait graph its edges. First each wait leads to all that could possibly end it, which
 * shows who is stuck for certain. Then it leads only to those that are likely to. */
#ifndef HOST_ANALYSIS_HANGS_CONNECT_H
#define HOST_ANALYSIS_HANGS_CONNECT_H

#include "host/analysis/hangs/wait_graph.h"

/* Leaves released those that a timer, the host or a transfer will wake, and boards that were frozen
 * in a transient wait, but none that is running. Marks each node of which some task may go on, and
 * says whether one certainly would. False if memory ran out. */
bool connect_waits(struct wait_graph *graph, const struct trace *trace, bool *may_go_on,
                   bool *is_active);

/* It waits for nothing, and has not stopped. */
bool vertex_is_running(const struct wait_graph *graph, uint32_t vertex);

/* Nothing shows whether it could have gone on. */
bool vertex_is_unknown(const struct wait_graph *graph, uint32_t vertex);

#endif
