/* A node's events in order of time, as starts and ends, though they are stored as written. */
#ifndef HOST_TRACE_EVENT_EDGES_H
#define HOST_TRACE_EVENT_EDGES_H

#include "host/trace/time_queue.h"
#include "host/trace/trace.h"

struct event_edge {
    int64_t time;
    bool is_end;
    const struct event *event; /* valid until the next call */
};

/* All zero, it has no edges. */
struct event_edges {
    bool failed; /* memory ran out */

    /* Private: */
    const struct trace *trace;
    int64_t from, to;
    uint32_t kinds;
    time_queue unread; /* chunks, and parts of those that time has reached */
    time_queue edges;  /* the next of each event that is loaded */
    ARRAY(union event_place) places;
    size_t spare; /* 1 + the first place that is free; or 0 */
    struct event given;
};

/* For the events that touch from..to, whose times are not cut to that. `kinds` has a bit for each
 * enum event_kind. */
void event_edges_open(struct event_edges *edges, const struct trace *trace, uint32_t node,
                      int64_t from, int64_t to, uint32_t kinds);

/* False at the end, or if it has failed. At one time come the ends of events that began earlier,
 * then starts, then the ends of events of no length; each of those in the order written. */
bool event_edges_next(struct event_edges *edges, struct event_edge *edge);

void event_edges_close(struct event_edges *edges);

#endif
