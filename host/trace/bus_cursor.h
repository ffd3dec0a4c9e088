/* Who sent to whom over the buses, and when. A bus track names no receiver, so that comes from the
 * event log, or else from the other members' link tracks. */
#ifndef HOST_TRACE_BUS_CURSOR_H
#define HOST_TRACE_BUS_CURSOR_H

#include "host/trace/bus_match.h"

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
