#include "host/analysis/time/states.h"

#include <stdlib.h>

struct tally {
    const struct trace *trace;
    int64_t from, to;
    uint32_t node;
    struct named_time *states, *phases; /* by index, and by the number of the name */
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
        if (span.value >= SPAN_FIRST_STATE && span.value - SPAN_FIRST_STATE < state_count)
            add(&tally->states[span.value - SPAN_FIRST_STATE], time,
                states[span.value - SPAN_FIRST_STATE].is_running ? time : 0);
    }
}

bool states_measure(named_times *times, const struct trace *trace, int64_t from, int64_t to,
                    struct error *error)
{
    const struct run *run = trace_run(trace);
    const size_t state_count = run->states.count, count = state_count + run->texts.texts.count + 1;
    *times = (named_times){calloc(count, sizeof *times->items), 0, count};
    if (!times->items)
        return fail_memory(error);
    struct tally tally = {trace, from, to, 0, times->items, times->items + state_count};
    for (; tally.node < run->nodes.count; tally.node++) {
        if (state_count > 0)
            add_states(&tally, state_count);
        trace_visit_events(trace, tally.node, from, to, add_phase, &tally);
    }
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
