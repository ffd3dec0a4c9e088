#include "host/analysis/graph/periods.h"

#include <stdlib.h>

#define FEWEST_ROUNDS 8 /* with no sleep, for a period to be possible */
#define MISFIT_RATIO 8  /* one wake in so many may be off the period */

/* Goes back along a chain, from one reading of the clock to the one before. */
struct rounds {
    struct event_graph *graph;
    uint32_t next, passed;
    int64_t count;
    struct step *reading, *sleep; /* the second came in the same turn, or is NULL */
    int64_t start;                /* of the earliest work or reading so far */
};

struct wake {
    int64_t round, time; /* the last round is 1 */
};

static bool previous_round(struct rounds *rounds)
{
    struct step *steps = rounds->graph->steps;
    for (rounds->sleep = NULL; rounds->next;) {
        struct step *step = &steps[rounds->next];
        rounds->next = step->previous;
        graph_sets_aside(rounds->graph, ++rounds->passed);
        if (step->kind == STEP_SLEEP && step->argument == SLEEP_NEVER) {
            rounds->reading = step;
            rounds->start = step->end;
            rounds->count++;
            return true;
        }
        if (step->kind == STEP_WORK)
            rounds->start = steps[step->previous].end;
        else if (step->kind != STEP_READY)
            rounds->sleep =
                step->kind == STEP_SLEEP && step->argument == SLEEP_AFTER_READING ? step : NULL;
    }
    return false;
}

static double period_between(struct wake earlier, struct wake later)
{
    return (double)(later.time - earlier.time) / (double)(earlier.round - later.round);
}

/* With no period, each round is taken to wait for the time at which it came. */
static void set_deadlines(struct event_graph *graph, const struct graph_task *task,
                          struct wake last, double period)
{
    for (uint32_t i = task->last, passed = 0; i; i = graph->steps[i].previous) {
        if (graph->steps[i].kind == STEP_SLEEP && graph->steps[i].argument == SLEEP_ON_TIMER)
            graph->steps[i].argument = SLEEP_PLAIN;
        graph_sets_aside(graph, ++passed);
    }
    for (struct rounds rounds = {graph, .next = task->last}; previous_round(&rounds);) {
        const double due = (double)last.time + (double)(last.round - rounds.count) * period;
        if (!rounds.sleep) {
            rounds.reading->argument = SLEEP_IF_EARLY;
            rounds.reading->flight =
                period > 0 ? (float)fmin(due - (double)rounds.reading->end, 0) : 0;
        }
    }
}

void period_find(struct event_graph *graph, struct graph_task *task, int64_t jitter)
{
    struct rounds rounds = {graph, .next = task->last};
    struct wake last = {0}, first = {0};
    int64_t wakes = 0, misfits = 0;
    while (previous_round(&rounds)) {
        if (!rounds.sleep)
            continue;
        const struct wake wake = {rounds.count, rounds.sleep->end};
        misfits += wakes > 1 &&
                   fabs(period_between(wake, first) - period_between(first, last)) > (double)jitter;
        last = wakes++ == 0 ? wake : last;
        first = wake;
    }
    if (wakes == 0 ? rounds.count < FEWEST_ROUNDS || task->is_periodic
                   : misfits > wakes / MISFIT_RATIO || rounds.count < 2)
        return;
    if (wakes == 1) /* its first round began as it did */
        first = (struct wake){rounds.count + 1, rounds.start};
    set_deadlines(graph, task, last, wakes > 0 ? period_between(first, last) : 0);
    task->is_periodic = wakes > 0;
    task->may_be_periodic = wakes < 2;
}
