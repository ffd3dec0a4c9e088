#include "host/analysis/rules/evaluator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A text's value is its number among the run's texts, or one of these. */
enum { BLOCKING = -1, NONBLOCKING = -2, FIRST_UNKNOWN_TEXT = -3 };

#define CALL_FIELDS(side)                                                                          \
    side "op_name", side "op_type", side "source_code", side "start_time", side "finish_time",     \
        side "wait_time", side "bus_wait_time", side "transfer_time", side "process_rank",         \
        side "bytes", side "tag"

const char *const field_names[FIELD_COUNT] = {CALL_FIELDS("send_"), CALL_FIELDS("receive_"),
                                              "channel", "pair_messages"};

const char *const global_names[GLOBAL_COUNT] = {"total_time", "total_communication_time",
                                                "total_messages", "total_processes"};

enum value_type field_type(enum field field)
{
    return field < FIELD_CHANNEL && field % FIELD_CALL_COUNT < FIELD_START_TIME ? TYPE_TEXT
                                                                                : TYPE_NUMBER;
}

static double seconds(int64_t ns)
{
    return (double)ns / 1e9;
}

static double read_field(const struct operation *operation, enum field field)
{
    const struct message *message = operation->message;
    if (field >= FIELD_CHANNEL)
        return field == FIELD_CHANNEL ? message->channel : operation->pair_messages;
    const bool is_send = field < FIELD_CALL_COUNT;
    const struct call *call = is_send ? &message->send : &message->receive;
    const struct delay *delay = is_send ? &operation->send : &operation->receive;
    switch (field % FIELD_CALL_COUNT) {
    case FIELD_OP_NAME:
        return call->name;
    case FIELD_OP_TYPE:
        return call->flags & EVENT_NONBLOCKING ? NONBLOCKING : BLOCKING;
    case FIELD_SOURCE_CODE:
        return call->source;
    case FIELD_START_TIME:
        return seconds(call->start);
    case FIELD_FINISH_TIME:
        return seconds(call->end);
    case FIELD_WAIT_TIME:
        return seconds(delay->wait);
    case FIELD_BUS_WAIT_TIME:
        return seconds(delay->bus_wait);
    case FIELD_TRANSFER_TIME:
        return seconds(delay->transfer);
    case FIELD_PROCESS_RANK:
        return is_send ? message->from : message->to;
    case FIELD_BYTES:
        return (double)call->bytes;
    default:
        return (double)call->tag;
    }
}

static double combine(enum term_kind kind, double left, double right)
{
    switch (kind) {
    case TERM_MIN:
        return fmin(left, right);
    case TERM_MAX:
        return fmax(left, right);
    case TERM_ADD:
        return left + right;
    case TERM_SUBTRACT:
        return left - right;
    case TERM_MULTIPLY:
        return left * right;
    case TERM_DIVIDE:
        return right != 0 ? left / right : 0;
    case TERM_EQUAL:
        return left == right;
    case TERM_UNEQUAL:
        return left != right;
    case TERM_LESS:
        return left < right;
    case TERM_AT_MOST:
        return left <= right;
    case TERM_AND:
        return left != 0 && right != 0;
    default:
        return left != 0 || right != 0;
    }
}

double evaluator_value(const struct evaluator *evaluator, uint32_t term, const size_t *chosen)
{
    const struct term *at = &evaluator->rules->terms.items[term];
    switch (at->kind) {
    case TERM_NUMBER:
        return at->number;
    case TERM_TEXT:
        return evaluator->texts[at->index];
    case TERM_FIELD:
        return read_field(&evaluator->operations.items[chosen[at->uses >> 1]], at->index);
    case TERM_GLOBAL:
        return evaluator->globals[at->index];
    case TERM_NEGATE:
        return -evaluator_value(evaluator, at->left, chosen);
    case TERM_NOT:
        return evaluator_value(evaluator, at->left, chosen) == 0;
    case TERM_ABS:
        return fabs(evaluator_value(evaluator, at->left, chosen));
    default:
        return combine(at->kind, evaluator_value(evaluator, at->left, chosen),
                       evaluator_value(evaluator, at->right, chosen));
    }
}

static double text_value(const struct run *run, const char *text, size_t number)
{
    if (strcmp(text, "blocking") == 0)
        return BLOCKING;
    if (strcmp(text, "nonblocking") == 0 || strcmp(text, "non-blocking") == 0)
        return NONBLOCKING;
    const uint32_t known = names_find(&run->texts, text);
    return known || !*text ? known : FIRST_UNKNOWN_TEXT - (double)number;
}

