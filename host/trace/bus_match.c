/* Each bus is taken in turn. A time for which a sender held the line may be several transfers, if
 * its clock did not tick between them, so a receiver claims it only up to some moment. */
#include "host/trace/bus_match.h"

#include <stdlib.h>

/* Firmware notes the end of a receive a little after the line is free: by this part of a hold. */
#define LONGEST_LAG 0.25

/* The holds that are looked at, on each side of the end of a receive. */
enum { NEIGHBOURS = 4 };

/* For survey(): close is within an eighth of a hold or one tick, and one receive in 50 may
 * be stray. */
enum { CLOSE_RATIO = 8, STRAY_RATIO = 50, FEWEST_CLOSE = 8 };

/* A node that has heard so many transfers, all from one sender, is taken to hear no other. */
enum { FEWEST_HEARD = 8 };

struct hold {
    struct bus_transfer transfer;
    bool is_logged, has_claimed_end;
};

struct claim {
    size_t hold;
    int64_t from, until; /* the first is on the receiver's clock, and may lie before the hold */
    uint32_t receiver;
};

/* The start or the end of a member's input, with the inputs that are open from then on. */
struct edge {
    int64_t time, input_start;
    uint32_t node;
    bool is_end, is_ambiguous;
    uint32_t open_count, open_nodes; /* the ids, joined by exclusive or */
};

struct send {
    int64_t start, end;
    uint32_t sender, receiver;
};

struct matcher {
    const struct run *run;
    const struct lanes *lanes;
    bus_transfer_list *transfers;
    struct id_map heard; /* by sender and receiver, how many transfers have been matched */

    /* Of the present bus: */
    const struct net_bus *bus;
    ARRAY(struct hold) holds;
    ARRAY(struct send) sends; /* from the event log; by sender, then end */
    ARRAY(struct claim) claims;
    ARRAY(struct edge) edges;
    struct interval holds_known, inputs_known; /* on every member */
    double shown_slack;                        /* see shown_slack() */
    bool failed;
};

struct send_reader {
    struct matcher *matcher;
    struct net_end end;
};

static bool add_send(void *context, const struct event *event)
{
    const struct send_reader *reader = context;
    const bool has_receiver = event->peer < reader->matcher->run->nodes.count;
    return event->kind != EVENT_SEND || event->channel != reader->end.link ||
           array_push(&reader->matcher->sends,
                      (struct send){event->start, event->end, reader->end.node,
                                    has_receiver ? event->peer : NET_NONE});
}

static void add_sends(struct matcher *matcher, struct net_end end)
{
    const interval_list *holds =
        lanes_on(matcher->lanes, end.node, TRACK_BUSES, LANE_HOLDS_LINE(end.link));
    if (holds->count > 0)
        matcher->failed |= !trace_visit_events(
            matcher->lanes->trace, end.node, holds->items[0].start,
            holds->items[holds->count - 1].end, add_send, &(struct send_reader){matcher, end});
}

static void add_member(struct matcher *matcher, struct net_end end)
{
    const struct lanes *lanes = matcher->lanes;
    const uint32_t number = (uint32_t)(matcher->bus - matcher->run->buses.items);
    const interval_list *holds = lanes_on(lanes, end.node, TRACK_BUSES, LANE_HOLDS_LINE(end.link));
    const interval_list *waits = lanes_on(lanes, end.node, TRACK_BUSES, LANE_AWAITS_LINE(end.link));
    for (size_t i = 0; i < holds->count; i++) {
        const struct interval held = holds->items[i],
                              *wait = intervals_after(waits, held.start - 1);
        const int64_t ready = wait ? MIN(wait->start, held.start) : held.start;
        matcher->failed |= !array_push(
            &matcher->holds,
            (struct hold){.transfer = {number, end.node, NET_NONE, ready, held.start, held.end}});
    }
    const interval_list *inputs = lanes_on(lanes, end.node, TRACK_LINKS, LANE_INPUT(end.link));
    for (size_t i = 0; i < 2 * inputs->count; i++) {
        const int64_t time = i % 2 ? inputs->items[i / 2].end : inputs->items[i / 2].start;
        matcher->failed |=
            !array_push(&matcher->edges,
                        (struct edge){time, inputs->items[i / 2].start, end.node, .is_end = i % 2});
    }

    const struct bank *line = lanes_bank(lanes, end.node, bus_track(end.link));
    matcher->holds_known = interval_meet(matcher->holds_known, line->detail);
    matcher->inputs_known = interval_meet(
        matcher->inputs_known, lanes_bank(lanes, end.node, link_track(end.link))->detail);
    if (run_node_is_unaligned(&matcher->run->nodes.items[end.node]))
        matcher->inputs_known.end = 0;
}

