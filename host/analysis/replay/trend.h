/* The pace at which a replay gains on the run, to carry over to time that is like its detail. */
#ifndef HOST_ANALYSIS_REPLAY_TREND_H
#define HOST_ANALYSIS_REPLAY_TREND_H

#include "host/analysis/replay/gain.h"
#include "host/analysis/time/time_use.h"

/* The gain for each nanosecond. `times` and `detail_gain` are those of one replay. Its range is
 * infinite if the detail is too short to tell. */
struct gain trend_measure(const struct time_use *use, const int64_t *times, double detail_gain);

#endif
