/* How the time of each of a profile's entries lies in a window, and on its critical path. The
 * entries' totals cover the whole run, and the logs give the work in each bin. The few samples that
 * have times show which entries go with which bins. */
#ifndef HOST_ANALYSIS_TIME_ATTRIBUTION_H
#define HOST_ANALYSIS_TIME_ATTRIBUTION_H

#include "host/analysis/time/bins.h"

struct attribution {
    int64_t *self, *critical; /* by entry; NULL if the run has no profile */
    int64_t from_totals;      /* the part of all critical time that lies where there is no detail */
    int64_t unexplained;      /* the window's time in which nothing shows what held the run up */
    struct bins bins;
    bin_shares shares; /* the bin of the detail's period has those of all the detail */
};

/* It fails only for lack of memory or of temporary space. Call attribution_free() either way. */
bool attribution_make(struct attribution *attribution, const struct event_graph *graph,
                      const struct critical_path *path, const struct overview *overview,
                      struct error *error);
void attribution_free(struct attribution *attribution);

#endif
