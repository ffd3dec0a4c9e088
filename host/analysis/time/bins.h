/* Sorts the nodes' work into bins, within each of which the functions are taken to be mixed alike.
 * The run is cut into periods, and each node has a bin for each. Work that has detail goes into
 * further bins, for bursts that look the same, so that even those which are too short for any one
 * to be sampled have samples together. */
#ifndef HOST_ANALYSIS_TIME_BINS_H
#define HOST_ANALYSIS_TIME_BINS_H

#include "host/analysis/time/overview.h"

struct period {
    struct interval time;
    const struct slice
        *slice; /* NULL for the detail, and for what lies outside it and the slices */
    bool is_in_window;
};

struct burst_bin {
    uint32_t node, task; /* its index in the node, or NET_NONE for any */
    uint32_t next;       /* 1 + the node's next one, or 0 */
    uint32_t rank;       /* among the node's */
    struct interval span;
    double work, critical;
};

/* An entry's part of the work in a bin. */
struct bin_share {
    uint32_t bin, entry;
    float share;   /* of that work */
    float on_path; /* the part of it that is */
    double time;
};

typedef ARRAY(struct bin_share) bin_shares;

struct bins {
    ARRAY(struct period) periods; /* in order of time */
    uint32_t detail;              /* the index of that period, whose own bin has what is no burst */
    uint32_t first_burst;         /* the bins before it are those of the periods */
    ARRAY(struct burst_bin) bursts;
    uint32_t *last_bursts; /* by node: 1 + the index of its newest, or 0 */
    uint32_t *of_samples;  /* by the profile's samples; 0 unless it is in a burst */
    struct spool of_steps; /* the bin of each STEP_WORK */
};

static inline uint32_t bins_of_period(const struct bins *bins, uint32_t node, size_t period)
{
    return (uint32_t)(node * bins->periods.count + period);
}

static inline uint32_t bins_of_step(const struct bins *bins, size_t step)
{
    return ((const uint32_t *)bins->of_steps.data)[step];
}

size_t bins_find_period(const struct bins *bins, int64_t time);

/* The run must have a profile. Call bins_free() whatever the result. */
bool bins_fill(struct bins *bins, const struct event_graph *graph, const struct critical_path *path,
               const struct overview *overview, struct error *error);
void bins_free(struct bins *bins);

#endif
