#include "host/analysis/time/calls.h"

#include <stdlib.h>

/* One node's part in a collective. The parts of one collective agree in channel and serial. */
struct member {
    uint32_t node, channel, serial;
    int64_t start, end;
};

struct members {
    ARRAY(struct member) list;
    uint32_t node; /* whose events are being read */
};

static bool add_member(void *context, const struct event *event)
{
    struct members *members = context;
    return event->kind != EVENT_COLLECTIVE || event->flags & EVENT_UNFINISHED ||
           array_push(&members->list, (struct member){members->node, event->channel, event->serial,
                                                      event->start, event->end});
}

static int by_collective_then_start(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    if (a->channel != b->channel)
        return ORDER(a->channel, b->channel);
    return a->serial != b->serial ? ORDER(a->serial, b->serial) : ORDER(a->start, b->start);
}

/* The last member to begin before this one ended, which may be itself. */
static const struct member *find_awaited(const struct members *members, size_t own)
{
    struct member at_end = members->list.items[own];
    at_end.start = at_end.end;
    size_t after;
    array_bisect(after, own + 1, members->list.count,
                 by_collective_then_start(&members->list.items[after], &at_end) < 0);
    return &members->list.items[after - 1];
}

static bool add_collectives(peer_calls *calls, const struct trace *trace)
{
    const struct run *run = trace_run(trace);
    struct members members = {0};
    bool ok = true;
    for (; ok && members.node < run->nodes.count; members.node++)
        ok = trace_visit_events(trace, members.node, 0, run->duration, add_member, &members);
    array_sort(&members.list, by_collective_then_start);
    for (size_t i = 0; ok && i < members.list.count; i++) {
        const struct member *own = &members.list.items[i], *last = find_awaited(&members, i);
        ok = array_push(
            calls, (struct peer_call){own->node, last->node, own->start, own->end, last->start});
    }
    free(members.list.items);
    return ok;
}

static bool add_message(peer_calls *calls, const struct message *message)
{
    const struct call *send = &message->send, *receive = &message->receive;
    const int64_t awaited = receive->start < send->end ? receive->start : 0; /* else buffered */
    return array_push(calls, (struct peer_call){message->from, message->to, send->start, send->end,
                                                awaited}) &&
           array_push(calls, (struct peer_call){message->to, message->from, receive->start,
                                                receive->end, send->start});
}

static int by_node_then_end(const void *first, const void *second)
{
    const struct peer_call *a = first, *b = second;
    if (a->node != b->node)
        return ORDER(a->node, b->node);
    /* Of those that end together, the one whose peer came last held the node up. */
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(b->peer_start, a->peer_start);
}

bool calls_list(peer_calls *calls, const struct trace *trace, const struct messages *messages,
                int64_t from)
{
    bool ok = true;
    for (size_t i = messages_first_after(messages, from); ok && i < messages->list.count; i++)
        if (messages->list.items[i].send.exists && messages->list.items[i].receive.exists)
            ok = add_message(calls, &messages->list.items[i]);
    ok = ok && add_collectives(calls, trace);
    array_sort(calls, by_node_then_end);
    return ok;
}
