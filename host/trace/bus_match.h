/* Matches the holds of each bus's line to their receivers, within the window of some lanes. */
#ifndef HOST_TRACE_BUS_MATCH_H
#define HOST_TRACE_BUS_MATCH_H

#include "host/trace/lanes.h"

/* Its times are the sender's. */
struct bus_transfer {
    uint32_t bus, sender;
    uint32_t receiver;  /* NET_NONE if it cannot be told */
    int64_t ready;      /* from then, it waited only for the line */
    int64_t start, end; /* it held the line */
};

typedef ARRAY(struct bus_transfer) bus_transfer_list;

static inline int64_t bus_transfer_middle(const struct bus_transfer *transfer)
{
    return transfer->start + (transfer->end - transfer->start) / 2;
}

/* How the ends of receives lay to the ends of holds. */
struct agreement {
    size_t total, close, stray;
    double worst;
};

/* What shows how well the clocks on one bus agree. It starts as zeros. */
struct bus_clocks {
    struct agreement all, known; /* the second is for where every member's holds are known */
    bool is_ever_known;
};

/* Adds the receives that end after the start of `part` and by its end. `clocks` is by bus. Both are
 * false if memory runs out. */
bool bus_match_survey(struct bus_clocks *clocks, const struct lanes *lanes, struct interval part);

/* Appends the transfers. With NULL for `clocks`, it surveys the window itself. */
bool bus_match(bus_transfer_list *transfers, const struct lanes *lanes,
               const struct bus_clocks *clocks);

#endif
