#include "host/analysis/time/states.h"

#include "host/trace/coverage.h"

#include <stdlib.h>
#include <string.h>

struct tally {
    const struct trace *trace;
    int64_t from, to;
    uint32_t node;
    struct named_time *states, *phases; /* by index, and by the number of the name */
    uint32_t *exact_on;                 /* by state: 1 + the last node that had a total for it */
};

static void add(struct named_time *sum, int64_t time, int64_t running)
{
    sum->count++;
    sum->time += (double)time;
    sum->running += (double)running;
}

static bool add_phase(void *context, const struct event *event)
{
    const struct tally *tally = context;
    const int64_t start = MAX(event->start, tally->from), end = MIN(event->end, tally->to);
    if (event->kind == EVENT_PHASE && start < end &&
        event->name <= trace_run(tally->trace)->texts.texts.count)
        add(&tally->phases[event->name], end - start,
            trace_usage(tally->trace, tally->node, start, end).busy);
    return true;
}

static void add_states(const struct tally *tally, size_t state_count)
{
    const struct run_state *states = trace_run(tally->trace)->states.items;
    struct span_cursor cursor = trace_seek(tally->trace, tally->node, TRACK_PROCESSOR, tally->from);
    for (struct span span; trace_next_span(&cursor, &span) && span.start < tally->to;) {
        const int64_t time = MIN(span.end, tally->to) - MAX(span.start, tally->from);
        if (span.value >= SPAN_FIRST_STATE && span.value - SPAN_FIRST_STATE < state_count &&
            tally->exact_on[span.value - SPAN_FIRST_STATE] != tally->node + 1)
            add(&tally->states[span.value - SPAN_FIRST_STATE], time,
                states[span.value - SPAN_FIRST_STATE].is_running ? time : 0);
    }
}

static void add_total(const struct tally *tally, const struct run_total *total)
{
    const struct run *run = trace_run(tally->trace);
    for (size_t i = 0; total->kind == TOTAL_OF_STATE && i < run->states.count; i++) {
        if (strcmp(run->states.items[i].name, total->name) != 0)
            continue;
        struct named_time *sum = &tally->states[i];
        sum->count = (int64_t)MIN((uint64_t)sum->count + (uint64_t)total->count, INT64_MAX / 2);
        sum->time += (double)total->time;
        sum->running += run->states.items[i].is_running ? (double)total->time : 0;
        tally->exact_on[i] = total->node + 1;
        return;
    }
}

static bool is_whole_run(const struct run *run, int64_t from, int64_t to)
{
    return from <= 0 && to >= run->duration;
}

bool states_are_exact(const struct run *run, int64_t from, int64_t to)
{
    for (size_t i = 0; is_whole_run(run, from, to) && i < run->totals.count; i++)
        if (run->totals.items[i].kind == TOTAL_OF_STATE)
            return true;
    return false;
}

bool states_are_partial(const struct trace *trace, int64_t from, int64_t to)
{
    const struct run *run = trace_run(trace);
    return run->states.count > 0 && !states_are_exact(run, from, to) &&
           (coverage_measure(trace, from, to).overview.node_count > 0 ||
            (run->capabilities.matches_by_tag &&
             coverage_of_events(run, from, to) != EVENTS_WHOLE));
}

bool states_measure(named_times *times, const struct trace *trace, int64_t from, int64_t to,
                    struct error *error)
{
    const struct run *run = trace_run(trace);
    const size_t state_count = run->states.count, count = state_count + run->texts.texts.count + 1;
    *times = (named_times){calloc(count, sizeof *times->items), 0, count};
    uint32_t *exact_on = times->items ? calloc(state_count + 1, sizeof *exact_on) : NULL;
    if (!exact_on)
        return fail_memory(error);
    struct tally tally = {trace, from, to, 0, times->items, times->items + state_count, exact_on};
    const size_t total_count = is_whole_run(run, from, to) ? run->totals.count : 0;
    for (size_t next = 0; tally.node < run->nodes.count; tally.node++) {
        for (; next < total_count && run->totals.items[next].node == tally.node; next++)
            add_total(&tally, &run->totals.items[next]);
        if (state_count > 0)
            add_states(&tally, state_count);
        trace_visit_events(trace, tally.node, from, to, add_phase, &tally);
    }
    free(exact_on);
    for (size_t i = 0; i < count; i++) {
        struct named_time named = times->items[i];
        named.is_phase = i >= state_count;
        named.name = named.is_phase ? names_text(&run->texts, (uint32_t)(i - state_count))
                                    : run->states.items[i].name;
        if (named.count > 0)
            times->items[times->count++] = named;
    }
    return true;
}
