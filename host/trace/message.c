#include "host/trace/message.h"

#include "base/hash.h"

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

bool message_is_complete(const struct message *message)
{
    return message->send.exists && message->receive.exists &&
           !((message->send.flags | message->receive.flags) & EVENT_UNFINISHED);
}

bool message_is_unmatched(const struct message *message, const struct run *run)
{
    const uint32_t absent = message->send.exists ? message->to : message->from;
    if ((message->send.exists && message->receive.exists) || absent == NET_HOST ||
        (message->send.flags | message->receive.flags) & EVENT_PARTNER_LOST)
        return false;
    if (absent >= run->nodes.count)
        return true;
    const struct run_node *peer = &run->nodes.items[absent];
    /* A call that never returned cannot have been answered in the part of a ring that is lost. */
    const bool is_open = (message->send.flags | message->receive.flags) & EVENT_UNFINISHED;
    return peer->events_from < peer->events_to && peer->events_to == run->duration &&
           (peer->events_from == 0 || (is_open && peer->events_from <= message_start(message)));
}
