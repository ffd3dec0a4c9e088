/* Tasks that are not stuck for certain, since others still run, and whether the evidence says that
 * they are. */
#ifndef HOST_ANALYSIS_HANGS_STALLS_H
#define HOST_ANALYSIS_HANGS_STALLS_H

#include "base/buffer.h"
#include "host/analysis/hangs/wait_graph.h"

/* Finds the tasks whose waits are neglected: those that used to end them go on, but no longer do.
 * Their edges then count for nothing. Call it before the running tasks are released. */
void stalls_find_neglected(struct wait_graph *graph);

/* Of tasks that nobody is likely to wake: the one with the strongest evidence, or NET_NONE if it is
 * not enough. */
uint32_t stalls_find_witness(const struct wait_graph *graph, const uint32_t *vertices,
                             size_t count);

/* Appends that evidence: how long it has waited, and what the tasks that still run have done. */
void stalls_word_evidence(struct buffer *text, const struct wait_graph *graph,
                          const uint32_t *vertices, size_t count, uint32_t witness);

#endif
