/* What the totals of a slice alone say of a change. */
#ifndef HOST_ANALYSIS_REPLAY_DEMAND_H
#define HOST_ANALYSIS_REPLAY_DEMAND_H

#include "host/analysis/replay/gain.h"
#include "host/analysis/replay/speeds.h"
#include "host/analysis/time/time_use.h"

struct demand {
    struct gain bounds;   /* its `likely` means nothing */
    struct gain estimate; /* which may lie beyond those */
    double in_turns;      /* the gain if no two nodes work at once */
    double busiest;       /* the time that the busiest node or line needs as it is */
    double strongest;     /* the greatest part by which anything changes */
};

/* The slice must have its loads. */
struct demand demand_find(const struct time_use *use, const struct speeds *speeds,
                          const struct node_work *works, const struct slice *slice);

#endif
