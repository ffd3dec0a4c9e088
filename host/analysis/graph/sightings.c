#include "host/analysis/graph/sightings.h"

#include <stdlib.h>

static void keep_nearer(int64_t *nearest, int64_t candidate, int64_t time)
{
    if (*nearest == NEVER || llabs(candidate - time) < llabs(*nearest - time))
        *nearest = candidate;
}

static bool is_work(const struct trace *trace, uint32_t value)
{
    return value < SPAN_OVERVIEW && trace_is_running(trace, value);
}

/* From just before the stretch, so that a change at its very start shows. */
static struct span_cursor seek(const struct trace *trace, uint32_t node, enum track track,
                               struct interval around)
{
    return trace_seek(trace, node, track, around.start - 1);
}

static void read_processor(struct sighting *seen, const struct trace *trace, uint32_t node,
                           int64_t time, struct interval around)
{
    struct span_cursor cursor = seek(trace, node, TRACK_PROCESSOR, around);
    uint32_t before = SPAN_UNKNOWN;
    for (struct span span; trace_next_span(&cursor, &span) && span.start <= around.end;
         before = span.value) {
        const bool works = is_work(trace, span.value),
                   holds = span.start <= time && time < span.end;
        seen->is_blind |= holds && span.value >= SPAN_OVERVIEW;
        seen->is_busy |= holds && works;
        seen->was_at_work |= span.start < around.start && works;
        if (MAX(before, span.value) < SPAN_OVERVIEW && works != is_work(trace, before))
            keep_nearer(works ? &seen->stirred : &seen->stopped, span.start, time);
    }
}

static void read_links(struct sighting *seen, const struct run_node *node,
                       struct span_cursor cursor, int64_t time, struct interval around)
{
    const uint32_t first_lane = track_bank(cursor.track) * TRACK_LANES;
    uint32_t before = SPAN_UNKNOWN;
    for (struct span span; trace_next_span(&cursor, &span) && span.start <= around.end;
         before = span.value) {
        if (span.value >= SPAN_OVERVIEW) {
            seen->is_blind |= span.start <= time && time < span.end &&
                              sighting_lacks_lanes(node, span.value, seen->is_busy);
            continue;
        }
        seen->on |= (uint64_t)span.value << first_lane;
        seen->was_on |= span.start < around.start ? seen->on : 0;
        if (before >= SPAN_OVERVIEW || before == span.value)
            continue;
        seen->fell |= (uint64_t)(before & ~span.value) << first_lane;
        keep_nearer(&seen->stirred, span.start, time);
    }
}

struct sighting sighting_take(const struct trace *trace, uint32_t node, int64_t time,
                              struct interval around)
{
    struct sighting seen = {.stopped = NEVER, .stirred = NEVER, .due = NEVER};
    read_processor(&seen, trace, node, time, around);
    for_each_track (track, trace_tracks(trace, node) & LINK_TRACKS)
        read_links(&seen, &trace_run(trace)->nodes.items[node], seek(trace, node, track, around),
                   time, around);
    struct task_event_cursor cursor = trace_seek_task_event(trace, node, around.start);
    for (struct task_event event;
         trace_next_task_event(&cursor, &event) && event.time <= around.end;)
        if (event.kind == TASK_DUE)
            keep_nearer(&seen.due, event.time, time);
    seen.stirred = seen.stirred == NEVER ? seen.due : seen.stirred;
    return seen;
}

int64_t sighting_find_fall(const struct trace *trace, uint32_t node, uint32_t lane, int64_t time,
                           struct interval around)
{
    struct span_cursor cursor = seek(trace, node, link_track(lane_link(lane)), around);
    int64_t fall = NEVER;
    bool was_on = false;
    for (struct span span; trace_next_span(&cursor, &span) && span.start <= around.end;) {
        if (was_on && span.value < SPAN_OVERVIEW && !lane_is_on(lane, span.value))
            keep_nearer(&fall, span.start, time);
        was_on = span.value < SPAN_OVERVIEW && lane_is_on(lane, span.value);
    }
    return fall;
}

int64_t sighting_find_wake(const struct trace *trace, uint32_t node, int64_t from)
{
    struct task_event_cursor events = trace_seek_task_event(trace, node, from);
    struct task_event event;
    int64_t wake = trace_next_task_event(&events, &event) ? event.time : NEVER;
    for_each_track (track, trace_tracks(trace, node) & (LINK_TRACKS | 1U << TRACK_PROCESSOR)) {
        struct span_cursor cursor = trace_seek(trace, node, track, from - 1);
        struct span first, next;
        if (!trace_next_span(&cursor, &first))
            continue;
        while (trace_next_span(&cursor, &next) && next.start < wake && next.value < SPAN_OVERVIEW)
            wake = next.value != first.value ? next.start : wake;
    }
    return wake;
}
