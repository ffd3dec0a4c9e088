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
    event_index_free(&timeline->gathering.events);
    for (size_t i = 0; timeline->bands && i < TIMELINE_BANDS; i++)
        band_free(&timeline->bands[i]);
    free(timeline->bands);
    free(timeline->statistics.usages);
    rows_free(&timeline->rows);
    event_index_free(&timeline->events);
    *timeline = (struct timeline_run){0};
}

static void gather(void *context)
{
    struct gathering *gathering = context;
    struct error error;
    gathering->has_room = event_index_build(&gathering->events, gathering->trace, &error);
    if (!gathering->has_room)
        event_index_free(&gathering->events);
}

bool timeline_read_events(struct timeline_run *timeline, const struct trace *trace, bool is_gradual)
{
    struct gathering *gathering = &timeline->gathering;
    if (timeline->events_state == INDEX_UNREAD) {
        timeline->events_state = INDEX_READING;
        gathering->trace = trace;
        job_run(&gathering->job, gather, gathering, is_gradual);
    }
    if (timeline->events_state == INDEX_READING && !job_is_running(&gathering->job, is_gradual)) {
        timeline->events_state = gathering->has_room ? INDEX_READY : INDEX_TOO_LARGE;
        timeline->events = gathering->events;
        gathering->events = (struct event_index){0};
        timeline->statistics.range = (struct range){0, 0};
    }
    return timeline->events_state != INDEX_READING;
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
    statistics->sent = count_sent(&timeline->events.messages, range);
    statistics->logged_nodes = 0;
    for (size_t i = 0; timeline->events_state == INDEX_READY && i < run->nodes.count; i++)
        statistics->logged_nodes += run->nodes.items[i].events_from <= range.from &&
                                    run->nodes.items[i].events_to >= range.to;
    return statistics;
}
