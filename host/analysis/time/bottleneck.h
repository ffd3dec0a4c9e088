/* The node that holds a window up, and what speeding it up would gain. */
#ifndef HOST_ANALYSIS_TIME_BOTTLENECK_H
#define HOST_ANALYSIS_TIME_BOTTLENECK_H

#include "host/analysis/time/blame.h"
#include "host/analysis/time/critical_path.h"

#define BOTTLENECK_SPEEDUP 2

struct bottleneck {
    uint32_t node; /* with the most work on the path; NET_NONE if none has any, or it is in doubt */
    double share;  /* of the path */
    int64_t gain;  /* the time saved, at most, if it worked BOTTLENECK_SPEEDUP times as fast */
    int64_t utmost_gain; /* however fast it worked */
    uint32_t next_node;  /* the busiest of the rest, which limits both; or NET_NONE */
    bool is_limited;     /* by that node, before all its work is gone */
    bool is_clear;       /* tuning it alone is worth while */
    bool uses_totals;    /* the path leaves much of the window to the nodes' totals */
    bool is_in_doubt;    /* the evidence is too thin to name a node, or to say that there is none */
};

/* Also adds the waiting in the time that the path does not cover to `blame`, as far as the totals
 * show it. False if memory runs out. */
bool bottleneck_find(struct bottleneck *found, struct blame *blame,
                     const struct critical_path *path, const struct activity *activity,
                     const struct trace *trace);

#endif
