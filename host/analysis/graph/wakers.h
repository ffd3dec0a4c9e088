/* What ended an idle stretch of a node whose processes share one chain. Some of them may listen on
 * links all the time, so an open lane alone shows nothing. */
#ifndef HOST_ANALYSIS_GRAPH_WAKERS_H
#define HOST_ANALYSIS_GRAPH_WAKERS_H

#include "host/analysis/graph/sightings.h"

struct waker {
    enum { WAKER_UNKNOWN, WAKER_TIMER, WAKER_HOST, WAKER_LANE } kind;
    uint32_t lane;
};

/* For a node that has been idle since its chain's end, and wakes at that time. `open` has a bit for
 * each lane on which it was waiting, and `fell` for those of them that ended then. */
struct waker waker_find(const struct builder *builder, const struct node *node, int64_t time,
                        uint64_t open, uint64_t fell);

/* For a node that is idle as the window ends: what wakes it later, or else what it is left to wait
 * for. */
struct waker waker_find_last(const struct builder *builder, const struct node *node);

/* Where the other's tracks may show what the node sees at that time. */
struct interval waker_reach(const struct builder *builder, const struct node *node,
                            const struct node *other, int64_t time);

#endif
