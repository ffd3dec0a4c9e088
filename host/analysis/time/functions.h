/* A profile by function: of some nodes or tasks, with each function's time on the critical path. */
#ifndef HOST_ANALYSIS_TIME_FUNCTIONS_H
#define HOST_ANALYSIS_TIME_FUNCTIONS_H

#include "host/analysis/time/attribution.h"

/* For what found no room in a node's table, or was never sampled. */
#define FUNCTION_OTHER "other"

struct function_time {
    const char *name, *file; /* the file is empty if it is not known */
    uint32_t line;           /* of its definition, or 0 */
    uint32_t hottest_line;   /* with the most of its self time, or 0 */
    int64_t self;            /* in its own code */
    int64_t total;           /* with what it calls, as far as the callers are known */
    int64_t critical;        /* self time on the critical path */
    int64_t error;           /* of `self`: two standard deviations of the sampling */
    uint32_t node;           /* that has the most of its critical time, or else of its self time */
    bool is_other;
    bool is_address; /* no image names it */
};

struct functions {
    ARRAY(struct function_time) list; /* by critical time, then by self time, the greatest first */
    int64_t busy;                     /* the sum of their self times */
    int64_t critical;                 /* and of their critical times */
    int64_t spilled;                  /* the part of "other" that found no room */
    int64_t without_callers;          /* self time whose stacks have a gap */
};

/* Which entries count: those of so many nodes, as far as the lists allow. Each list may be NULL. */
struct function_filter {
    uint32_t first_node, node_count;
    const bool *nodes; /* by node */
    const bool *tasks; /* by the run's tasks, as in its lists */
};

/* In the attribution's window. The run may have no profile. False if memory runs out; call
 * functions_free() either way. */
bool functions_sum(struct functions *functions, const struct run *run,
                   const struct attribution *attribution, struct function_filter filter);
void functions_free(struct functions *functions);

/* The one with most self time, but for "other"; NULL if there is none. */
const struct function_time *functions_hottest(const struct functions *functions);

#endif