/* NET_NONE stands for all senders. */
static uint32_t count_heard(const struct matcher *matcher, uint32_t sender, uint32_t receiver)
{
    const uint32_t count = id_map_get(&matcher->heard, (uint64_t)sender << 32 | receiver);
    return count == ID_ABSENT ? 0 : count;
}

static void add_heard(struct matcher *matcher, uint32_t sender, uint32_t receiver)
{
    matcher->failed |= !id_map_set(&matcher->heard, (uint64_t)sender << 32 | receiver,
                                   count_heard(matcher, sender, receiver) + 1);
}

static void claim(struct matcher *matcher, size_t index, struct interval time, uint32_t receiver)
{
    struct hold *hold = &matcher->holds.items[index];
    hold->has_claimed_end |= time.end >= hold->transfer.end;
    add_heard(matcher, hold->transfer.sender, receiver);
    add_heard(matcher, NET_NONE, receiver);
    matcher->failed |=
        !array_push(&matcher->claims,
                    (struct claim){index, time.start, MIN(time.end, hold->transfer.end), receiver});
}

static void claim_by_events(struct matcher *matcher, size_t index)
{
    struct hold *hold = &matcher->holds.items[index];
    const struct bus_transfer *held = &hold->transfer;
    const struct send *sends = matcher->sends.items;
    size_t i;
    array_bisect(i, 0, matcher->sends.count,
                 sends[i].sender != held->sender ? sends[i].sender < held->sender
                                                 : sends[i].end <= held->start);
    for (; i < matcher->sends.count && sends[i].sender == held->sender &&
           sends[i].start < held->end && !hold->has_claimed_end;
         i++) {
        hold->is_logged = true;
        claim(matcher, index, (struct interval){0, sends[i].end}, sends[i].receiver);
    }
}

/* How far apart the two nodes may have timed one moment; negative if there is no bound. */
static double slack_between(const struct matcher *matcher, uint32_t a, uint32_t b)
{
    const struct run *run = matcher->run;
    const int64_t first = run->nodes.items[a].clock_error, second = run->nodes.items[b].clock_error;
    return first < 0 || second < 0 ? -1
                                   : fmin((double)first + (double)second, matcher->shown_slack);
}

static bool are_holds_known(const struct matcher *matcher, int64_t time)
{
    return time > matcher->holds_known.start && time <= matcher->holds_known.end;
}

/* Where several holds fit the end of an input, it is tried again with fewer. */
enum candidates { ALL_HOLDS, UNCLAIMED_HOLDS, HOLDS_OF_ITS_ONE_SENDER };

static bool is_candidate(const struct matcher *matcher, const struct hold *hold, uint32_t receiver,
                         enum candidates candidates)
{
    if (candidates != HOLDS_OF_ITS_ONE_SENDER)
        return candidates == ALL_HOLDS || !hold->has_claimed_end;
    return !hold->has_claimed_end &&
           count_heard(matcher, hold->transfer.sender, receiver) >=
               MAX(count_heard(matcher, NET_NONE, receiver), FEWEST_HEARD);
}

/* The input's end is that of a hold, or comes just after one, or lies within one. If it may have
 * been fed by a hold that is not known, only a close match between clocks that agree counts. */
