/* Whether a task sleeps for a length of time, or until a set time. The logs say only when it slept,
 * so that is judged from which of the two stays the same. */
#ifndef HOST_ANALYSIS_GRAPH_TIMERS_H
#define HOST_ANALYSIS_GRAPH_TIMERS_H

#include "host/analysis/graph/graph.h"

#define TIMER_MEMORY 4 /* sleeps, since a loop may have several */

struct timer_record {
    int64_t count;
    struct interval latest[TIMER_MEMORY]; /* the last first */
    int64_t same_lengths, same_periods;   /* each where the other was not the same */
    int64_t both_same;
    int64_t longest;   /* of late */
    int64_t sum_count; /* of those that were the longest in their loop */
    double length_sum, period_sum;
};

/* `tick` is the resolution of the task's clock. Gives SLEEP_PLAIN if it is plainly a delay. */
enum sleep_kind timer_add_sleep(struct timer_record *record, struct interval sleep, int64_t tick);

void timer_judge(const struct timer_record *record, int64_t tick, struct graph_task *task);

#endif
