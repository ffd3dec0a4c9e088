/* The order in which the verdict gives its findings. */
#ifndef HOST_ANALYSIS_HANGS_ORDER_H
#define HOST_ANALYSIS_HANGS_ORDER_H

#include "host/analysis/findings/findings.h"
#include "host/analysis/hangs/wait_graph.h"

/* Puts causes in order of time, each with those behind it, and the rest after them. False if memory
 * runs out. */
bool order_findings(struct findings *findings, const struct wait_graph *graph);

/* For sorting anything by time, and else by its index. */
struct timed {
    int64_t time;
    size_t index;
};

int compare_times(const void *first, const void *second);

#endif
