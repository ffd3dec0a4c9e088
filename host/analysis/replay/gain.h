/* By how much a change would shorten a run, and how sure that is. */
#ifndef HOST_ANALYSIS_REPLAY_GAIN_H
#define HOST_ANALYSIS_REPLAY_GAIN_H

#include "host/analysis/graph/graph.h"

/* Why the truth may differ, each by more than a little. */
enum doubt {
    DOUBT_ORDER,
    DOUBT_FARM,
    DOUBT_TIMERS,
    DOUBT_TIMEOUTS,
    DOUBT_LAST_ROUND,
    DOUBT_PEERS,
    DOUBT_PHASES,
    DOUBT_SAMPLES,
    DOUBT_UNRECORDED,
    DOUBT_WAKES,
    DOUBT_UNALIGNED,
    DOUBT_OVERVIEW,
    DOUBT_COUNT,
};

/* In nanoseconds. A loss is below 0. */
struct gain {
    double likely, least, most;
    unsigned doubts; /* a bit for each */
};

static inline int64_t gain_new_length(double gain, int64_t length)
{
    return MAX(time_after(length, llround(fmin(-gain, 0x1p62))), 0);
}

static inline struct gain gain_about(double gain, double error)
{
    return (struct gain){gain, gain - fabs(error), gain + fabs(error), 0};
}

#endif
