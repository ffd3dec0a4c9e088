/* Who sent to whom over the buses, and when. A bus track names no receiver, so that comes from the
 * event log, or else from the other members' link tracks. */
#ifndef HOST_TRACE_BUS_TRANSFERS_H
#define HOST_TRACE_BUS_TRANSFERS_H

#include "host/trace/bus_match.h"
#include "host/trace/messages.h"

struct bus_transfers {
    bus_transfer_list sent, received; /* the same; by that end, then bus, then time */
    int64_t *detail_from; /* by bus; before it, a member's transfers survive only as totals */
};

/* For the window of the lanes. False if memory runs out; call bus_transfers_free() either way. */
bool bus_transfers_find(struct bus_transfers *transfers, const struct lanes *lanes,
                        const struct messages *messages);
void bus_transfers_free(struct bus_transfers *transfers);

/* The node's first send or receive on that bus that ends after `time`, or NULL. */
const struct bus_transfer *bus_transfer_after(const struct bus_transfers *transfers, uint32_t node,
                                              bool is_receive, uint32_t bus, int64_t time);

/* The transfers of all buses, cut to a window, in order of their middles. All zero, it has none. */
struct bus_cursor {
    bool failed; /* memory ran out */

    /* Private: */
    const struct trace *trace;
    ARRAY(int64_t) marks;      /* the window's ends, and times between that part its spans evenly */
    size_t next_mark;          /* at which the next slice starts */
    struct bus_clocks *clocks; /* by bus; NULL if there is only one slice */
    bus_transfer_list found;   /* in the present slice */
    size_t next;
};

void bus_cursor_open(struct bus_cursor *cursor, const struct trace *trace, int64_t from,
                     int64_t to);
bool bus_cursor_next(struct bus_cursor *cursor, struct bus_transfer *transfer);
void bus_cursor_close(struct bus_cursor *cursor);

#endif
