/* A farm that the detail is too short to show, but the totals do. */
#ifndef HOST_ANALYSIS_REPLAY_WORKERS_H
#define HOST_ANALYSIS_REPLAY_WORKERS_H

#include "host/analysis/replay/speeds.h"
#include "host/analysis/time/time_use.h"

/* If there is one, jobs go to whoever is free, so this makes all its workers' work change alike.
 * True if that differs from what `works` had. The overview must be needed. */
bool workers_share(struct node_work *works, const struct time_use *use);

#endif
