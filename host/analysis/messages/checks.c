#include "host/analysis/messages/checks.h"

#include "base/units.h"
#include "host/analysis/hangs/liveness.h"
#include "host/trace/traffic.h"

#include <stdlib.h>

struct checker {
    struct checks *checks;
    const struct trace *trace;
    const struct run *run;
    bool *is_live, *is_stalled; /* by node */
};

/* The bytes at one end of a channel. Doubles cannot overflow, and are exact up to 8 PB. */
struct flow {
    double done, open;
};

struct channel {
    const struct message *const *messages;
    size_t count;
    bool is_whole; /* both logs hold every call */
    struct flow sent, received;
};

bool checks_has_all_calls(const struct trace *trace, uint32_t node)
{
    const struct run *run = trace_run(trace);
    if (node >= run->nodes.count || trace_is_damaged(trace))
        return false;
    const struct run_node *facts = &run->nodes.items[node];
    return facts->events_from == 0 && facts->events_to > 0 && facts->events_to >= run->duration &&
           facts->resets == 0;
}

static int by_channel(const struct message *a, const struct message *b)
{
    if (a->from != b->from)
        return ORDER(a->from, b->from);
    return a->to != b->to ? ORDER(a->to, b->to) : ORDER(a->channel, b->channel);
}

static int by_channel_then_serial(const void *first, const void *second)
{
    const struct message *a = *(const struct message *const *)first;
    const struct message *b = *(const struct message *const *)second;
    const int order = by_channel(a, b);
    return order ? order : a->serial != b->serial ? ORDER(a->serial, b->serial) : ORDER(a, b);
}

static void add_to_flow(struct flow *flow, const struct call *call)
{
    if (call->exists)
        *(call->flags & EVENT_UNFINISHED ? &flow->open : &flow->done) += (double)call->bytes;
}

/* `reached` is the channel's bytes up to the end of this call. */
static bool is_lone(const struct checker *checker, const struct channel *channel,
                    const struct lone_call *lone, double reached)
{
    if (lone->call.flags & EVENT_UNFINISHED)
        return !checker->is_live[lone->node];
    const struct flow other = lone->is_send ? channel->received : channel->sent;
    return channel->is_whole && reached > other.done + other.open && !checker->is_live[lone->peer];
}

/* Whether a declared server on the node was left waiting to send to the peer. */
static bool is_server(const struct run *run, uint32_t node, uint32_t peer)
{
    const struct run_node *ended = &run->nodes.items[node];
    for (size_t i = 0; i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (wait->kind == WAIT_SEND && wait->peer == peer)
            return wait->role == ROLE_SERVER;
    }
    return false;
}

static bool is_fault(const struct checker *checker, const struct channel *channel,
                     const struct lone_call *lone)
{
    const bool is_partly_filled = channel->is_whole && channel->sent.done > channel->received.done;
    const bool is_offer = lone->is_send && is_server(checker->run, lone->node, lone->peer);
    return (lone->is_send && !is_offer) || !(lone->call.flags & EVENT_UNFINISHED) ||
           checker->is_stalled[lone->node] || is_partly_filled;
}

static bool list_lone_calls(const struct checker *checker, const struct channel *channel,
                            bool is_send)
{
    struct flow so_far = {0, 0};
    for (size_t i = 0; i < channel->count; i++) {
        const struct message *message = channel->messages[i];
        struct lone_call lone = {is_send ? message->from : message->to,
                                 is_send ? message->to : message->from, is_send,
                                 .call = is_send ? message->send : message->receive};
        add_to_flow(&so_far, &lone.call);
        if (!lone.call.exists || lone.peer == NET_HOST ||
            !is_lone(checker, channel, &lone, so_far.done))
            continue;
        lone.is_fault = is_fault(checker, channel, &lone);
        if (!array_push(&checker->checks->lone_calls, lone))
            return false;
    }
    return true;
}

