/* Puts a draft's spans in order, and writes it as a trace. */
#include "host/formats/import/builder.h"

#include "base/units.h"
#include "host/formats/import/builder_node.h"
#include "host/trace/file/steps.h"
#include "host/trace/file/track.h"

#include <stdlib.h>

struct stored_span {
    int64_t start, end, busy;
    uint32_t value;
};

/* `piece` holds the one before. */
HOT_INLINE bool next_span(struct input *input, struct stored_span *span)
{
    if (!input_left(input))
        return false;
    const uint64_t head = *input->next < 0x80 ? *input->next++ : get_varint(input);
    span->start = span->end + (head & 1 ? (int64_t)get_varint(input) : 0);
    span->end = span->start + (int64_t)get_varint(input);
    span->value = (uint32_t)(head >> 1);
    span->busy = span->value == SPAN_OVERVIEW ? (int64_t)get_varint(input) : 0;
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    const struct stored_span *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(a->value, b->value);
}

/* Gives the number of spans that lost time to an earlier one. */
static size_t sort_spans(struct trace_builder *builder, uint32_t id)
{
    struct builder_node *node = builder->nodes.items[id];
    ARRAY(struct stored_span) spans = {0};
    struct input input = input_of(&node->spans);
    for (struct stored_span span = {0}; next_span(&input, &span);)
        builder->failed |= !array_push(&spans, span);
    array_sort(&spans, earliest_first);
    node->spans.size = 0;
    node->end = 0;
    size_t overlaps = 0;
    for (const struct stored_span *span = spans.items; span < spans.items + spans.count; span++) {
        overlaps += span->start < MIN(node->end, span->end);
        if (span->end >= node->end && span->value == SPAN_OVERVIEW)
            build_overview(builder, id, MAX(span->start, node->end), span->end, span->busy);
        else if (span->end >= node->end)
            build_span(builder, id, MAX(span->start, node->end), span->end, span->value);
    }
    store_recent(node);
    free(spans.items);
    return overlaps;
}

static void complete_run(struct trace_builder *builder)
{
    size_t overlaps = 0;
    bool has_events = false;
    for (uint32_t id = 0; id < builder->nodes.count; id++) {
        struct builder_node *node = builder->nodes.items[id];
        store_recent(node);
        overlaps += node->is_unsorted ? sort_spans(builder, id) : 0;
        builder->failed |= node->spans.failed || node->events.failed;
        has_events |= node->events.size > 0;
    }
    for (uint32_t id = 0; id < builder->nodes.count; id++) {
        struct run_node *node = &builder->run.nodes.items[id];
        if (node->status == NODE_FINISHED && node->since == RUN_UNKNOWN)
            node->since = builder->run.duration;
        if (has_events && node->events_to == 0)
            node->events_to = builder->run.duration;
    }
    char where[40] = "";
    if (builder->overlap_line)
        snprintf(where, sizeof where, ", as in line %zu", builder->overlap_line);
    if (overlaps)
        build_note(builder,
                   "%zu state%s began before the one before had ended%s; the earlier counts",
                   overlaps, plural(overlaps), where);
}

/* When a node went back to running, in order. */
typedef ARRAY(int64_t) time_list;

static bool has_time_within(const time_list *times, const struct event *event)
{
    size_t low = 0, high = times->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (times->items[middle] <= event->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < times->count && times->items[low] < event->end;
}

static bool write_events(struct trace_writer *writer, const struct trace_builder *builder,
                         uint32_t id)
{
    const struct builder_node *node = builder->nodes.items[id];
    const struct run_node *described = &builder->run.nodes.items[id];
    time_list resumptions = {0};
    bool ok = true;
    struct input input = input_of(&node->spans);
    if (builder->infers_nonblocking && (described->sent.messages || described->received.messages))
        for (struct stored_span span = {0}; ok && next_span(&input, &span);)
            if (span.value < SPAN_OVERVIEW &&
                track_lanes_on(&builder->run, TRACK_PROCESSOR, span.value))
                ok = array_push(&resumptions, span.start);
    struct event_history history = {0};
    struct event event;
    input = input_of(&node->events);
    while (input_left(&input) && get_event(&input, &history, &event)) {
        if (event_is_call(&event) && has_time_within(&resumptions, &event))
            event.flags |= EVENT_NONBLOCKING;
        trace_write_event(writer, id, &event);
    }
    free(resumptions.items);
    return ok;
}

static void write_spans(struct trace_writer *writer, const struct trace_builder *builder,
                        uint32_t id)
{
    struct input input = input_of(&builder->nodes.items[id]->spans);
    struct steps steps = {.writer = writer, .node = id, .track = TRACK_PROCESSOR};
    for (struct stored_span span = {0}; next_span(&input, &span);) {
        if (span.start > steps.times[steps.count])
            steps_add(&steps, span.start, SPAN_IDLE);
        if (span.value < SPAN_OVERVIEW) {
            steps_add(&steps, span.end, span.value);
            continue;
        }
        steps_write(&steps);
        trace_write_span(writer, id, TRACK_PROCESSOR,
                         &(struct span){span.start, span.end, span.value, {span.busy}});
        steps.times[0] = span.end;
    }
    if (builder->nodes.items[id]->spans.size && !builder->is_cut_short)
        steps_add(&steps, builder->run.duration, SPAN_IDLE);
    steps_write(&steps);
}

static bool write_trace(FILE *stream, void *context, struct error *error)
{
    const struct trace_builder *builder = context;
    struct trace_writer *writer = trace_writer_begin(stream, &builder->run, error);
    bool has_room = true;
    for (uint32_t id = 0; writer && has_room && id < builder->nodes.count; id++) {
        write_spans(writer, builder, id);
        has_room = write_events(writer, builder, id);
        trace_writer_end_node(writer, id);
        free_records(builder->nodes.items[id]);
    }
    return writer && trace_writer_finish(writer, error) && (has_room || fail_memory(error));
}

struct trace *build_finish(struct trace_builder *builder, const char *name, struct error *error)
{
    complete_run(builder);
    const bool ok = (builder->nodes.count > 0 ||
                     fail(error, "%s has no process in it, so there is nothing to show", name)) &&
                    (!(builder->failed || builder->run.texts.failed) || fail_memory(error)) &&
                    partners_place(&builder->partners, &builder->run, error);
    struct trace *trace = ok ? trace_make(write_trace, builder, name, error) : NULL;
    if (trace && builder->is_damaged)
        trace_mark_damaged(trace);
    return trace;
}
