/* A node waits while its end of a wire is ready and the other is not, and transfers while both
 * are. That needs no pairing of transfers, so it also holds where a log has lost some. */
#include "host/analysis/time/activity.h"

#include <stdlib.h>

/* A send, receive or collective call in the event log, with the peer that it awaited. */
struct peer_call {
    uint32_t node, peer;
    int64_t start, end;
    int64_t peer_start; /* when the peer made its own call */
};

typedef ARRAY(struct peer_call) peer_calls;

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

/* By node, and then by end. Messages that are over by `from` may be left out. */
static bool list_calls(peer_calls *calls, const struct trace *trace,
                       const struct messages *messages, int64_t from)
{
    bool ok = true;
    for (size_t i = messages_first_after(messages, from); ok && i < messages->list.count; i++)
        if (messages->list.items[i].send.exists && messages->list.items[i].receive.exists)
            ok = add_message(calls, &messages->list.items[i]);
    ok = ok && add_collectives(calls, trace);
    array_sort(calls, by_node_then_end);
    return ok;
}

struct reader {
    struct activity *activity;
    const struct trace *trace;
    const struct node_lanes *lanes;
    peer_calls calls;
    size_t next_call;
    uint32_t node;
    int64_t time; /* up to which the node has stretches */
    bool failed;
};

static inline void add(struct reader *reader, int64_t end, enum time_kind kind, uint32_t peer)
{
    struct activity *activity = reader->activity;
    if (end <= reader->time)
        return;
    struct stretch *last = reader->time > activity->from
                               ? &activity->stretches.items[activity->stretches.count - 1]
                               : NULL;
    if (last && last->kind == kind && last->peer == peer)
        last->end = end;
    else if (reader->failed || !array_push(&activity->stretches, (struct stretch){end, peer, kind}))
        reader->failed = true;
    reader->time = reader->failed ? activity->to : end;
}

/* The node's own end is ready throughout `own`. */
static void add_on_lane(struct reader *reader, uint32_t lane, struct interval own, int64_t end)
{
    const interval_list *opposite = lanes_opposite(reader->lanes, reader->node, lane);
    const uint32_t peer = reader->lanes[reader->node].far[lane % NET_BANK_LINKS].node;
    if (!opposite) {
        add(reader, end, TIME_SLEEP, NET_NONE);
        return;
    }
    const struct interval seen = reader->lanes[peer].detail;
    add(reader, MIN(end, seen.start), TIME_NO_DETAIL, NET_NONE);
    while (reader->time < MIN(end, seen.end)) {
        const struct interval *ready = intervals_after(opposite, reader->time);
        const struct interval *first = intervals_after(opposite, own.start);
        if (ready && ready->start < own.end) {
            add(reader, MIN(end, ready->start), TIME_WAIT, peer);
            add(reader, MIN(end, ready->end), TIME_TRANSFER, peer);
        } else {
            /* Time after the peer's last transfer is latency, unless the wait never ended. */
            const bool is_tail = first && first->start < own.end &&
                                 own.end < reader->activity->to &&
                                 (ready ? ready[-1] : opposite->items[opposite->count - 1]).end >
                                     own.start + (own.end - own.start) / 2;
            add(reader, MIN(end, seen.end), is_tail ? TIME_TRANSFER : TIME_WAIT, peer);
        }
    }
    add(reader, end, TIME_NO_DETAIL, NET_NONE);
}

/* An ALT sets no link bit. It shows as an input whose sender got ready as the node woke. */
static uint32_t alt_sender(const struct reader *reader, uint32_t lane, int64_t woke)
{
    const struct run_node *nodes = trace_run(reader->trace)->nodes.items;
    const interval_list *opposite = lanes_opposite(reader->lanes, reader->node, lane);
    const uint32_t peer = reader->lanes[reader->node].far[lane % NET_BANK_LINKS].node;
    if (lane < NET_BANK_LINKS || !opposite)
        return NET_NONE;
    const double slack =
        (double)MAX(nodes[reader->node].clock_error, 0) + (double)MAX(nodes[peer].clock_error, 0);
    const struct interval *ready = intervals_after(opposite, woke);
    const int64_t latency = (woke - reader->time) / 4; /* more, and a timer must have woken it */
    const double lateness = ready ? (double)(ready->start - woke) : INFINITY;
    return lateness >= -(double)latency - slack && lateness <= slack ? peer : NET_NONE;
}

/* False if the link track has no reason for the idle time. */
static bool add_by_links(struct reader *reader, int64_t end)
{
    const struct interval *on = NULL, *next = NULL;
    uint32_t on_lane = 0, next_lane = 0;
    for (uint32_t lane = 0; lane < TRACK_LANES; lane++) {
        const struct interval *own =
            intervals_after(&reader->lanes[reader->node].on[lane], reader->time);
        /* Of several waits, the one that ends first is the one that held the node up. */
        if (own && own->start <= reader->time && (!on || own->end < on->end))
            on = own, on_lane = lane;
        if (own && own->start > reader->time && (!next || own->start < next->start))
            next = own, next_lane = lane;
    }
    const int64_t until = next ? MIN(end, next->start) : end;
    const uint32_t sender = next && !on ? alt_sender(reader, next_lane, until) : NET_NONE;
    if (on)
        add_on_lane(reader, on_lane, *on, MIN(until, on->end));
    else if (sender != NET_NONE || until < end)
        add(reader, until, sender != NET_NONE ? TIME_WAIT : TIME_SLEEP, sender);
    return on || sender != NET_NONE || until < end;
}

