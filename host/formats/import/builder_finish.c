/* Puts a draft's spans in order, and writes it as a trace. */
#include "host/formats/import/builder.h"

#include "base/units.h"
#include "host/formats/import/builder_node.h"
#include "host/trace/file/steps.h"
#include "host/trace/file/track.h"

#include <stdlib.h>

struct piece_of_time {
    int64_t start, end, busy;
    uint32_t value;
};

/* `piece` holds the one before. */
HOT_INLINE bool next_piece(struct input *input, struct piece_of_time *piece)
{
    if (!input_left(input))
        return false;
    const uint64_t head = *input->next < 0x80 ? *input->next++ : get_varint(input);
    piece->start = piece->end + (head & 1 ? (int64_t)get_varint(input) : 0);
    piece->end = piece->start + (int64_t)get_varint(input);
    piece->value = (uint32_t)(head >> 1);
    piece->busy = piece->value == SPAN_OVERVIEW ? (int64_t)get_varint(input) : 0;
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    const struct piece_of_time *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(a->value, b->value);
}

/* Gives the number of spans that lost time to an earlier one. */
static size_t sort_spans(struct draft *draft, uint32_t id)
{
    struct draft_node *node = draft->nodes.items[id];
    ARRAY(struct piece_of_time) pieces = {0};
    struct input input = input_of(&node->spans);
    for (struct piece_of_time piece = {0}; next_piece(&input, &piece);)
        draft->failed |= !array_push(&pieces, piece);
    array_sort(&pieces, earliest_first);
    node->spans.size = 0;
    node->end = 0;
    size_t overlaps = 0;
    for (const struct piece_of_time *piece = pieces.items; piece < pieces.items + pieces.count;
         piece++) {
        overlaps += piece->start < MIN(node->end, piece->end);
        if (piece->end >= node->end && piece->value == SPAN_OVERVIEW)
            draft_overview(draft, id, MAX(piece->start, node->end), piece->end, piece->busy);
        else if (piece->end >= node->end)
            draft_span(draft, id, MAX(piece->start, node->end), piece->end, piece->value);
    }
    store_fresh(node);
    free(pieces.items);
    return overlaps;
}

static void settle(struct draft *draft)
{
    size_t overlaps = 0;
    bool has_events = false;
    for (uint32_t id = 0; id < draft->nodes.count; id++) {
        struct draft_node *node = draft->nodes.items[id];
        store_fresh(node);
        overlaps += node->is_unsorted ? sort_spans(draft, id) : 0;
        draft->failed |= node->spans.failed || node->events.failed;
        has_events |= node->events.size > 0;
    }
    for (uint32_t id = 0; id < draft->nodes.count; id++) {
        struct run_node *node = &draft->run.nodes.items[id];
        if (node->status == NODE_FINISHED && node->since == RUN_UNKNOWN)
            node->since = draft->run.duration;
        if (has_events && node->events_to == 0)
            node->events_to = draft->run.duration;
    }
    char where[40] = "";
    if (draft->overlap_line)
        snprintf(where, sizeof where, ", as in line %zu", draft->overlap_line);
    if (overlaps)
        draft_note(draft, "%zu state%s began before the one before had ended%s; the earlier counts",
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

static bool write_events(struct trace_writer *writer, const struct draft *draft, uint32_t id)
{
    const struct draft_node *node = draft->nodes.items[id];
    const struct run_node *described = &draft->run.nodes.items[id];
    time_list resumptions = {0};
    bool ok = true;
    struct input input = input_of(&node->spans);
    if (draft->infers_nonblocking && (described->sent.messages || described->received.messages))
        for (struct piece_of_time piece = {0}; ok && next_piece(&input, &piece);)
            if (piece.value < SPAN_OVERVIEW &&
                track_lanes_on(&draft->run, TRACK_PROCESSOR, piece.value))
                ok = array_push(&resumptions, piece.start);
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

static void write_spans(struct trace_writer *writer, const struct draft *draft, uint32_t id)
{
    struct input input = input_of(&draft->nodes.items[id]->spans);
    struct steps steps = {.writer = writer, .node = id, .track = TRACK_PROCESSOR};
    for (struct piece_of_time piece = {0}; next_piece(&input, &piece);) {
        if (piece.start > steps.times[steps.count])
            steps_add(&steps, piece.start, SPAN_IDLE);
        if (piece.value < SPAN_OVERVIEW) {
            steps_add(&steps, piece.end, piece.value);
            continue;
        }
        steps_write(&steps);
        trace_write_span(writer, id, TRACK_PROCESSOR,
                         &(struct span){piece.start, piece.end, piece.value, {piece.busy}});
        steps.times[0] = piece.end;
    }
    if (draft->nodes.items[id]->spans.size && !draft->is_cut_short)
        steps_add(&steps, draft->run.duration, SPAN_IDLE);
    steps_write(&steps);
}

static bool write_node(struct trace_writer *writer, const struct draft *draft, uint32_t id)
{
    struct draft_node *node = draft->nodes.items[id];
    write_spans(writer, draft, id);
    const bool ok = write_events(writer, draft, id);
    trace_writer_end_node(writer, id);
    empty_node(node);
    return ok;
}

static bool write_draft(FILE *stream, void *context, struct error *error)
{
    const struct draft *draft = context;
    struct trace_writer *writer = trace_writer_begin(stream, &draft->run, error);
    bool has_room = true;
    for (uint32_t id = 0; writer && has_room && id < draft->nodes.count; id++)
        has_room = write_node(writer, draft, id);
    return writer && trace_writer_finish(writer, error) && (has_room || fail_memory(error));
}

struct trace *draft_finish(struct draft *draft, const char *name, struct error *error)
{
    settle(draft);
    const bool ok = (draft->nodes.count > 0 ||
                     fail(error, "%s has no process in it, so there is nothing to show", name)) &&
                    (!(draft->failed || draft->run.texts.failed) || fail_memory(error)) &&
                    partners_place(&draft->partners, &draft->run, error);
    struct trace *trace = ok ? trace_make(write_draft, draft, name, error) : NULL;
    if (trace && draft->is_damaged)
        trace_mark_damaged(trace);
    return trace;
}
