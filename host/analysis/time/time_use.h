/* Where the time went in a window: all the analyses of waiting, worked out together. */
#ifndef HOST_ANALYSIS_TIME_TIME_USE_H
#define HOST_ANALYSIS_TIME_TIME_USE_H

#include "host/analysis/time/bottleneck.h"

/* One direction of a wire, in parts of the time that is known; each is NaN if none is. */
struct link_use {
    struct net_end from, to;
    double sending, receiving; /* that end waited or transferred; the overview keeps these too */
    double transferring;       /* both ends did; of the time with detail */
};

struct node_time {
    int64_t totals[TIME_KIND_COUNT];
};

struct time_use {
    struct node_time *nodes;
    struct {
        double totals[TIME_KIND_COUNT]; /* a million nodes pass 2^63 ns within three hours */
    } all;
    ARRAY(struct link_use) links;
    struct blame blame;
    struct critical_path path;
    struct bottleneck bottleneck;
};

/* For peers and for buses, in the time that has detail. */
static inline double time_use_waiting(const struct time_use *use)
{
    return use->all.totals[TIME_WAIT] + use->all.totals[TIME_BUS_WAIT];
}

/* The window must lie within the run. Call time_use_free() whatever the result. */
bool time_use_measure(struct time_use *use, const struct trace *trace, int64_t from, int64_t to,
                      struct error *error);
void time_use_free(struct time_use *use);

#endif
