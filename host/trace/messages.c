#include "host/trace/messages.h"

#include <stdlib.h>

struct gatherer {
    struct messages *messages;
    uint32_t node;
};

static bool add_call(void *context, const struct event *event)
{
    const struct gatherer *gatherer = context;
    if (!event_is_call(event))
        return true;
    const bool is_send = event->kind == EVENT_SEND;
    struct message message = {.from = is_send ? gatherer->node : event->peer,
                              .to = is_send ? event->peer : gatherer->node,
                              .channel = event->channel,
                              .serial = event->serial};
    *(is_send ? &message.send : &message.receive) =
        (struct call){true,         event->flags, event->name,  event->source,
                      event->start, event->end,   event->value, event->tag};
    return array_push(&gatherer->messages->list, message);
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

static int by_identity(const struct message *a, const struct message *b)
{
    if (a->from != b->from || a->to != b->to)
        return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
    return a->channel != b->channel ? ORDER(a->channel, b->channel) : ORDER(a->serial, b->serial);
}

/* Serials come round again after a reset, and then time tells the calls apart. */
static int by_identity_then_time(const void *a, const void *b)
{
    const int order = by_identity(a, b);
    return order ? order : ORDER(message_start(a), message_start(b));
}

static int by_time_then_identity(const void *a, const void *b)
{
    const int order = ORDER(message_start(a), message_start(b));
    return order ? order : by_identity(a, b);
}

static void join_calls(struct messages *messages)
{
    struct message *items = messages->list.items;
    size_t kept = 0;
    for (size_t i = 0; i < messages->list.count; i++) {
        struct message *last =
            kept > 0 && by_identity(&items[kept - 1], &items[i]) == 0 ? &items[kept - 1] : NULL;
        if (last && items[i].send.exists && !last->send.exists)
            last->send = items[i].send;
        else if (last && items[i].receive.exists && !last->receive.exists)
            last->receive = items[i].receive;
        else
            items[kept++] = items[i];
    }
    messages->list.count = kept;
}

bool messages_pair(struct messages *messages, const struct trace *trace, struct error *error)
{
    const struct run *run = trace_run(trace);
    *messages = (struct messages){0};
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (!trace_visit_events(trace, node, 0, run->duration, add_call,
                                &(struct gatherer){messages, node}))
            return fail_memory(error);
    array_sort(&messages->list, by_identity_then_time);
    join_calls(messages);
    array_sort(&messages->list, by_time_then_identity);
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
