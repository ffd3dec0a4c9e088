#include "host/analysis/rules/evaluator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A text's value is its number among the run's texts, or one of these. */
enum { BLOCKING = -1, NONBLOCKING = -2, FIRST_UNKNOWN_TEXT = -3 };

/* A message's share of the memory: as an operation, as a partner in a rule, and as a lone call. */
enum { BYTES_PER_MESSAGE = 512, SMALLEST_BATCH = 1024 };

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
    const struct message *message = &operation->message;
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

static uint64_t pair_of(const struct operation *operation)
{
    return (uint64_t)operation->message.from << 32 | operation->message.to;
}

static bool count_in_pair(struct id_map *counts, const struct operation *operation)
{
    const uint32_t count = id_map_get(counts, pair_of(operation));
    return id_map_set(counts, pair_of(operation),
                      count == ID_ABSENT ? 1 : MIN(count + 1, ID_ABSENT - 1));
}

static long double total_of(struct delay delay)
{
    return (long double)(delay.wait + delay.bus_wait + delay.transfer);
}

/* Reads the whole window for the values that depend on it, and keeps one batch at most. */
static void survey(struct evaluator *evaluator)
{
    long double time = 0;
    size_t count = 0;
    for (struct operation next; operation_stream_next(&evaluator->stream, &next); count++) {
        time += total_of(next.send) + total_of(next.receive);
        evaluator->failed |=
            !count_in_pair(&evaluator->pair_messages, &next) ||
            (count < evaluator->batch_size && !array_push(&evaluator->operations, next));
    }
    evaluator->failed |= evaluator->stream.failed;
    evaluator->globals[GLOBAL_COMMUNICATION_TIME] = (double)(time / 1e9);
    evaluator->globals[GLOBAL_MESSAGES] = (double)count;
    operation_stream_close(&evaluator->stream);
}

void evaluator_init(struct evaluator *evaluator, const struct rules *rules,
                    const struct trace *trace, int64_t from, int64_t to, int64_t memory)
{
    const struct run *run = trace_run(trace);
    const size_t batch_size = (size_t)CLAMP(memory / BYTES_PER_MESSAGE, SMALLEST_BATCH, INT32_MAX);
    const size_t most_lone = MAX(batch_size, MESSAGE_STREAM_LONE);
    *evaluator = (struct evaluator){rules, run, .batch_size = batch_size,
                                    .texts = calloc(rules->texts.texts.count + 1, sizeof(double))};
    evaluator->failed = !evaluator->texts;
    for (uint32_t i = 0; evaluator->texts && i <= rules->texts.texts.count; i++)
        evaluator->texts[i] = text_value(run, names_text(&rules->texts, i), i);
    evaluator->globals[GLOBAL_TIME] = seconds(to - from);
    evaluator->globals[GLOBAL_PROCESSES] = (double)run->nodes.count;
    operation_stream_open(&evaluator->stream, trace, from, to, most_lone);
    survey(evaluator);
    if (evaluator->globals[GLOBAL_MESSAGES] > (double)batch_size) {
        evaluator->operations.count = 0;
        operation_stream_open(&evaluator->stream, trace, from, to, most_lone);
    }
}

bool evaluator_next_batch(struct evaluator *evaluator)
{
    const size_t margin = evaluator->batch_size / 4;
    evaluator->first = MIN(evaluator->end, margin);
    const size_t dropped = evaluator->end - evaluator->first;
    evaluator->operations.count -= dropped;
    if (dropped > 0)
        memmove(evaluator->operations.items, evaluator->operations.items + dropped,
                evaluator->operations.count * sizeof *evaluator->operations.items);
    for (struct operation next; evaluator->operations.count <= evaluator->batch_size &&
                                operation_stream_next(&evaluator->stream, &next);)
        evaluator->failed |= !array_push(&evaluator->operations, next);
    evaluator->failed |= evaluator->stream.failed;
    const size_t count = evaluator->operations.count;
    for (size_t i = 0; i < count; i++) {
        struct operation *operation = &evaluator->operations.items[i];
        operation->pair_messages = id_map_get(&evaluator->pair_messages, pair_of(operation));
    }
    evaluator->end = count > evaluator->batch_size ? count - margin : count;
    return !evaluator->failed && evaluator->first < evaluator->end;
}

void evaluator_free(struct evaluator *evaluator)
{
    operation_stream_close(&evaluator->stream);
    id_map_free(&evaluator->pair_messages);
    free(evaluator->operations.items);
    free(evaluator->texts);
}