static bool add_by_messages(struct reader *reader, int64_t end)
{
    for (; reader->next_call < reader->calls.count; reader->next_call++) {
        const struct peer_call *call = &reader->calls.items[reader->next_call];
        if (call->node < reader->node || (call->node == reader->node && call->end <= reader->time))
            continue;
        if (call->node > reader->node || call->start >= end)
            return false;
        add(reader, call->start, TIME_SLEEP, NET_NONE);
        add(reader, MIN(end, MIN(call->peer_start, call->end)), TIME_WAIT, call->peer);
        add(reader, MIN(end, call->end), TIME_TRANSFER, call->peer);
        return true;
    }
    return false;
}

/* A node that never woke again waited for whoever its header names, if only one can wake it. */
static uint32_t final_peer(const struct run *run, const struct run_node *node)
{
    const uint32_t peer =
        node->wait_count == 1 ? run->waits.items[node->first_wait].peer : NET_NONE;
    return peer < run->nodes.count ? peer : NET_NONE;
}

static void add_idle(struct reader *reader, int64_t end)
{
    const struct run *run = trace_run(reader->trace);
    const struct run_node *node = &run->nodes.items[reader->node];
    const bool has_stopped = run_node_has_stopped(node);
    const int64_t stop = node->since == RUN_UNKNOWN ? end : MIN(end, node->since);
    const int64_t live_until = has_stopped ? stop : end;
    const struct interval seen = reader->lanes[reader->node].detail;
    if (seen.start < seen.end)
        add(reader, MIN(live_until, seen.start), TIME_NO_DETAIL, NET_NONE);
    while (reader->time < live_until &&
           ((seen.start < seen.end && add_by_links(reader, live_until)) ||
            add_by_messages(reader, live_until)))
        continue;
    add(reader, stop, TIME_SLEEP, NET_NONE);
    const uint32_t peer = final_peer(run, node);
    add(reader, end, has_stopped ? TIME_ENDED : peer != NET_NONE ? TIME_WAIT : TIME_SLEEP, peer);
}

static void read_node(struct reader *reader)
{
    const struct activity *activity = reader->activity;
    struct span_cursor cursor =
        trace_seek(reader->trace, reader->node, TRACK_PROCESSOR, activity->from);
    reader->time = activity->from;
    for (struct span span; reader->time < activity->to && trace_next_span(&cursor, &span);) {
        const int64_t end = MIN(span.end, activity->to);
        if (span.value == SPAN_UNKNOWN || span.value == SPAN_OVERVIEW)
            add(reader, end, TIME_NO_DETAIL, NET_NONE);
        else if (trace_is_running(reader->trace, span.value))
            add(reader, end, TIME_WORK, NET_NONE);
        else
            add_idle(reader, end);
    }
    add(reader, activity->to, TIME_NO_DETAIL, NET_NONE);
}

bool activity_read(struct activity *activity, const struct trace *trace,
                   const struct node_lanes *lanes, const struct messages *messages, int64_t from,
                   int64_t to)
{
    const size_t count = trace_run(trace)->nodes.count;
    *activity = (struct activity){from, to, count, .first = calloc(count + 1, sizeof(size_t))};
    struct reader reader = {.activity = activity, .trace = trace, .lanes = lanes};
    reader.failed = !activity->first || !list_calls(&reader.calls, trace, messages, from);
    for (; !reader.failed && reader.node < count; reader.node++) {
        read_node(&reader);
        activity->first[reader.node + 1] = activity->stretches.count;
    }
    free(reader.calls.items);
    return !reader.failed;
}

void activity_free(struct activity *activity)
{
    free(activity->stretches.items);
    free(activity->first);
    *activity = (struct activity){0};
}

size_t activity_find(const struct activity *activity, uint32_t node, int64_t time)
{
    size_t found;
    array_bisect(found, activity->first[node], activity->first[node + 1] - 1,
                 activity->stretches.items[found].end <= time);
    return found;
}

int64_t activity_start(const struct activity *activity, uint32_t node, size_t stretch)
{
    return stretch == activity->first[node] ? activity->from
                                            : activity->stretches.items[stretch - 1].end;
}

void activity_sum(const struct activity *activity, uint32_t node, int64_t totals[TIME_KIND_COUNT])
{
    int64_t start = activity->from;
    for (size_t i = activity->first[node], end = activity->first[node + 1]; i < end; i++) {
        const struct stretch stretch = activity->stretches.items[i];
        totals[stretch.kind] += stretch.end - start;
        start = stretch.end;
    }
}
