/* Messages are read in rounds. A call that completes several has its time shared among them, so a
 * message is held over until all that share a call with it have been paired. */
#include "host/analysis/rules/operations.h"

#include "host/trace/model/mpi_names.h"

#include <stdlib.h>

enum { FEWEST_IN_ROUND = 2048 };

/* One side of a message, within the call that completed it. */
struct side {
    uint32_t node;
    bool is_send;
    int64_t start, end, ready;   /* the other side began at `ready` */
    struct operation *operation; /* NULL while it lacks the other side */
};

static struct span span_before(const struct trace *trace, uint32_t node, int64_t time)
{
    struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, time - 1);
    struct span span;
    return trace_next_span(&cursor, &span) ? span : (struct span){.value = SPAN_UNKNOWN};
}

/* An interrupt or a sleep between two polls may have passed for work, and split their loop. */
static int64_t start_of_polls(const struct trace *trace, uint32_t node, struct span last,
                              int64_t posted)
{
    enum { MOST_WORK_PART = 4, MOST_SPANS = 256 };
    int64_t start = last.start, work = 0;
    struct span span = last;
    for (int i = 0; i < MOST_SPANS && span.start > posted; i++) {
        span = span_before(trace, node, span.start);
        if (span.value == SPAN_RUNNING)
            work += span.end - span.start;
        else if (span.value != last.value && span.value != SPAN_IDLE)
            break;
        else if (work <= (last.end - span.start) / MOST_WORK_PART)
            start = span.start;
    }
    return start;
}

static int64_t start_of_completion(const struct trace *trace, uint32_t node,
                                   const struct call *call)
{
    if (!(call->flags & EVENT_NONBLOCKING) || call->start == call->end)
        return call->start;
    const struct span span = span_before(trace, node, call->end);
    if (call->flags & EVENT_NEEDS_NONE || span.value >= SPAN_OVERVIEW ||
        trace_is_running(trace, span.value))
        return call->end;
    const char *name = mpi_name_of_span(trace_run(trace), span.value);
    const int64_t start = name && mpi_name_is_of_poll(name)
                              ? start_of_polls(trace, node, span, call->start)
                              : span.start;
    return MAX(start, call->start);
}

static int by_call(const struct side *a, const struct side *b)
{
    if (a->node != b->node)
        return ORDER(a->node, b->node);
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(a->start, b->start);
}

/* Receives come first: one surely waits for its partner, but a send may have been buffered. */
static int by_call_then_turn(const void *first, const void *second)
{
    const struct side *a = first, *b = second;
    if (by_call(a, b))
        return by_call(a, b);
    if (!a->operation || !b->operation)
        return ORDER(!b->operation, !a->operation);
    if (a->is_send != b->is_send)
        return ORDER(a->is_send, b->is_send);
    return a->ready != b->ready ? ORDER(a->ready, b->ready)
                                : message_order(&a->operation->message, &b->operation->message);
}

static struct delay *delay_of(const struct side *side)
{
    return side->is_send ? &side->operation->send : &side->operation->receive;
}

static unsigned side_bit(bool is_send)
{
    return 1U << is_send;
}

static void share_call(const struct side *sides, int64_t count)
{
    int64_t time = sides->start;
    for (const struct side *side = sides; side < sides + count; side++) {
        const bool is_buffered = side->is_send && side->ready >= side->end;
        delay_of(side)->wait = is_buffered ? 0 : CLAMP(side->ready, time, side->end) - time;
        time += delay_of(side)->wait;
    }
    for (int64_t i = 0; i < count; i++) {
        delay_of(&sides[i])->transfer = (sides->end - time) / (count - i);
        time += delay_of(&sides[i])->transfer;
        sides[i].operation->sides_measured |= side_bit(sides[i].is_send);
    }
}

/* Only once the stream has passed a call's end has it read all that the call completed. */
static void add_side(struct operation_stream *stream, const struct message *message, bool is_send,
                     struct operation *operation)
{
    const struct call *call = is_send ? &message->send : &message->receive;
    const uint32_t node = is_send ? message->from : message->to;
    if (!call->exists || (call->end >= stream->messages.now && stream->messages.now < INT64_MAX) ||
        (operation && operation->sides_measured & side_bit(is_send)))
        return;
    stream->failed |= !array_push(
        &stream->sides,
        (struct side){node, is_send, start_of_completion(stream->trace, node, call), call->end,
                      is_send ? message->receive.start : message->send.start, operation});
}

