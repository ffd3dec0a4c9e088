/* A node's highest load over its short period, where a mean over the overview would hide it. */
#ifndef HOST_ANALYSIS_TIME_PEAK_H
#define HOST_ANALYSIS_TIME_PEAK_H

#include "host/trace/trace.h"

struct peak {
    double load; /* some period in the window had this; NaN if nothing is known of any */
    double most; /* none with a record had more; above `load` if the overview leaves it open */
    int64_t period;
    int64_t from, to; /* that period ended between these times, which are equal if it has detail */
};

/* False if the window has no overview on that node, or the node kept no peaks. */
bool peak_find(struct peak *peak, const struct trace *trace, uint32_t node, int64_t from,
               int64_t to);

#endif
