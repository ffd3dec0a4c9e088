/* What a change would gain in the time that has no detail, judged by the nodes' totals. */
#ifndef HOST_ANALYSIS_REPLAY_SLICES_H
#define HOST_ANALYSIS_REPLAY_SLICES_H

#include "host/analysis/replay/gain.h"
#include "host/analysis/replay/speeds.h"
#include "host/analysis/time/time_use.h"

/* Of the detail and all slices together. `times` and `detail_gain` are those of the replay at those
 * speeds. `parts` is NULL, or gets the likely gain of each slice. False if memory runs out. */
bool slices_add_gains(const struct time_use *use, const struct speeds *speeds, const int64_t *times,
                      double detail_gain, struct gain *gain, double *parts);

#endif
