#include "host/view/timeline/timeline.h"

#include <stdlib.h>

bool timeline_run_init(struct timeline_run *timeline, const struct run *run, struct error *error)
{
    *timeline = (struct timeline_run){
        .followed = NET_NONE,
        .statistics.usages = calloc(run->nodes.count, sizeof *timeline->statistics.usages),
        .bands = calloc(TIMELINE_BANDS, sizeof *timeline->bands)};
    if (!timeline->statistics.usages || !timeline->bands)
        return fail_memory(error);
    return rows_init(&timeline->rows, run, error);
}

void timeline_run_free(struct timeline_run *timeline)
{
    job_finish(&timeline->gathering.job);
    notes_free(&timeline->gathering.notes);
    for (size_t i = 0; timeline->bands && i < TIMELINE_BANDS; i++)
        band_free(&timeline->bands[i]);
    free(timeline->bands);
    free(timeline->statistics.usages);
    rows_free(&timeline->rows);
    notes_free(&timeline->notes);
    *timeline = (struct timeline_run){0};
}

static void gather(void *context)
{
    struct gathering *gathering = context;
    struct error error;
    gathering->has_room = notes_gather(&gathering->notes, gathering->trace, &error);
    if (!gathering->has_room)
        notes_free(&gathering->notes);
}

bool timeline_read_notes(struct timeline_run *timeline, const struct trace *trace, bool is_gradual)
{
    struct gathering *gathering = &timeline->gathering;
    if (timeline->notes_state == NOTES_UNREAD) {
        timeline->notes_state = NOTES_UNDER_WAY;
        gathering->trace = trace;
        job_run(&gathering->job, gather, gathering, is_gradual);
    }
    if (timeline->notes_state == NOTES_UNDER_WAY && !job_is_running(&gathering->job, is_gradual)) {
        timeline->notes_state = gathering->has_room ? NOTES_READ : NOTES_TOO_MANY;
        timeline->notes = gathering->notes;
        gathering->notes = (struct notes){0};
        timeline->statistics.range = (struct range){0, 0};
    }
    return timeline->notes_state != NOTES_UNDER_WAY;
}

static size_t count_sent(const struct messages *messages, struct range range)
{
    size_t count = 0;
    for (size_t i = messages_first_after(messages, range.from);
         i < messages->list.count && message_start(&messages->list.items[i]) < range.to; i++) {
        const struct call *send = &messages->list.items[i].send;
        count += send->exists && send->start >= range.from && send->start < range.to;
    }
    return count;
}

const struct statistics *timeline_statistics(struct timeline_run *timeline,
                                             const struct trace *trace, struct range range)
{
    struct statistics *statistics = &timeline->statistics;
    if (range.from == statistics->range.from && range.to == statistics->range.to)
        return statistics;
    const struct run *run = trace_run(trace);
    statistics->range = range;
    statistics->efficiency = efficiency_measure(trace, range.from, range.to, statistics->usages);
    statistics->sent = count_sent(&timeline->notes.messages, range);
    statistics->logged_nodes = 0;
    for (size_t i = 0; timeline->notes_state == NOTES_READ && i < run->nodes.count; i++)
        statistics->logged_nodes += run->nodes.items[i].events_from <= range.from &&
                                    run->nodes.items[i].events_to >= range.to;
    return statistics;
}
