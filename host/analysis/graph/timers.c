#include "host/analysis/graph/timers.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>

#define FEWEST_SLEEPS 3
#define LEAST_SURPRISE 8 /* a multiple of a unit that is hardly above the error shows nothing */
#define MOST_DRIFT 2e-4
#define MOST_PERIODS 8 /* that a task may miss by working too long */

int64_t timer_jitter(int64_t tick)
{
    return 2 * CLAMP(tick, NS_PER_US, NS_PER_S);
}

/* Whether one is the other, or a few times that. */
static bool are_in_step(int64_t a, int64_t b, int64_t jitter)
{
    const double shorter = (double)MIN(a, b), times = round((double)MAX(a, b) / shorter);
    return times <= MOST_PERIODS &&
           fabs((double)MAX(a, b) - times * shorter) <= times * (double)jitter;
}

static void end_round(struct timer_record *record, int64_t time, int64_t jitter)
{
    const int64_t length = time - record->woke;
    if (record->acts == record->last_acts && llabs(length - record->last_length) <= jitter) {
        record->steady_length = length;
        record->steady_acts = record->acts;
    }
    record->last_length = length;
    record->last_acts = record->acts;
    record->woke = time;
    record->acts = 0;
}

enum sleep_kind timer_add_sleep(struct timer_record *record, struct interval sleep, int64_t tick)
{
    const int64_t jitter = timer_jitter(tick), length = sleep.end - sleep.start;
    const struct interval *latest = record->latest;
    const size_t known = (size_t)MIN(record->count, TIMER_MEMORY);
    bool has_same_length = false;
    int64_t period = 0;
    for (size_t i = 0; i < known; i++) {
        has_same_length |= llabs(latest[i].end - latest[i].start - length) <= jitter;
        if (!period && 2 * i + 1 < known &&
            are_in_step(sleep.end - latest[i].end, latest[i].end - latest[2 * i + 1].end, jitter))
            period = sleep.end - latest[i].end;
    }
    const bool has_same_period = period > 0;
    record->same_lengths += has_same_length && !has_same_period;
    record->same_periods += has_same_period && !has_same_length;
    record->repeats += known > 0 && llabs(latest->end - latest->start - length) <= jitter;
    record->both_same += has_same_length && has_same_period;
    if (has_same_length && has_same_period && length + jitter >= record->longest) {
        record->sum_count++;
        record->length_sum += (double)length;
        record->period_sum += (double)period;
    }
    record->longest = MAX(length, record->longest - record->longest / 16);
    record->count++;
    memmove(record->latest + 1, latest, (TIMER_MEMORY - 1) * sizeof *latest);
    record->latest[0] = sleep;
    if (has_same_length && !has_same_period)
        return SLEEP_PLAIN;
    end_round(record, sleep.end, jitter);
    return SLEEP_ON_TIMER;
}

int64_t timer_add_act(struct timer_record *record, int64_t time)
{
    const int64_t before = record->acts++;
    if (before == 0)
        record->lead = time - record->woke;
    if (before == 0 || record->steady_acts == 0 || before % record->steady_acts != 0)
        return 0;
    const int64_t rounds = before / record->steady_acts;
    return (int64_t)fmin((double)record->woke + (double)rounds * (double)record->steady_length +
                             (double)record->lead,
                         (double)time);
}

/* People choose round numbers, and what follows from them is seldom round. */
static bool is_round(double time, double error)
{
    const double margin = error + time * MOST_DRIFT;
    return fabs(remainder(time, pow(10, ceil(log10(LEAST_SURPRISE * margin))))) <= margin;
}

void timer_judge(const struct timer_record *record, int64_t tick, bool is_unlikely,
                 struct graph_task *task)
{
    const double count = (double)MAX(record->sum_count, 1), jitter = (double)timer_jitter(tick);
    if (record->same_lengths > FEWEST_SLEEPS &&
        record->repeats >= record->count - 1 - record->count / 16)
        return; /* its one sleep kept its length while the period changed */
    if (record->same_periods >= MAX(FEWEST_SLEEPS, record->count / 8)) {
        task->is_periodic = true;
    } else if (!is_unlikely && record->both_same >= FEWEST_SLEEPS &&
               record->same_lengths < record->both_same / 2) {
        const bool has_round_period = is_round(record->period_sum / count, jitter / count);
        const bool has_round_length = is_round(record->length_sum / count, jitter / 2);
        task->is_periodic = record->same_periods > record->same_lengths + 1 ||
                            (has_round_period && !has_round_length);
        task->may_be_periodic = has_round_period == has_round_length;
    }
}
