/* The chain of work that set the run's length. */
#ifndef HOST_ANALYSIS_TIME_CRITICAL_PATH_H
#define HOST_ANALYSIS_TIME_CRITICAL_PATH_H

#include "host/analysis/time/activity.h"

struct path_segment {
    uint32_t node;
    int64_t start, end;
};

/* It runs back from the window's end, crossing to the peer at each wait, as far as there is
 * detail. Where the detail has holes, it is the longest piece between them. */
struct critical_path {
    int64_t from, to;
    int64_t last_act, quiet;             /* no node is active for `quiet` ns after `last_act` */
    ARRAY(struct path_segment) segments; /* latest first */
    int64_t totals[TIME_KIND_COUNT];
    int64_t *work; /* by node */
};

/* False if memory runs out. Call critical_path_free() either way. */
bool critical_path_find(struct critical_path *path, const struct activity *activity);
void critical_path_free(struct critical_path *path);

#endif
