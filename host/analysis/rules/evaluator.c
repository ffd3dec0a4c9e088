#include "host/analysis/rules/evaluator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A text's value is its number among the run's texts, or one of these. */
enum { BLOCKING = -1, NONBLOCKING = -2, FIRST_UNKNOWN_TEXT = -3 };

#define CALL_FIELDS(side)                                                                          \
    side "op_name", side "op_type", side "source_code", side "start_time", side "finish_time",     \
        side "wait_time", side "transfer_time", side "process_rank", side "bytes", side "tag"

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
    if (!delays_measure(evaluator->operations.items, evaluator->operations.count, trace))
        return false;
    for (size_t i = 0; i < evaluator->operations.count; i++) {
        const struct operation *at = &evaluator->operations.items[i];
        evaluator->globals[GLOBAL_COMMUNICATION_TIME] +=
            seconds(at->send.wait + at->send.transfer) +
            seconds(at->receive.wait + at->receive.transfer);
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