static void list_sides(struct operation_stream *stream)
{
    int64_t earliest = INT64_MAX;
    stream->sides.count = 0;
    for (size_t i = 0; i < stream->held.count; i++) {
        struct operation *operation = &stream->held.items[i];
        const struct message *message = &operation->message;
        add_side(stream, message, true, operation);
        add_side(stream, message, false, operation);
        earliest = MIN(earliest, MIN(message->send.end, message->receive.end));
    }
    for (size_t i = 0; i < stream->messages.lone.count; i++) {
        const struct message *lone = &stream->messages.lone.items[i];
        if (message_end(lone) >= earliest)
            add_side(stream, lone, lone->send.exists, NULL);
    }
}

/* Fills in the time that each send and receive cost its node. For a non-blocking one that is the
 * call which completed it. */
static void measure_delays(struct operation_stream *stream)
{
    list_sides(stream);
    array_sort(&stream->sides, by_call_then_turn);
    const struct side *sides = stream->sides.items;
    for (size_t first = 0, end = 0; first < stream->sides.count; first = end) {
        while (end < stream->sides.count && by_call(&sides[first], &sides[end]) == 0)
            end++;
        if (sides[first].operation) /* one that has none would be the first */
            share_call(sides + first, (int64_t)(end - first));
    }
}

/* Both ends wait while the sender waits for the line. */
static void take_out_bus_wait(struct operation *operation, const struct trace *trace)
{
    const struct message *message = &operation->message;
    if (!run_bus_on(trace_run(trace), message->from, message->channel))
        return;
    const struct usage waited =
        trace_lane_usage(trace, message->from, TRACK_BUSES, LANE_AWAITS_LINE(message->channel),
                         message->send.start, message->send.end);
    struct delay *const delays[] = {&operation->send, &operation->receive};
    for (size_t i = 0; i < COUNT_OF(delays); i++) {
        delays[i]->bus_wait = MIN(waited.busy, delays[i]->transfer);
        delays[i]->transfer -= delays[i]->bus_wait;
    }
}

/* If not, nothing tells which side was late. */
static bool is_aligned(const struct run *run, const struct message *message)
{
    return message->from == message->to ||
           (!run_node_is_unaligned(&run->nodes.items[message->from]) &&
            !run_node_is_unaligned(&run->nodes.items[message->to]));
}

/* A thread that only listens loses nothing by its wait. */
static bool is_of_interest(const struct run *run, const struct message *message)
{
    return is_aligned(run, message) && !run->nodes.items[message->to].only_listens;
}

/* A round looks at all that is held, so it is the longer the more that is. */
static bool read_round(struct operation_stream *stream)
{
    const size_t held = stream->kept + stream->messages.lone.count;
    stream->held.count = stream->kept;
    stream->next = stream->kept = 0;
    const bool has_more =
        message_stream_read(&stream->messages, MAX(FEWEST_IN_ROUND, held / 4), &stream->read);
    stream->failed |= stream->messages.failed;
    for (size_t i = 0; i < stream->read.count; i++) {
        const struct message *message = &stream->read.items[i];
        if (message_is_complete(message) && message_end(message) >= stream->from &&
            message_end(message) <= stream->to)
            stream->failed |= !array_push(&stream->held, (struct operation){.message = *message});
    }
    measure_delays(stream);
    return has_more;
}

void operation_stream_open(struct operation_stream *stream, const struct trace *trace, int64_t from,
                           int64_t to, size_t most_lone)
{
    *stream = (struct operation_stream){.trace = trace, .from = from, .to = to};
    message_stream_open(&stream->messages, trace, to, most_lone);
}

bool operation_stream_next(struct operation_stream *stream, struct operation *operation)
{
    do {
        while (!stream->failed && stream->next < stream->held.count) {
            *operation = stream->held.items[stream->next++];
            if (operation->sides_measured == (side_bit(true) | side_bit(false))) {
                if (!is_of_interest(trace_run(stream->trace), &operation->message))
                    continue;
                take_out_bus_wait(operation, stream->trace);
                return true;
            }
            stream->held.items[stream->kept++] = *operation;
        }
    } while (!stream->failed && read_round(stream));
    return false;
}

void operation_stream_close(struct operation_stream *stream)
{
    message_stream_close(&stream->messages);
    free(stream->read.items);
    free(stream->held.items);
    free(stream->sides.items);
    *stream = (struct operation_stream){0};
}