static void claim_by_input(struct matcher *matcher, struct edge *edge, enum candidates candidates)
{
    const struct interval input = {edge->input_start, edge->time};
    const uint32_t receiver = edge->node;
    const struct hold *holds = matcher->holds.items;
    size_t after, ended = SIZE_MAX, other = SIZE_MAX;
    array_bisect(after, 0, matcher->holds.count, holds[after].transfer.end <= input.end);
    for (size_t i = after - MIN(after, NEIGHBOURS);
         i < MIN(after + NEIGHBOURS, matcher->holds.count); i++) {
        const struct bus_transfer *held = &holds[i].transfer;
        const double slack = slack_between(matcher, held->sender, receiver);
        const double lag = (double)(input.end - held->end);
        if (held->sender == receiver || slack < 0 || (double)(input.start - held->end) > slack ||
            !is_candidate(matcher, &holds[i], receiver, candidates))
            continue;
        if (fabs(lag) <= slack) {
            if (ended != SIZE_MAX) {
                edge->is_ambiguous = true;
                return;
            }
            ended = i;
        } else if (lag > 0 ? !holds[i].has_claimed_end &&
                                 lag <= slack + LONGEST_LAG * (double)(held->end - held->start)
                           : other == SIZE_MAX && (double)(input.end - held->start) > slack) {
            other = i;
        }
    }
    const size_t chosen = are_holds_known(matcher, input.end) ? (ended != SIZE_MAX ? ended : other)
                          : isfinite(matcher->shown_slack)    ? ended
                                                              : SIZE_MAX;
    edge->is_ambiguous &= chosen == SIZE_MAX;
    if (chosen != SIZE_MAX && !holds[chosen].is_logged)
        claim(matcher, chosen,
              (struct interval){input.start, chosen == ended ? INT64_MAX : input.end}, receiver);
}

static bool is_input_open(const struct matcher *matcher, uint32_t node, int64_t time)
{
    const uint32_t link = run_link_to_bus(matcher->run, node, matcher->bus);
    if (link == NET_NONE)
        return false;
    const struct interval *input =
        intervals_after(lanes_on(matcher->lanes, node, TRACK_LINKS, LANE_INPUT(link)), time);
    return input && input->start <= time;
}

static bool ends_a_receive(const struct matcher *matcher, const struct edge *edge)
{
    const int64_t end = matcher->lanes->window.end;
    return edge->is_end &&
           (edge->time < end || (end >= matcher->run->duration &&
                                 matcher->run->nodes.items[edge->node].status == NODE_FINISHED));
}

static int64_t length_of(const struct hold *hold)
{
    return hold->transfer.end - hold->transfer.start;
}

static void add_agreement(struct agreement *sum, struct agreement more)
{
    *sum = (struct agreement){sum->total + more.total, sum->close + more.close,
                              sum->stray + more.stray, fmax(sum->worst, more.worst)};
}

static void survey(const struct matcher *matcher, struct interval part, struct bus_clocks *clocks)
{
    const struct hold *holds = matcher->holds.items;
    const size_t count = matcher->holds.count;
    clocks->is_ever_known |= matcher->holds_known.start < matcher->holds_known.end;
    for (size_t i = 0, after = 0; count > 0 && i < matcher->edges.count; i++) {
        const struct edge *edge = &matcher->edges.items[i];
        if (!ends_a_receive(matcher, edge) || edge->time <= part.start || edge->time > part.end)
            continue;
        while (after + 1 < count && holds[after].transfer.end < edge->time)
            after++;
        const struct hold *next = &holds[after], *last = &holds[after - (after > 0)];
        const int64_t distance =
            MIN(llabs(next->transfer.end - edge->time), llabs(edge->time - last->transfer.end));
        const struct run_node *nodes = matcher->run->nodes.items;
        const struct hold *nearest =
            distance == llabs(next->transfer.end - edge->time) ? next : last;
        const int64_t tick = MAX(nodes[edge->node].tick, nodes[nearest->transfer.sender].tick);
        const int64_t shortest = MIN(length_of(next), length_of(last));
        const int64_t margin =
            MAX(shortest / CLOSE_RATIO,
                MIN(2 * MIN(tick, INT64_MAX / 2),
                    MAX(shortest / 2, (next->transfer.end - last->transfer.end) / CLOSE_RATIO)));
        const bool is_close = distance <= margin;
        const bool is_free =
            edge->time - next->transfer.start <= margin || edge->time > next->transfer.end;
        const struct agreement one = {1, is_close, !is_close && is_free,
                                      is_close ? (double)distance + 2 * (double)tick : 0};
        add_agreement(&clocks->all, one);
        if (are_holds_known(matcher, edge->time))
            add_agreement(&clocks->known, one);
    }
}

