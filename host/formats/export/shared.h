/* What the writers of other formats share: words for the model's numbers, and lanes. */
#ifndef HOST_FORMATS_EXPORT_SHARED_H
#define HOST_FORMATS_EXPORT_SHARED_H

#include "host/trace/trace.h"

struct span_name {
    char links[64];
};

/* "running", a state's name, "out 0, in 2" and so on. It may point into `room`. */
const char *export_span_name(const struct run *run, enum track track, uint32_t value,
                             struct span_name *room);

const char *export_kind_name(enum event_kind kind);

/* A node's name, "host", or empty. */
const char *export_peer_name(const struct run *run, uint32_t peer);

/* Whether anything is known of the node's links. */
bool export_has_links(const struct trace *trace, uint32_t node);

struct lane_event {
    struct event event;
    size_t order;
    uint32_t lane;
};

typedef ARRAY(struct lane_event) lane_events;

#define KIND_BIT(kind) (1U << (kind))

/* Fills `events` with a node's events of those kinds, by start, each in the first lane that is
 * free then. False if memory runs out. */
bool export_assign_lanes(lane_events *events, const struct trace *trace, uint32_t node,
                         unsigned kinds);

#endif