static void add_finding(const struct run *run, const struct channel *channel,
                        const struct lone_call *lone, size_t count, struct findings *findings)
{
    const bool has_peer = lone->peer < run->nodes.count;
    struct buffer text = {0};
    buffer_printf(&text, "%s's %s of %s", run->nodes.items[lone->node].name,
                  lone->is_send ? "send" : "receive", format_size(lone->call.bytes).text);
    if (has_peer)
        buffer_printf(&text, " %s %s", lone->is_send ? "to" : "from",
                      run->nodes.items[lone->peer].name);
    if (lone->call.source)
        buffer_printf(&text, " at %s", names_text(&run->texts, lone->call.source));
    /* A link is a stream, so the other end may have met the start of a call that never returned. */
    const struct flow own = lone->is_send ? channel->sent : channel->received;
    const struct flow other = lone->is_send ? channel->received : channel->sent;
    const char *const verb = lone->is_send ? "received" : "sent";
    const bool is_part = channel->is_whole && count == 1 && lone->call.flags & EVENT_UNFINISHED &&
                         other.done > own.done;
    buffer_printf(&text, " was never %s", verb);
    if (is_part)
        buffer_printf(&text, " in full: only %.0f of the %.0f bytes were %s", other.done - own.done,
                      own.open, verb);
    if (count > 1)
        buffer_printf(&text, ", like %s more", format_count((int64_t)count - 1).text);
    if (!is_part && channel->is_whole && own.done != other.done)
        buffer_printf(&text, "; %.0f bytes were sent and %.0f received", channel->sent.done,
                      channel->received.done);
    findings_add(findings, FINDING_UNMATCHED, (uint32_t[]){lone->node, lone->peer},
                 has_peer && lone->peer != lone->node ? 2 : 1, lone->call.start, &text);
}

static bool check_channel(const struct checker *checker, struct channel channel,
                          struct findings *findings)
{
    const struct checks *checks = checker->checks;
    channel.is_whole = checks_has_all_calls(checker->trace, channel.messages[0]->from) &&
                       checks_has_all_calls(checker->trace, channel.messages[0]->to);
    for (size_t i = 0; i < channel.count; i++) {
        add_to_flow(&channel.sent, &channel.messages[i]->send);
        add_to_flow(&channel.received, &channel.messages[i]->receive);
    }
    const size_t known = checks->lone_calls.count;
    if (!list_lone_calls(checker, &channel, true) || !list_lone_calls(checker, &channel, false))
        return false;
    size_t faults = 0, first = 0;
    for (size_t i = known; i < checks->lone_calls.count; i++)
        if (checks->lone_calls.items[i].is_fault && faults++ == 0)
            first = i;
    if (faults > 0)
        add_finding(checker->run, &channel, &checks->lone_calls.items[first], faults, findings);
    return !findings->failed;
}

static bool check_channels(const struct checker *checker, const struct messages *messages,
                           struct findings *findings)
{
    ARRAY(const struct message *) sorted = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < messages->list.count; i++)
        ok = array_push(&sorted, &messages->list.items[i]);
    array_qsort((void *)sorted.items, sorted.count, sizeof(void *), by_channel_then_serial);
    for (size_t first = 0, end = 0; ok && first < sorted.count; first = end) {
        while (end < sorted.count && by_channel(sorted.items[first], sorted.items[end]) == 0)
            end++;
        ok = check_channel(checker, (struct channel){sorted.items + first, .count = end - first},
                           findings);
    }
    free((void *)sorted.items);
    return ok;
}

bool checks_make(struct checks *checks, const struct trace *trace, const struct messages *messages,
                 const struct findings *stalls, struct findings *findings, struct error *error)
{
    const struct run *run = trace_run(trace);
    *checks = (struct checks){.sent = traffic_measure(trace, 0, run->duration)};
    for (size_t i = 0; i < run->nodes.count; i++)
        traffic_add(&checks->received, run->nodes.items[i].received);

    struct checker checker = {checks, trace, run, liveness_find(trace),
                              calloc(run->nodes.count + 1, sizeof(bool))};
    bool ok = checker.is_live && checker.is_stalled;
    for (size_t i = 0; ok && i < stalls->list.count; i++)
        for (size_t j = 0; j < stalls->list.items[i].node_count; j++)
            checker.is_stalled[stalls->list.items[i].nodes[j]] |=
                stalls->list.items[i].id != FINDING_LEFT_WAITING;
    ok = ok && check_channels(&checker, messages, findings);
    free(checker.is_live);
    free(checker.is_stalled);
    return ok || fail_memory(error);
}

void checks_free(struct checks *checks)
{
    free(checks->lone_calls.items);
    *checks = (struct checks){0};
}