/* A clock's stated error is half a round trip on the bus, which is often longer than a transfer.
 * But if the receives end where the holds do, and hardly any where the line is free, that shows how
 * well the clocks really agree. Otherwise the result is infinite. */
static double shown_slack(const struct bus_clocks *clocks)
{
    const struct agreement seen = clocks->is_ever_known ? clocks->known : clocks->all;
    return seen.close >= FEWEST_CLOSE && 3 * seen.close >= 2 * seen.total &&
                   seen.stray <= seen.total / STRAY_RATIO
               ? seen.worst
               : INFINITY;
}

static void read_edges(struct matcher *matcher)
{
    uint32_t count = 0, nodes = 0;
    for (size_t i = 0; i < matcher->edges.count; i++) {
        struct edge *edge = &matcher->edges.items[i];
        edge->open_count = count = edge->is_end ? count - 1 : count + 1;
        edge->open_nodes = nodes ^= edge->node;
        if (ends_a_receive(matcher, edge))
            claim_by_input(matcher, edge, ALL_HOLDS);
    }
    static const enum candidates tries[] = {UNCLAIMED_HOLDS, HOLDS_OF_ITS_ONE_SENDER,
                                            UNCLAIMED_HOLDS};
    for (size_t try = 0; try < COUNT_OF(tries); try++)
        for (size_t i = 0; i < matcher->edges.count; i++)
            if (matcher->edges.items[i].is_ambiguous)
                claim_by_input(matcher, &matcher->edges.items[i], tries[try]);
}

/* The one member that can have received it; or NET_NONE. */
static uint32_t only_listener(const struct matcher *matcher, const struct bus_transfer *transfer)
{
    const struct net_end *ends = run_bus_ends(matcher->run, matcher->bus);
    if (matcher->bus->lacks_ends)
        return NET_NONE;
    if (matcher->bus->end_count == 2)
        return ends[ends[0].node == transfer->sender].node;
    const int64_t middle = bus_transfer_middle(transfer);
    size_t after;
    array_bisect(after, 0, matcher->edges.count, matcher->edges.items[after].time <= middle);
    if (after == 0 || middle < matcher->inputs_known.start || middle >= matcher->inputs_known.end)
        return NET_NONE;
    const struct edge *open = &matcher->edges.items[after - 1];
    const bool sender_listens = is_input_open(matcher, transfer->sender, middle);
    const uint32_t node = open->open_nodes ^ (sender_listens ? transfer->sender : 0);
    return open->open_count - sender_listens == 1 && node < matcher->run->nodes.count &&
                   slack_between(matcher, transfer->sender, node) <=
                       (double)(middle - transfer->start)
               ? node
               : NET_NONE;
}

static void add_transfer(struct matcher *matcher, struct bus_transfer transfer)
{
    if (transfer.receiver == NET_NONE)
        transfer.receiver = only_listener(matcher, &transfer);
    matcher->failed |= !array_push(matcher->transfers, transfer);
}

static struct bus_transfer cut_front(struct bus_transfer *rest, int64_t time)
{
    struct bus_transfer front = *rest;
    front.end = rest->ready = rest->start = time;
    return front;
}

/* If so, the start of the transfer was another's. */
static bool began_later(const struct matcher *matcher, const struct claim *claim,
                        const struct bus_transfer *transfer)
{
    const double late = (double)(claim->from - transfer->start);
    return late > 0 && claim->from < claim->until &&
           late > slack_between(matcher, transfer->sender, claim->receiver) +
                      LONGEST_LAG * (double)(claim->until - transfer->start);
}

