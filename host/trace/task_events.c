#include "host/trace/task_events.h"

#include "host/trace/decode.h"

static uint32_t task_count_of(const struct trace *trace, uint32_t node)
{
    return trace->records.run.nodes.items[node].tasks.count;
}

/* `event` holds the time of the one before. Its kind may be one that a later version added. */
static bool get_task_event(struct input *input, const struct piece *piece, uint32_t task_count,
                           struct task_event *event)
{
    event->time += (int64_t)get_bounded(input, (uint64_t)(piece->end - event->time));
    const uint32_t what = (uint32_t)get_bounded(input, UINT32_MAX);
    event->kind = what % TASK_EVENT_HAS_VALUE;
    event->task = what >> TASK_EVENT_TASK_SHIFT;
    event->subject = (uint32_t)get_bounded(input, UINT32_MAX);
    event->value = what & TASK_EVENT_HAS_VALUE ? (int64_t)get_bounded(input, INT64_MAX) : 0;
    return !input->failed &&
           (event->kind >= TASK_EVENT_KINDS || task_event_is_sound(event, task_count));
}

bool trace_next_task_event(struct task_event_cursor *cursor, struct task_event *event)
{
    const uint32_t task_count = task_count_of(cursor->trace, cursor->node);
    while (cursor->chunk < cursor->last_chunk) {
        const struct piece *piece = &cursor->trace->pieces.items[cursor->chunk];
        struct input input = {cursor->next ? cursor->next : piece->data, piece->data + piece->size,
                              false};
        event->time = cursor->next ? cursor->time : piece->start;
        const bool is_sound = get_task_event(&input, piece, task_count, event);
        cursor->time = event->time;
        cursor->next = is_sound ? input.next : NULL;
        cursor->chunk += !is_sound;
        if (is_sound && event->kind < TASK_EVENT_KINDS)
            return true;
    }
    return false;
}

struct task_event_cursor trace_seek_task_event(const struct trace *trace, uint32_t node,
                                               int64_t time)
{
    const struct series series = series_of(trace, node, CHUNK_TASK_EVENTS);
    /* The last chunk may have events at its very end. */
    struct task_event_cursor cursor = {trace, node, find_piece(trace, series, MAX(time, 0) - 1),
                                       .last_chunk = series.end};
    struct task_event event;
    for (struct task_event_cursor ahead = cursor;
         trace_next_task_event(&ahead, &event) && event.time < time;)
        cursor = ahead;
    return cursor;
}

static bool is_whole(const struct piece *piece, uint32_t task_count)
{
    struct input input = {piece->data, piece->data + piece->size, false};
    for (struct task_event event = {.time = piece->start}; input_left(&input) > 0;)
        if (!get_task_event(&input, piece, task_count, &event))
            return false;
    return true;
}

/* The latest time before `before` that chunks of that kind cover with no gap. */
static struct interval latest_covered(const struct trace *trace, uint32_t node,
                                      enum chunk_kind kind, int64_t before)
{
    const struct series series = series_of(trace, node, kind);
    struct interval covered = {0, 0};
    for (size_t i = series.first; i < series.end && trace->pieces.items[i].start < before; i++) {
        const struct piece *piece = &trace->pieces.items[i];
        if (kind == CHUNK_TASK_EVENTS && !is_whole(piece, task_count_of(trace, node)))
            continue;
        covered.start = piece->start > covered.end ? piece->start : covered.start;
        covered.end = MIN(piece->end, before);
    }
    return covered;
}

struct interval trace_task_events_known(const struct trace *trace, uint32_t node)
{
    const uint32_t task_count = task_count_of(trace, node);
    struct interval known = latest_covered(trace, node, CHUNK_TASK_EVENTS, INT64_MAX);
    /* The writer has allowed for the turns, unless some were lost since. */
    if (task_count > 1 && trace_is_damaged(trace))
        known = interval_meet(known, latest_covered(trace, node, CHUNK_TURNS, known.end));
    return task_count > 0 && known.start < known.end ? known : (struct interval){0, 0};
}
