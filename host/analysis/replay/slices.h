/* What a change would gain in the time that has no detail, judged by the nodes' totals. */
#ifndef HOST_ANALYSIS_REPLAY_SLICES_H
#define HOST_ANALYSIS_REPLAY_SLICES_H

#include "host/analysis/replay/gain.h"
#include "host/analysis/replay/speeds.h"
#include "host/analysis/time/time_use.h"

/* `detail_gain` is that of the replay at those speeds. */
struct gain slice_gain(const struct time_use *use, const struct speeds *speeds, double detail_gain,
                       const struct node_work *works, const struct slice *slice);

/* Of the detail and all slices together. False if memory runs out. */
bool slices_add_gains(const struct time_use *use, const struct speeds *speeds, double detail_gain,
                      struct gain *gain);

#endif
