/* What a node's tracks show around one time. They are read apart from the pass that makes the
 * graph, so this can look a little ahead of it. */
#ifndef HOST_ANALYSIS_GRAPH_SIGHTINGS_H
#define HOST_ANALYSIS_GRAPH_SIGHTINGS_H

#include "host/analysis/graph/builder.h"

/* Each time is the nearest of its kind, or NEVER. */
struct sighting {
    bool is_blind;             /* some of it has no detail */
    bool is_busy;              /* at the time itself */
    bool was_at_work;          /* as the stretch began, so nothing in the stretch set that off */
    int64_t stopped;           /* it went idle */
    int64_t stirred;           /* it began to work, a lane changed, or a timer was due */
    int64_t due;               /* a timer was */
    uint64_t on, was_on, fell; /* a bit for each lane; the second as the stretch began */
};

/* Whether a link span with that value leaves a hole. A sampled node's last record of its links may
 * be long before the end, and while it works, samples would tell little of them anyway. */
static inline bool sighting_lacks_lanes(const struct run_node *node, uint32_t value, bool is_busy)
{
    return value >= SPAN_OVERVIEW &&
           (value != SPAN_UNKNOWN || !is_busy || node->sample_period <= 0);
}

/* Of the stretch `around`, which holds the time unless it ends early. */
struct sighting sighting_take(const struct trace *trace, uint32_t node, int64_t time,
                              struct interval around);

/* The use of the lane that ended nearest to the time gives when; else NEVER. */
int64_t sighting_find_fall(const struct trace *trace, uint32_t node, uint32_t lane, int64_t time,
                           struct interval around);

/* When a node that is idle just before `from` next stirs, or NEVER if its detail shows none. */
int64_t sighting_find_wake(const struct trace *trace, uint32_t node, int64_t from);

#endif
