#include "host/trace/message_stream.h"

#include "host/trace/event_edges.h"

#include <stdlib.h>

enum { FEWEST_TO_TIDY = 1024 };

struct call_source {
    uint32_t node;
    struct event_edges edges;
    struct message next;
};

/* False if it has no more. */
static bool advance(struct message_stream *stream, struct call_source *source)
{
    for (struct event_edge edge; event_edges_next(&source->edges, &edge);) {
        if (!edge.is_end) {
            source->next = message_of_call(source->node, edge.event);
            return true;
        }
    }
    stream->failed |= source->edges.failed;
    event_edges_close(&source->edges);
    return false;
}

static struct due due_of(const struct message_stream *stream, size_t source)
{
    return (struct due){message_start(&stream->sources.items[source].next), source, source};
}

void message_stream_open(struct message_stream *stream, const struct trace *trace, int64_t to,
                         size_t most_lone)
{
    *stream = (struct message_stream){.most_lone = most_lone, .tidy_at = FEWEST_TO_TIDY};
    for (uint32_t node = 0; !stream->failed && node < trace_run(trace)->nodes.count; node++) {
        struct call_source source = {.node = node};
        event_edges_open(&source.edges, trace, node, 0, to, 1U << EVENT_SEND | 1U << EVENT_RECEIVE);
        if (!advance(stream, &source))
            continue;
        if (array_push(&stream->sources, source)) {
            stream->failed =
                !time_queue_add(&stream->queue, due_of(stream, stream->sources.count - 1));
        } else {
            stream->failed = true;
            event_edges_close(&source.edges);
        }
    }
}

static uint32_t hash_of_message(const struct message *message)
{
    return hash_of_number((uint64_t)message_channel_hash(message) << 32 | message->serial);
}

static bool has_call(const struct message *message)
{
    return message->send.exists || message->receive.exists;
}

static void give(struct message_stream *stream, struct message *place, message_list *list)
{
    if (has_call(place))
        stream->failed |= !array_push(list, *place);
    place->send = place->receive = (struct call){0};
}

static void keep(struct message_stream *stream, const struct message *call)
{
    stream->failed |=
        !array_push(&stream->lone, *call) || !hash_add(&stream->index, hash_of_message(call));
}

/* Closes up the empty places, since the index cannot forget one. */
static void tidy(struct message_stream *stream, message_list *list)
{
    const size_t count = stream->lone.count;
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        left += has_call(&stream->lone.items[i]);
    hash_free(&stream->index);
    stream->lone.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct message *place = &stream->lone.items[i];
        if (!has_call(place))
            continue;
        if (left > stream->most_lone && message_end(place) < stream->now) {
            give(stream, place, list);
            left--;
        } else {
            keep(stream, place);
        }
    }
    stream->tidy_at = left + MAX(left / 4, FEWEST_TO_TIDY);
}

static struct message *find_place(const struct message_stream *stream, const struct message *call)
{
    struct hash_search search = {.hash = hash_of_message(call)};
    for (uint32_t number; (number = hash_next(&stream->index, &search));) {
        struct message *place = &stream->lone.items[number - 1];
        if (place->serial == call->serial && message_channel_order(place, call) == 0)
            return place;
    }
    return NULL;
}

static void take(struct message_stream *stream, const struct message *call, message_list *list)
{
    struct message *place = find_place(stream, call);
    if (!place) {
        keep(stream, call);
    } else if (call->send.exists && place->receive.exists) {
        place->send = call->send;
        give(stream, place, list);
    } else if (call->receive.exists && place->send.exists) {
        place->receive = call->receive;
        give(stream, place, list);
    } else { /* serials come round again after a reset */
        give(stream, place, list);
        *place = *call;
    }
}

bool message_stream_read(struct message_stream *stream, size_t call_count, message_list *list)
{
    list->count = 0;
    if (stream->queue.count == 0)
        return false;
    for (size_t i = 0; i < call_count && stream->queue.count > 0 && !stream->failed; i++) {
        const size_t first = stream->queue.items[0].what;
        take(stream, &stream->sources.items[first].next, list);
        if (advance(stream, &stream->sources.items[first]))
            time_queue_replace_first(&stream->queue, due_of(stream, first));
        else
            time_queue_remove_first(&stream->queue);
        stream->now = stream->queue.count > 0 ? stream->queue.items[0].time : INT64_MAX;
        if (stream->lone.count >= stream->tidy_at)
            tidy(stream, list);
    }
    for (size_t i = 0; stream->queue.count == 0 && i < stream->lone.count; i++)
        give(stream, &stream->lone.items[i], list);
    return !stream->failed;
}

void message_stream_close(struct message_stream *stream)
{
    for (size_t i = 0; i < stream->sources.count; i++)
        event_edges_close(&stream->sources.items[i].edges);
    free(stream->sources.items);
    free(stream->queue.items);
    free(stream->lone.items);
    hash_free(&stream->index);
    *stream = (struct message_stream){0};
}
