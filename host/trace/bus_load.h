/* How much a bus was used in a window, and by whom. It needs only the totals. */
#ifndef HOST_TRACE_BUS_LOAD_H
#define HOST_TRACE_BUS_LOAD_H

#include "host/trace/trace.h"

struct bus_user {
    struct net_end end;
    int64_t holding, waiting; /* the line, and for it; both RUN_UNKNOWN if it has no record */
    double share;             /* of its known time, for which it held the line; or NaN */
};

struct bus_load {
    double load; /* the share of the time that the line was held; NaN if a record is lacking */
    double least_load; /* by the records that there are */
    double waiting;    /* nanoseconds, of all senders */
};

/* The window must lie within the run. */
struct bus_user bus_measure_user(const struct trace *trace, struct net_end end, int64_t from,
                                 int64_t to);
struct bus_load bus_measure_load(const struct trace *trace, const struct net_bus *bus, int64_t from,
                                 int64_t to);

/* Fills `users` with those that held the line longest, the heaviest first, and gives their number.
 */
size_t bus_find_heaviest(const struct trace *trace, const struct net_bus *bus, int64_t from,
                         int64_t to, struct bus_user *users, size_t most);

#endif
