/* How long the nodes ran, and waited, at a stretch. */
#ifndef HOST_ANALYSIS_TIME_HISTOGRAM_H
#define HOST_ANALYSIS_TIME_HISTOGRAM_H

#include "host/trace/filter.h"
#include "host/trace/trace.h"

/* The bins begin at 1, 2, 5, 10, 20... ns. */
#define HISTOGRAM_BINS 57

struct histogram_bin {
    int64_t count;
    double time; /* ns */
};

struct histogram {
    struct histogram_bin running[HISTOGRAM_BINS], waiting[HISTOGRAM_BINS];
    size_t first, end; /* the bins outside these are empty */
};

/* Of the stretches that begin in the window, on the filter's nodes, where the log has detail.
 * Time after a node has finished or halted is not waiting. */
struct histogram histogram_count(const struct trace *trace, const struct filter *filter);

int64_t histogram_bin_start(size_t bin);

#endif
