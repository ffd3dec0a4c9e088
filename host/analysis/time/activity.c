/* A node waits while its end of a wire is ready and the other is not, and transfers while both
 * are. That needs no pairing of transfers, so it also holds where a log has lost some. */
#include "host/analysis/time/activity.h"

#include "host/trace/bus_transfers.h"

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
    const struct lanes *lanes;
    struct bus_transfers transfers;
    peer_calls calls;
    size_t next_call;
    uint32_t node;
    bool has_links;       /* it has link tracks */
    struct interval seen; /* in which they and its bus tracks all have detail */
    int64_t time;         /* up to which the node has stretches */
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

/* One of the node's lanes, and a time for which it is on. */
struct use {
    const struct bank *bank;
    uint32_t lane; /* within the bank */
    const struct interval *on;
};

static struct net_end far_end_of(struct use use)
{
    return use.bank->far[use.lane % NET_BANK_LINKS];
}

static uint32_t link_of(struct use use)
{
    return track_bank(use.bank->track) * NET_BANK_LINKS + lane_link(use.lane);
}

static void add_on_wire(struct reader *reader, struct use use, int64_t end)
{
    const struct net_end far = far_end_of(use);
    const struct bank *far_bank = lanes_bank(reader->lanes, far.node, link_track(far.link));
    const interval_list *opposite = &far_bank->on[lane_facing(use.lane, far) % TRACK_LANES];
    const struct interval own = *use.on, seen = far_bank->detail;
    const uint32_t peer = far.node;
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

/* The wait in which the node's lane was left at the end of the run, or NULL. */
static const struct run_wait *final_wait(const struct reader *reader, struct use use)
{
    const struct run *run = trace_run(reader->trace);
    const struct run_node *node = &run->nodes.items[reader->node];
    const enum wait_kind kind = lane_is_input(use.lane) ? WAIT_RECEIVE : WAIT_SEND;
    for (size_t i = 0; use.on->end == run->duration && i < node->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[node->first_wait + i];
        if (wait->kind == kind && wait->link == link_of(use))
            return wait;
    }
    return NULL;
}

/* The part of a use of a bus that no transfer follows. */
static void add_bus_tail(struct reader *reader, struct use use, uint32_t bus, int64_t end)
{
    const bool is_receive = lane_is_input(use.lane);
    const int64_t middle = use.on->start + (use.on->end - use.on->start) / 2;
    const struct bus_transfer *last =
        bus_transfer_after(&reader->transfers, reader->node, is_receive, bus, middle);
    const struct run_wait *wait = final_wait(reader, use);
    if (last && last->start < use.on->end && use.on->end < reader->activity->to)
        add(reader, end, TIME_TRANSFER, is_receive ? last->sender : last->receiver);
    else if (wait && wait->peer >= reader->activity->node_count &&
             !bus_transfer_after(&reader->transfers, NET_NONE, true, bus, reader->activity->to - 1))
        add(reader, end, TIME_SLEEP, NET_NONE); /* no one node is the reason */
    else
        add(reader, end, TIME_WAIT, wait ? wait->peer : NET_NONE);
}

/* Whether the node will send on the bus before its open receive can have been answered. Something
 * else wakes it, then, and the receive belongs to another of its processes. */
static bool sends_first(const struct reader *reader, struct use use, uint32_t bus,
                        const struct bus_transfer *answer)
{
    const struct interval *send =
        intervals_after(&use.bank->on[use.lane % NET_BANK_LINKS], reader->time);
    const struct bus_transfer *untold =
        bus_transfer_after(&reader->transfers, NET_NONE, true, bus, reader->time);
    return send && send->start > reader->time && send->start < use.on->end &&
           (!answer || send->start < answer->ready) && (!untold || send->start < untold->ready);
}

/* Adds at least one stretch, or moves on to `end`. */
static void add_on_bus(struct reader *reader, struct use use, uint32_t bus, int64_t end)
{
    const bool is_receive = lane_is_input(use.lane);
    const struct bank *line = lanes_bank(reader->lanes, reader->node, bus_track(link_of(use)));
    const struct interval seen =
        is_receive ? (struct interval){reader->transfers.detail_from[bus], end} : line->detail;
    add(reader, reader->time < seen.end ? MIN(end, seen.start) : end, TIME_NO_DETAIL, NET_NONE);
    const struct bus_transfer *next =
        bus_transfer_after(&reader->transfers, reader->node, is_receive, bus, reader->time);
    if (is_receive && sends_first(reader, use, bus, next)) {
        add(reader, end, TIME_SLEEP, NET_NONE);
        return;
    }
    if (next && next->start < use.on->end) {
        const uint32_t peer = is_receive ? next->sender : next->receiver;
        add(reader, MIN(end, next->ready), TIME_WAIT, peer);
        add(reader, MIN(end, next->start), TIME_BUS_WAIT, NET_NONE);
        add(reader, MIN(end, next->end), TIME_TRANSFER, peer);
        return;
    }
    const struct interval *queued =
        is_receive ? NULL : intervals_after(&line->on[use.lane], reader->time);
    const bool is_queued = queued && queued->start < end;
    add_bus_tail(reader, use, bus, is_queued ? queued->start : end);
    if (is_queued)
        add(reader, MIN(end, queued->end), TIME_BUS_WAIT, NET_NONE);
}

/* The node's own end is ready up to `end`. */
static void add_on_lane(struct reader *reader, struct use use, int64_t end)
{
    if (far_end_of(use).node != NET_NONE) {
        add_on_wire(reader, use, end);
        return;
    }
    const uint32_t bus =
        link_index_get(&trace_run(reader->trace)->links, reader->node, link_of(use), LINK_BUS);
    if (bus != NET_NONE)
        add_on_bus(reader, use, bus, end);
    else
        add(reader, end, TIME_SLEEP, NET_NONE);
}

/* At the far end of an input's wire; or on its bus, that of the first transfer that it took. */
static struct net_end sender_of(const struct reader *reader, struct use use)
{
    const struct run *run = trace_run(reader->trace);
    const uint32_t bus = link_index_get(&run->links, reader->node, link_of(use), LINK_BUS);
    const struct bus_transfer *taken =
        bus != NET_NONE
            ? bus_transfer_after(&reader->transfers, reader->node, true, bus, use.on->start)
            : NULL;
    return taken && taken->start < use.on->end
               ? (struct net_end){taken->sender,
                                  run_link_to_bus(run, taken->sender, &run->buses.items[bus])}
               : far_end_of(use);
}

/* An ALT sets no link bit. It shows as an input whose sender got ready as the node woke. */
static uint32_t alt_sender(const struct reader *reader, struct use use, int64_t woke)
{
    const struct run_node *nodes = trace_run(reader->trace)->nodes.items;
    const struct net_end far = sender_of(reader, use);
    if (!lane_is_input(use.lane) || far.node == NET_NONE)
        return NET_NONE;
    const double slack = (double)MAX(nodes[reader->node].clock_error, 0) +
                         (double)MAX(nodes[far.node].clock_error, 0);
    const struct interval *ready = intervals_after(
        lanes_on(reader->lanes, far.node, TRACK_LINKS, LANE_OUTPUT(far.link)), woke);
    const int64_t latency = (woke - reader->time) / 4; /* more, and a timer must have woken it */
    const double lateness = ready ? (double)(ready->start - woke) : INFINITY;
    return lateness >= -(double)latency - slack && lateness <= slack ? far.node : NET_NONE;
}

/* False if the link tracks have no reason for the idle time. */
static bool add_by_links(struct reader *reader, int64_t end)
{
    struct use now = {0}, next = {0};
    for_each_bank (bank, reader->lanes, reader->node) {
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++) {
            const struct interval *own = intervals_after(&bank->on[lane], reader->time);
            /* Of several waits, the one that ends first is the one that held the node up. */
            if (own && own->start <= reader->time && (!now.on || own->end < now.on->end))
                now = (struct use){bank, lane, own};
            if (own && own->start > reader->time && (!next.on || own->start < next.on->start))
                next = (struct use){bank, lane, own};
        }
    }
    const int64_t until = next.on ? MIN(end, next.on->start) : end;
    const uint32_t sender = next.on && !now.on ? alt_sender(reader, next, until) : NET_NONE;
    if (now.on)
        add_on_lane(reader, now, MIN(until, now.on->end));
    else if (sender != NET_NONE || until < end)
        add(reader, until, sender != NET_NONE ? TIME_WAIT : TIME_SLEEP, sender);
    return now.on || sender != NET_NONE || until < end;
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

static void find_link_detail(struct reader *reader)
{
    const uint32_t tracks = trace_tracks(reader->trace, reader->node);
    reader->has_links = tracks & LINK_TRACKS;
    reader->seen = reader->lanes->window;
    for (const struct bank *bank = &reader->lanes->banks.items[reader->node];
         bank && reader->has_links; bank = lanes_next(reader->lanes, bank))
        if (bank->track < TRACK_BUSES || tracks >> bank->track & 1)
            reader->seen = interval_meet(reader->seen, bank->detail);
}

static void add_idle(struct reader *reader, int64_t end)
{
    const struct run *run = trace_run(reader->trace);
    const struct run_node *node = &run->nodes.items[reader->node];
    const bool has_stopped = run_node_has_stopped(node);
    const int64_t stop = node->since == RUN_UNKNOWN ? end : MIN(end, node->since);
    const int64_t live_until = has_stopped ? stop : end;
    const int64_t seen_until = MIN(live_until, reader->seen.end);
    add(reader, MIN(live_until, reader->seen.start), TIME_NO_DETAIL, NET_NONE);
    while (reader->time < seen_until && ((reader->has_links && add_by_links(reader, seen_until)) ||
                                         add_by_messages(reader, seen_until)))
        continue;
    if (seen_until < live_until) {
        add(reader, seen_until, TIME_SLEEP, NET_NONE);
        add(reader, live_until, TIME_NO_DETAIL, NET_NONE);
    }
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
    find_link_detail(reader);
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

bool activity_read(struct activity *activity, const struct lanes *lanes,
                   const struct messages *messages)
{
    const struct trace *trace = lanes->trace;
    const int64_t from = lanes->window.start, to = lanes->window.end;
    const size_t count = trace_run(trace)->nodes.count;
    *activity = (struct activity){from, to, count, .first = calloc(count + 1, sizeof(size_t))};
    struct reader reader = {.activity = activity, .trace = trace, .lanes = lanes};
    reader.failed = !activity->first || !list_calls(&reader.calls, trace, messages, from) ||
                    !bus_transfers_find(&reader.transfers, lanes, messages);
    for (; !reader.failed && reader.node < count; reader.node++) {
        read_node(&reader);
        activity->first[reader.node + 1] = activity->stretches.count;
    }
    free(reader.calls.items);
    bus_transfers_free(&reader.transfers);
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
