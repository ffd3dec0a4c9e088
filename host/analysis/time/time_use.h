/* Where the time went in a window: its event graph, and all that follows from that at once. */
#ifndef HOST_ANALYSIS_TIME_TIME_USE_H
#define HOST_ANALYSIS_TIME_TIME_USE_H

#include "host/analysis/time/attribution.h"
#include "host/analysis/time/overview.h"

/* One direction of a wire, in parts of the time that is known; each is NaN if none is. */
struct link_use {
    struct net_end from, to;
    double sending, receiving; /* that end waited or transferred; the overview keeps these too */
    double transferring;       /* both ends did; of the time with detail */
};

struct time_use {
    struct event_graph graph;
    double totals[TIME_KIND_COUNT]; /* of all nodes; a million pass 2^63 ns within three hours */
    ARRAY(struct link_use) links;
    struct blame blame;
    struct critical_path path;
    struct overview overview;
    struct attribution attribution;
};

/* The window must lie within the run. Call time_use_free() whatever the result. */
bool time_use_measure(struct time_use *use, const struct trace *trace, int64_t from, int64_t to,
                      struct error *error);
void time_use_free(struct time_use *use);

#endif
