/* The time spent in each named state of the processors, and in each phase of the programs. */
#ifndef HOST_ANALYSIS_TIME_STATES_H
#define HOST_ANALYSIS_TIME_STATES_H

#include "host/trace/trace.h"

/* Times are nanoseconds in the window, summed over the nodes. */
struct named_time {
    const char *name;
    bool is_phase;
    int64_t count;
    double time, running;
};

typedef ARRAY(struct named_time) named_times;

/* Those that occur in the window: the states, then the phases. Free `items` whatever the result. */
bool states_measure(named_times *times, const struct trace *trace, int64_t from, int64_t to,
                    struct error *error);

/* The window is the whole run, for which the nodes kept totals. */
bool states_are_exact(const struct run *run, int64_t from, int64_t to);

/* Some of the window has lost its states, and no totals stand in for them. */
bool states_are_partial(const struct trace *trace, int64_t from, int64_t to);

#endif
