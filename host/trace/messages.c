#include "host/trace/messages.h"

#include "host/trace/message_stream.h"

#include <stdlib.h>

struct message message_of_call(uint32_t node, const struct event *event)
{
    const bool is_send = event->kind == EVENT_SEND;
    struct message message = {.from = is_send ? node : event->peer,
                              .to = is_send ? event->peer : node,
                              .channel = event->channel,
                              .serial = event->serial};
    *(is_send ? &message.send : &message.receive) =
        (struct call){true,         event->flags, event->name,  event->source,
                      event->start, event->end,   event->value, event->tag};
    return message;
}

int64_t message_start(const struct message *message)
{
    return MIN(message->send.exists ? message->send.start : INT64_MAX,
               message->receive.exists ? message->receive.start : INT64_MAX);
}

int64_t message_end(const struct message *message)
{
    return MAX(message->send.end, message->receive.end);
}

int message_channel_order(const struct message *a, const struct message *b)
{
    if (a->from != b->from)
        return ORDER(a->from, b->from);
    return a->to != b->to ? ORDER(a->to, b->to) : ORDER(a->channel, b->channel);
}

int message_order(const struct message *a, const struct message *b)
{
    if (message_start(a) != message_start(b))
        return ORDER(message_start(a), message_start(b));
    const int order = message_channel_order(a, b);
    return order ? order : ORDER(a->serial, b->serial);
}

uint32_t message_channel_hash(const struct message *message)
{
    const uint64_t pair = hash_of_number((uint64_t)message->from << 32 | message->to);
    return hash_of_number(pair << 32 | message->channel);
}

static int in_order(const void *a, const void *b)
{
    return message_order(a, b);
}

bool messages_pair(struct messages *messages, const struct trace *trace, struct error *error)
{
    *messages = (struct messages){0};
    struct message_stream stream;
    message_stream_open(&stream, trace, trace_run(trace)->duration, SIZE_MAX);
    message_stream_read(&stream, SIZE_MAX, &messages->list);
    const bool failed = stream.failed;
    message_stream_close(&stream);
    if (failed)
        return fail_memory(error);
    array_sort(&messages->list, in_order);
    messages->reach = calloc(messages->list.count + 1, sizeof *messages->reach);
    if (!messages->reach)
        return fail_memory(error);
    for (size_t i = 0; i < messages->list.count; i++)
        messages->reach[i] =
            MAX(message_end(&messages->list.items[i]), i ? messages->reach[i - 1] : 0);
    return true;
}

void messages_free(struct messages *messages)
{
    free(messages->list.items);
    free(messages->reach);
    *messages = (struct messages){0};
}

size_t messages_first_after(const struct messages *messages, int64_t time)
{
    size_t found;
    array_bisect(found, 0, messages->list.count, messages->reach[found] < time);
    return found;
}

bool message_is_complete(const struct message *message)
{
    return message->send.exists && message->receive.exists &&
           !((message->send.flags | message->receive.flags) & EVENT_UNFINISHED);
}

bool message_is_unmatched(const struct message *message, const struct run *run)
{
    const uint32_t absent = message->send.exists ? message->to : message->from;
    if ((message->send.exists && message->receive.exists) || absent == NET_HOST)
        return false;
    if (absent >= run->nodes.count)
        return true;
    const struct run_node *peer = &run->nodes.items[absent];
    /* A call that never returned cannot have been answered in the part of a ring that is lost. */
    const bool is_open = (message->send.flags | message->receive.flags) & EVENT_UNFINISHED;
    return peer->events_from < peer->events_to && peer->events_to == run->duration &&
           (peer->events_from == 0 || (is_open && peer->events_from <= message_start(message)));
}
