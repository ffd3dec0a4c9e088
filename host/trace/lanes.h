/* When each link of each node was in use, as lists that can be searched. */
#ifndef HOST_TRACE_LANES_H
#define HOST_TRACE_LANES_H

#include "host/trace/trace.h"

struct interval {
    int64_t start, end;
};

typedef ARRAY(struct interval) interval_list;

struct node_lanes {
    interval_list on[TRACK_LANES];
    struct interval detail; /* the link track has every change in here */
    uint32_t still_on;      /* a bit for each lane on which it was blocked at the end of the run */
    bool has_overview;      /* so the lists lack some uses */
    struct net_end far[NET_BANK_LINKS];
};

/* One for each node, cut to the window, or NULL if memory runs out. */
struct node_lanes *lanes_read(const struct trace *trace, int64_t from, int64_t to);
void lanes_free(struct node_lanes *lanes, size_t node_count);

/* The lane on the other end of the wire that goes with this one; NULL if there is no node there. */
const interval_list *lanes_opposite(const struct node_lanes *lanes, uint32_t node, uint32_t lane);

/* The first interval that ends after `time`, or NULL. */
const struct interval *intervals_after(const interval_list *list, int64_t time);

/* The time that lies in both lists. */
int64_t intervals_overlap(const interval_list *a, const interval_list *b);

#endif
