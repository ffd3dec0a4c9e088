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
    int64_t both_same, repeats;           /* the second were as long as the one just before */
    int64_t longest;                      /* of late */
    int64_t sum_count;                    /* of those that were the longest in their loop */
    double length_sum, period_sum;

    /* A round runs from one wake at what may be a set time to the next. */
    int64_t woke, acts, lead;           /* of this one; the last is the time to its first act */
    int64_t last_length, last_acts;     /* of the one before */
    int64_t steady_length, steady_acts; /* of the latest two that were alike, or 0 */
};

/* `tick` is the resolution of the task's clock. Gives SLEEP_PLAIN if it is plainly a delay. */
enum sleep_kind timer_add_sleep(struct timer_record *record, struct interval sleep, int64_t tick);

/* Counts a call or a meeting. A task that falls behind its period no longer sleeps, but would again
 * if it caught up. If this begins such a round, it gives the soonest that it could have come, and
 * otherwise 0. */
int64_t timer_add_act(struct timer_record *record, int64_t time);

/* By how much two timings of the same length may differ. */
int64_t timer_jitter(int64_t tick);

/* With `is_unlikely`, only sleeps that vary and end on time count as periodic. */
void timer_judge(const struct timer_record *record, int64_t tick, bool is_unlikely,
                 struct graph_task *task);

#endif
