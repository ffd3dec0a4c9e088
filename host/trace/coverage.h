/* Where the processors' record lacks detail, or is absent. */
#ifndef HOST_TRACE_COVERAGE_H
#define HOST_TRACE_COVERAGE_H

#include "host/trace/trace.h"

struct shortfall {
    size_t node_count;
    int64_t from, to; /* the range that holds all of it */
};

struct coverage {
    struct shortfall overview, unknown;
};

/* Nodes that finished with no state on record, such as another tool's rows of counters. */
size_t coverage_count_stateless(const struct trace *trace);

/* A monitored node of which less than half of `length` is known in the window; or NET_NONE.
 * Stateless nodes do not count. */
uint32_t coverage_find_unknown(const struct trace *trace, int64_t from, int64_t to, int64_t length);

/* When the last record begins, of the nodes that run processes: transputers are loaded one by one.
 * 0 if none begins late. */
int64_t coverage_end_of_loading(const struct trace *trace);

/* Reads every processor span in the window. Stateless nodes are no shortfall. */
struct coverage coverage_measure(const struct trace *trace, int64_t from, int64_t to);

enum event_coverage { EVENTS_NONE, EVENTS_PARTIAL, EVENTS_WHOLE };

/* How much of the window the nodes' event logs hold. */
enum event_coverage coverage_of_events(const struct run *run, int64_t from, int64_t to);

#endif
