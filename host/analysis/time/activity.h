/* Each node's time, as stretches of work, transfer, waiting for a peer or a bus, and sleep. They
 * come from the two basic logs, and from the event log where the link log does not tell. */
#ifndef HOST_ANALYSIS_TIME_ACTIVITY_H
#define HOST_ANALYSIS_TIME_ACTIVITY_H

#include "host/trace/lanes.h"
#include "host/trace/messages.h"

enum time_kind {
    TIME_WORK,
    TIME_TRANSFER,  /* both ends are ready, and bytes cross */
    TIME_WAIT,      /* for `peer` to get ready; on a bus, that may be NET_NONE for unknown */
    TIME_BUS_WAIT,  /* both ends are ready, and another sender has the line */
    TIME_SLEEP,     /* idle, and no other node is the reason */
    TIME_ENDED,     /* it has finished or halted */
    TIME_NO_DETAIL, /* there is no record, or only totals */
    TIME_KIND_COUNT
};

/* It begins where the one before it ends. */
struct stretch {
    int64_t end;
    uint32_t peer;
    enum time_kind kind;
};

static inline bool stretch_has_awaited_peer(const struct stretch *stretch)
{
    return stretch->kind == TIME_WAIT && stretch->peer != NET_NONE;
}

/* Nothing tells what it was for, or who was awaited. */
static inline bool stretch_is_unexplained(const struct stretch *stretch)
{
    return stretch->kind == TIME_NO_DETAIL ||
           (stretch->kind == TIME_WAIT && stretch->peer == NET_NONE);
}

/* Each node's stretches cover the window. */
struct activity {
    int64_t from, to;
    size_t node_count;
    ARRAY(struct stretch) stretches;
    size_t *first; /* each node's first stretch, and then the count */
};

/* For the window of the lanes. False if memory runs out; free it either way. */
bool activity_read(struct activity *activity, const struct lanes *lanes,
                   const struct messages *messages);
void activity_free(struct activity *activity);

/* The index of the node's stretch that holds `time`, which must lie in the window. */
size_t activity_find(const struct activity *activity, uint32_t node, int64_t time);
int64_t activity_start(const struct activity *activity, uint32_t node, size_t stretch);

/* Adds the node's time of each kind to `totals`. */
void activity_sum(const struct activity *activity, uint32_t node, int64_t totals[TIME_KIND_COUNT]);

#endif