static int by_pair(const struct message *a, const struct message *b)
{
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

static int by_pair_then_time(const void *first, const void *second)
{
    const struct message *a = ((const struct operation *)first)->message;
    const struct message *b = ((const struct operation *)second)->message;
    return by_pair(a, b) ? by_pair(a, b) : ORDER(a, b);
}

static void count_pairs(struct evaluator *evaluator)
{
    struct operation *items = evaluator->operations.items;
    array_sort(&evaluator->operations, by_pair_then_time);
    for (size_t first = 0, end = 0; first < evaluator->operations.count; first = end) {
        while (end < evaluator->operations.count &&
               by_pair(items[first].message, items[end].message) == 0)
            end++;
        for (size_t i = first; i < end; i++)
            items[i].pair_messages = (uint32_t)MIN(end - first, UINT32_MAX);
    }
}

/* One side of a message, within the call that completed it. */
struct side {
    uint32_t node;
    bool is_send;
    int64_t start, end, ready; /* the other side began at `ready` */
    struct delay *delay;
};

static int64_t start_of_completion(const struct trace *trace, uint32_t node,
                                   const struct call *call)
{
    if (!(call->flags & EVENT_NONBLOCKING) || call->start == call->end)
        return call->start;
    struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, call->end - 1);
    struct span span;
    const bool is_idle = trace_next_span(&cursor, &span) && span.value < SPAN_OVERVIEW &&
                         !trace_is_running(trace, span.value);
    return is_idle ? MAX(span.start, call->start) : call->end;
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
    if (a->is_send != b->is_send)
        return ORDER(a->is_send, b->is_send);
    return a->ready != b->ready ? ORDER(a->ready, b->ready) : ORDER(a->delay, b->delay);
}

static void share_call(const struct side *sides, int64_t count)
{
    int64_t time = sides->start;
    for (const struct side *side = sides; side < sides + count; side++) {
        const bool is_buffered = side->is_send && side->ready >= side->end;
        side->delay->wait = is_buffered ? 0 : CLAMP(side->ready, time, side->end) - time;
        time += side->delay->wait;
    }
    for (int64_t i = 0; i < count; i++) {
        sides[i].delay->transfer = (sides->end - time) / (count - i);
        time += sides[i].delay->transfer;
    }
}

/* Fills in the time that each send and receive cost its node. For a non-blocking one that is the
 * call which completed it, and a call that completes several is shared out among them. */
static bool measure_delays(struct operation *operations, size_t count, const struct trace *trace)
{
    struct side *sides = calloc(2 * count + 1, sizeof *sides);
    if (!sides)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct message *message = operations[i].message;
        const struct call *send = &message->send, *receive = &message->receive;
        sides[2 * i] = (struct side){
            message->from, true,           start_of_completion(trace, message->from, send),
            send->end,     receive->start, &operations[i].send};
        sides[2 * i + 1] = (struct side){
            message->to,  false,       start_of_completion(trace, message->to, receive),
            receive->end, send->start, &operations[i].receive};
    }
    array_qsort(sides, 2 * count, sizeof *sides, by_call_then_turn);
    for (size_t first = 0, end = 0; first < 2 * count; first = end) {
        while (end < 2 * count && by_call(&sides[first], &sides[end]) == 0)
            end++;
        share_call(sides + first, (int64_t)(end - first));
    }
    free(sides);
    return true;
}

/* Both ends wait while the sender waits for the line. */
static void take_out_bus_wait(struct operation *operation, const struct trace *trace)
{
    const struct message *message = operation->message;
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

bool evaluator_init(struct evaluator *evaluator, const struct rules *rules,
                    const struct trace *trace, const struct messages *messages, int64_t from,
                    int64_t to)
{
    const struct run *run = trace_run(trace);
    *evaluator = (struct evaluator){rules, run,
                                    .texts = calloc(rules->texts.texts.count + 1, sizeof(double))};
    if (!evaluator->texts)
        return false;
    for (uint32_t i = 0; i <= rules->texts.texts.count; i++)
        evaluator->texts[i] = text_value(run, names_text(&rules->texts, i), i);
    for (size_t i = messages_first_after(messages, from); i < messages->list.count; i++) {
        const struct message *message = &messages->list.items[i];
        if (!message_is_complete(message) || message_end(message) < from ||
            message_end(message) > to)
            continue;
        if (!array_push(&evaluator->operations, (struct operation){.message = message}))
            return false;
    }
    if (!measure_delays(evaluator->operations.items, evaluator->operations.count, trace))
        return false;
    for (size_t i = 0; i < evaluator->operations.count; i++) {
        struct operation *at = &evaluator->operations.items[i];
        evaluator->globals[GLOBAL_COMMUNICATION_TIME] +=
            seconds(at->send.wait + at->send.transfer) +
            seconds(at->receive.wait + at->receive.transfer);
        take_out_bus_wait(at, trace);
    }
    count_pairs(evaluator);
    evaluator->globals[GLOBAL_TIME] = seconds(to - from);
    evaluator->globals[GLOBAL_MESSAGES] = (double)evaluator->operations.count;
    evaluator->globals[GLOBAL_PROCESSES] = (double)run->nodes.count;
    return true;
}

void evaluator_free(struct evaluator *evaluator)
{
    free(evaluator->operations.items);
    free(evaluator->texts);
}