/* A moment that two receivers claim goes to neither. */
static void divide_holds(struct matcher *matcher)
{
    const struct claim *claims = matcher->claims.items;
    for (size_t index = 0, next = 0; index < matcher->holds.count; index++) {
        struct bus_transfer rest = matcher->holds.items[index].transfer;
        while (next < matcher->claims.count && claims[next].hold == index) {
            if (began_later(matcher, &claims[next], &rest))
                add_transfer(matcher, cut_front(&rest, claims[next].from));
            struct bus_transfer part = cut_front(&rest, claims[next].until);
            part.receiver = claims[next].receiver;
            for (; next < matcher->claims.count && claims[next].hold == index &&
                   claims[next].until == part.end;
                 next++)
                part.receiver = claims[next].receiver == part.receiver ? part.receiver : NET_NONE;
            add_transfer(matcher, part);
        }
        if (rest.start < rest.end)
            add_transfer(matcher, rest);
    }
}

static int holds_by_end(const void *first, const void *second)
{
    const struct bus_transfer *a = first, *b = second;
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(a->sender, b->sender);
}

static int edges_by_time(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->node, b->node);
}

static int claims_by_hold(const void *first, const void *second)
{
    const struct claim *a = first, *b = second;
    return a->hold != b->hold ? ORDER(a->hold, b->hold) : ORDER(a->until, b->until);
}

static int sends_by_sender(const void *first, const void *second)
{
    const struct send *a = first, *b = second;
    if (a->sender != b->sender)
        return ORDER(a->sender, b->sender);
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(a->start, b->start);
}

static void read_bus(struct matcher *matcher, const struct net_bus *bus)
{
    matcher->bus = bus;
    matcher->holds.count = matcher->sends.count = matcher->claims.count = matcher->edges.count = 0;
    matcher->inputs_known = matcher->lanes->window;
    matcher->holds_known = bus->lacks_ends ? (struct interval){0} : matcher->lanes->window;
    for (size_t i = 0; i < bus->end_count; i++)
        add_member(matcher, run_bus_ends(matcher->run, bus)[i]);
    array_sort(&matcher->holds, holds_by_end);
    array_sort(&matcher->edges, edges_by_time);
}

static void match_bus(struct matcher *matcher, const struct bus_clocks *clocks)
{
    for (size_t i = 0; i < matcher->bus->end_count; i++)
        add_sends(matcher, run_bus_ends(matcher->run, matcher->bus)[i]);
    array_sort(&matcher->sends, sends_by_sender);
    for (size_t i = 0; i < matcher->holds.count; i++)
        claim_by_events(matcher, i);
    matcher->shown_slack = shown_slack(clocks);
    read_edges(matcher);
    array_sort(&matcher->claims, claims_by_hold);
    divide_holds(matcher);
}

static bool finish(struct matcher *matcher)
{
    id_map_free(&matcher->heard);
    free(matcher->holds.items);
    free(matcher->sends.items);
    free(matcher->claims.items);
    free(matcher->edges.items);
    return !matcher->failed;
}

bool bus_match_survey(struct bus_clocks *clocks, const struct lanes *lanes, struct interval part)
{
    struct matcher matcher = {trace_run(lanes->trace), .lanes = lanes};
    for (size_t i = 0; !matcher.failed && i < matcher.run->buses.count; i++) {
        read_bus(&matcher, &matcher.run->buses.items[i]);
        survey(&matcher, part, &clocks[i]);
    }
    return finish(&matcher);
}

bool bus_match(bus_transfer_list *transfers, const struct lanes *lanes,
               const struct bus_clocks *clocks)
{
    struct matcher matcher = {trace_run(lanes->trace), lanes, .transfers = transfers};
    for (size_t i = 0; !matcher.failed && i < matcher.run->buses.count; i++) {
        struct bus_clocks own = {0};
        read_bus(&matcher, &matcher.run->buses.items[i]);
        if (!clocks)
            survey(&matcher, lanes->window, &own);
        match_bus(&matcher, clocks ? &clocks[i] : &own);
    }
    return finish(&matcher);
}
