#include "host/formats/import/builder.h"

#include "base/text.h"
#include "base/units.h"
#include "host/trace/file/events.h"
#include "host/trace/file/steps.h"
#include "host/trace/file/track.h"

#include <stdarg.h>
#include <stdlib.h>

#define SPAN_MAX_SIZE (3 * VARINT_MAX_SIZE)

/* A stored span is twice its value, plus 1 if a gap since the one before follows; that gap; its
 * length; and for an overview, its running time. */
struct builder_node {
    struct buffer spans;
    int64_t end; /* of the one before */
    bool is_unsorted;
    size_t recent_size;
    uint8_t recent[160]; /* the newest spans, batched here to save cache misses */
    struct buffer events;
    struct event_history history;
    uint32_t serial;
};

static void store_recent(struct builder_node *node)
{
    if (node->recent_size > 0)
        buffer_add(&node->spans, node->recent, node->recent_size);
    node->recent_size = 0;
}

static void free_records(struct builder_node *node)
{
    buffer_free(&node->spans);
    buffer_free(&node->events);
}

void build_init(struct trace_builder *builder, const char *origin, const struct warnings *warnings)
{
    *builder = (struct trace_builder){.run.host = {NET_NONE, NET_NONE}, .warnings = warnings};
    builder->run.origin = names_keep(&builder->run.texts, origin);
}

void build_free(struct trace_builder *builder)
{
    for (size_t i = 0; i < builder->nodes.count; i++) {
        free_records(builder->nodes.items[i]);
        free(builder->nodes.items[i]);
    }
    free(builder->nodes.items);
    names_free(&builder->paths);
    free(builder->inputs.items);
    free(builder->partners.table.items);
    run_free(&builder->run);
}

void build_add_input(struct trace_builder *builder, const char *path)
{
    const struct builder_input input = {names_keep(&builder->paths, path), stamp_of_path(path)};
    builder->failed |= builder->paths.failed || !array_push(&builder->inputs, input);
}

bool build_check_inputs(const struct trace_builder *builder, struct error *error)
{
    for (size_t i = 0; i < builder->inputs.count; i++) {
        const struct builder_input *input = &builder->inputs.items[i];
        if (!stamp_check(input->stamp, stamp_of_path(input->path), input->path, error))
            return false;
    }
    return true;
}

uint32_t build_add_node(struct trace_builder *builder, const char *name, struct error *error)
{
    if (builder->nodes.count == NET_MAX_NODES) {
        error_format(error, "there are more than %s nodes, which is the limit; cut the trace down",
                     format_count(NET_MAX_NODES).text);
        return NET_NONE;
    }
    struct run_node described = run_missing_node(names_keep(&builder->run.texts, name));
    described.status = NODE_FINISHED;
    described.clock_error = 0;
    described.tick = 1;
    described.sent = described.received = (struct run_traffic){0, 0};
    struct builder_node *node = calloc(1, sizeof *node);
    if (node && array_reserve(&builder->run.nodes, builder->nodes.count + 1) &&
        array_push(&builder->nodes, node)) {
        builder->run.nodes.items[builder->run.nodes.count] = described;
        return (uint32_t)builder->run.nodes.count++;
    }
    free(node);
    (void)fail_memory(error);
    return NET_NONE;
}

uint32_t build_add_state(struct trace_builder *builder, const char *name, bool is_running,
                         uint32_t colour)
{
    const struct run_state state = {names_keep(&builder->run.texts, name), is_running, colour};
    builder->failed |= !array_push(&builder->run.states, state);
    return SPAN_FIRST_STATE + (uint32_t)builder->run.states.count - 1;
}

void build_span(struct trace_builder *builder, uint32_t id, int64_t start, int64_t end,
                uint32_t value)
{
    struct builder_node *node = builder->nodes.items[id];
    if (node->recent_size > sizeof node->recent - SPAN_MAX_SIZE)
        store_recent(node);
    uint8_t *const first = node->recent + node->recent_size;
    const int64_t gap = start - node->end;
    const uint64_t head = (uint64_t)value << 1 | (gap != 0);
    *first = (uint8_t)head;
    uint8_t *next = head < 0x80 ? first + 1 : store_varint(first, head);
    if (gap != 0)
        next = store_varint(next, (uint64_t)gap);
    next = store_varint(next, (uint64_t)(end - start));
    node->recent_size += (size_t)(next - first);
    node->is_unsorted |= gap < 0;
    node->end = end;
    builder->run.duration = MAX(builder->run.duration, end);
}

void build_overview(struct trace_builder *builder, uint32_t id, int64_t start, int64_t end,
                    int64_t busy)
{
    build_span(builder, id, start, end, SPAN_OVERVIEW);
    store_recent(builder->nodes.items[id]);
    put_varint(&builder->nodes.items[id]->spans, (uint64_t)CLAMP(busy, 0, end - start));
}

static void count(struct run_traffic *traffic, int64_t bytes)
{
    traffic->messages++;
    traffic->bytes += CLAMP(bytes, 0, BUILDER_LATEST_TIME - traffic->bytes);
}

void build_event(struct trace_builder *builder, uint32_t id, const struct event *event)
{
    struct builder_node *node = builder->nodes.items[id];
    struct run_node *described = &builder->run.nodes.items[id];
    put_event(&node->events, &node->history, event);
    builder->run.duration = MAX(builder->run.duration, event->end);
    if (event->flags & EVENT_UNFINISHED)
        return;
    if (event->kind == EVENT_RECEIVE)
        count(&described->received, event->value);
    if (event->kind == EVENT_SEND) {
        count(&described->sent, event->value);
        builder->failed |= !partners_add(&builder->partners, id, event->peer, event->value);
    }
}

void build_message(struct trace_builder *builder, uint32_t from, uint32_t to, struct event send,
                   struct event receive)
{
    send.kind = EVENT_SEND;
    send.peer = to;
    receive.kind = EVENT_RECEIVE;
    receive.peer = from;
    receive.channel = send.channel;
    receive.serial = send.serial = builder->nodes.items[from]->serial++;
    build_event(builder, from, &send);
    build_event(builder, to, &receive);
}

void build_cut_short(struct trace_builder *builder)
{
    builder->is_cut_short = builder->is_damaged = true;
    for (size_t id = 0; id < builder->nodes.count; id++) {
        struct run_node *node = &builder->run.nodes.items[id];
        node->status = NODE_RUNNING;
        node->reason = "the file is cut short";
    }
}

void build_note(struct trace_builder *builder, const char *format, ...)
{
    struct error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    warn(builder->warnings, "%s", note.text);
    builder->failed |= !array_push(&builder->run.notes, names_keep(&builder->run.texts, note.text));
}

struct stored_span {
    int64_t start, end, busy;
    uint32_t value;
};

/* `span` must hold the previous one. */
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
    const struct phrase where = phrase(", as in line %zu", builder->overlap_line);
    if (overlaps)
        build_note(builder,
                   "%zu state%s began before the one before had ended%s; the earlier counts",
                   overlaps, plural(overlaps), builder->overlap_line ? where.text : "");
}

/* When a node went back to running, in order. */
typedef ARRAY(int64_t) time_list;

static bool has_time_within(const time_list *times, const struct event *event)
{
    size_t next;
    array_bisect(next, 0, times->count, times->items[next] <= event->start);
    return next < times->count && times->items[next] < event->end;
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
                         &(struct span){span.start, span.end, span.value, .totals = {span.busy}});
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
