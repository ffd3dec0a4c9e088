/* The chain of work that set the run's length. */
#ifndef HOST_ANALYSIS_TIME_CRITICAL_PATH_H
#define HOST_ANALYSIS_TIME_CRITICAL_PATH_H

#include "host/analysis/graph/graph.h"

#define PATH_REFUSED                                                                               \
    "the critical path would have to pass through nodes whose clocks are not aligned"

struct path_node {
    int64_t time, work, visits;
};

struct path_phase {
    uint32_t node, name;
    int64_t work;
};

struct path_stretch {
    uint32_t node;
    struct interval time;
};

/* It runs back from the last act, crossing to the cause at each wait, as far as there is detail. */
struct critical_path {
    int64_t from, to;
    int64_t last_act, quiet;         /* no node is active for `quiet` ns after `last_act` */
    int64_t totals[TIME_KIND_COUNT]; /* they add up to its length; with no detail is unknown */
    int64_t unaligned; /* the part of the unknown in which it waited for such a node */
    int64_t untold;    /* of the unknown time, in waits whose end the samples do not explain */
    int64_t blurred;   /* a sampling period for each time that it left a sampled node's work */
    bool is_refused;   /* it is empty, since it would have to pass through an unaligned node */
    int64_t timeouts;  /* the part of its sleep in which a task waited in vain */
    int64_t paced; /* its start, up to the last wake at a set time; no work before that matters */
    struct path_node *nodes;
    int64_t *task_work; /* by the graph's tasks */
    ARRAY(struct path_phase) phases;
    ARRAY(struct path_stretch)
    stretches; /* of work after `paced`, the latest first; only with a profile */
};

/* `times` has when each step ends in a replay, or is NULL for the run itself. False if memory runs
 * out. Call critical_path_free() either way. */
bool critical_path_find(struct critical_path *path, const struct event_graph *graph,
                        const struct spool *times);
void critical_path_free(struct critical_path *path);

#endif
