/* The efficiency of ranks, which work while any of their threads does. A rank is a group of nodes,
 * or a node that is in none. */
#ifndef HOST_ANALYSIS_TIME_RANKS_H
#define HOST_ANALYSIS_TIME_RANKS_H

#include "host/analysis/time/efficiency.h"

struct rank_use {
    const char *name;
    struct usage usage;
    bool is_estimated; /* in part, since only the overview of some thread survives there */
    uint32_t thread_count, listener_count;
    double thread_efficiency; /* the mean of those that do not only listen */
};

struct rank_uses {
    ARRAY(struct rank_use) list; /* in order of their first nodes; empty if the run has no groups */
    struct efficiency efficiency;
    bool is_estimated;
};

/* `usages` are those of the nodes, in that window. False if memory runs out. Free the list's items
 * whatever the result. */
bool ranks_measure(struct rank_uses *uses, const struct trace *trace, int64_t from, int64_t to,
                   const struct usage *usages);

#endif
