/* What the detail shows of how the nodes spend their time, and their totals do not. */
#ifndef HOST_ANALYSIS_TIME_HABITS_H
#define HOST_ANALYSIS_TIME_HABITS_H

#include "host/analysis/time/critical_path.h"

struct node_habits {
    double load;       /* in the steady time; NaN if none of that is known */
    double firm_share; /* of its work; the rest, as a poll or a heartbeat, only passes the time */
    double transfer, sleep; /* parts of its life */
    double latency_share;   /* of its transfers */
    bool overlaps_links;    /* what it does while it waits on a link is another task's work */
    bool has_side_job;      /* a task that used no link and finished early; it held up no slice */
};

struct habits {
    struct interval steady; /* the detail, until the nodes begin to finish */
    double transfer, sleep; /* parts of the critical path */
    bool doubts_sleep;      /* that may be waiting which the logs do not show */
    struct node_habits *nodes;
};

/* False if memory runs out. Free `nodes` either way. */
bool habits_learn(struct habits *habits, const struct event_graph *graph,
                  const struct critical_path *path);

#endif
