#include "host/analysis/messages/checks.h"

#include "base/units.h"
#include "host/trace/traffic.h"

#include <stdlib.h>

struct checker {
    struct checks *checks;
    const struct trace *trace;
    const struct run *run;
    const struct hangs *hangs;
    struct findings *findings; /* its `failed` is set if memory runs out */
    size_t *finding_of; /* for each node, the index of one that names it, or FINDING_NO_CAUSE */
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

/* A receive on a bus names its sender only once it ends, so its first bytes are in no channel. */
static bool is_partly_taken(const struct run *run, const struct unmatched_call *send)
{
    const struct run_node *peer = &run->nodes.items[send->peer];
    for (size_t i = 0; send->is_send && i < peer->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[peer->first_wait + i];
        if (wait->kind == WAIT_RECEIVE && wait->peer == send->node &&
            run_bus_on(run, send->peer, wait->link))
            return true;
    }
    return false;
}

/* `reached` is the channel's bytes up to the end of this call. */
static bool is_unmatched(const struct checker *checker, const struct channel *channel,
                         const struct unmatched_call *unmatched, double reached)
{
    if (unmatched->call.flags & EVENT_UNFINISHED)
        return !checker->hangs->may_go_on[unmatched->node];
    const struct flow other = unmatched->is_send ? channel->received : channel->sent;
    return channel->is_whole && reached > other.done + other.open &&
           !checker->hangs->may_go_on[unmatched->peer] && !is_partly_taken(checker->run, unmatched);
}

/* The wait in which the call was left at the end, or NULL. */
static const struct run_wait *wait_of(const struct run *run, const struct unmatched_call *unmatched)
{
    const struct run_node *ended = &run->nodes.items[unmatched->node];
    for (size_t i = 0; unmatched->call.flags & EVENT_UNFINISHED && i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (wait->kind == (unmatched->is_send ? WAIT_SEND : WAIT_RECEIVE) &&
            (wait->peer == unmatched->peer ||
             (unmatched->peer == NET_NONE && run_bus_on(run, unmatched->node, wait->link))))
            return wait;
    }
    return NULL;
}

static bool is_stuck(const struct checker *checker, uint32_t node)
{
    const size_t index = checker->finding_of[node];
    return index != FINDING_NO_CAUSE &&
           checker->hangs->findings.list.items[index].id != FINDING_LEFT_WAITING;
}

static bool is_fault(const struct checker *checker, const struct channel *channel,
                     const struct unmatched_call *unmatched)
{
    const bool is_partly_filled = channel->is_whole && channel->sent.done > channel->received.done;
    const struct run_wait *wait = wait_of(checker->run, unmatched);
    const bool is_servers = wait && wait->role == ROLE_SERVER;
    return (unmatched->is_send && !is_servers) || !(unmatched->call.flags & EVENT_UNFINISHED) ||
           is_stuck(checker, unmatched->node) || is_partly_filled;
}

static void list_unmatched_calls(const struct checker *checker, const struct channel *channel,
                                 bool is_send)
{
    struct flow so_far = {0, 0};
    for (size_t i = 0; i < channel->count; i++) {
        const struct message *message = channel->messages[i];
        struct unmatched_call unmatched = {is_send ? message->from : message->to,
                                           is_send ? message->to : message->from, is_send,
                                           .call = is_send ? message->send : message->receive};
        add_to_flow(&so_far, &unmatched.call);
        if (!unmatched.call.exists || unmatched.peer == NET_HOST ||
            !is_unmatched(checker, channel, &unmatched, so_far.done))
            continue;
        unmatched.is_fault = is_fault(checker, channel, &unmatched);
        checker->findings->failed |= !array_push(&checker->checks->unmatched_calls, unmatched);
    }
}

static void add_finding(const struct checker *checker, const struct channel *channel,
                        const struct unmatched_call *unmatched, size_t count)
{
    struct findings *findings = checker->findings;
    const struct run *run = checker->run;
    const bool has_peer = unmatched->peer < run->nodes.count;
    struct buffer text = {0};
    buffer_printf(&text, "%s's %s of %s", run->nodes.items[unmatched->node].name,
                  unmatched->is_send ? "send" : "receive", format_size(unmatched->call.bytes).text);
    if (has_peer)
        buffer_printf(&text, " %s %s", unmatched->is_send ? "to" : "from",
                      run->nodes.items[unmatched->peer].name);
    if (unmatched->call.source)
        buffer_printf(&text, " at %s", names_text(&run->texts, unmatched->call.source));
    /* A link is a stream, so the other end may have met the start of a call that never returned. */
    const struct flow own = unmatched->is_send ? channel->sent : channel->received;
    const struct flow other = unmatched->is_send ? channel->received : channel->sent;
    const char *const verb = unmatched->is_send ? "received" : "sent";
    const bool is_part = channel->is_whole && count == 1 &&
                         unmatched->call.flags & EVENT_UNFINISHED && other.done > own.done;
    buffer_printf(&text, " was never %s", verb);
    if (is_part)
        buffer_printf(&text, " in full: only %.0f of the %.0f bytes were %s", other.done - own.done,
                      own.open, verb);
    if (count > 1)
        buffer_printf(&text, ", like %s more", format_count((int64_t)count - 1).text);
    if (!is_part && channel->is_whole && own.done != other.done)
        buffer_printf(&text, "; %.0f bytes were sent and %.0f received", channel->sent.done,
                      channel->received.done);
    findings_add(findings, FINDING_UNMATCHED, (uint32_t[]){unmatched->node, unmatched->peer},
                 has_peer && unmatched->peer != unmatched->node ? 2 : 1, unmatched->call.start,
                 &text);
    if (!findings->failed && !is_part && wait_of(run, unmatched)) /* the verdict has told of it */
        findings->list.items[findings->list.count - 1].cause = checker->finding_of[unmatched->node];
}

static void check_channel(const struct checker *checker, struct channel channel)
{
    const struct checks *checks = checker->checks;
    channel.is_whole = checks_has_all_calls(checker->trace, channel.messages[0]->from) &&
                       checks_has_all_calls(checker->trace, channel.messages[0]->to);
    for (size_t i = 0; i < channel.count; i++) {
        add_to_flow(&channel.sent, &channel.messages[i]->send);
        add_to_flow(&channel.received, &channel.messages[i]->receive);
    }
    const size_t known = checks->unmatched_calls.count;
    list_unmatched_calls(checker, &channel, true);
    list_unmatched_calls(checker, &channel, false);
    size_t faults = 0, first = 0;
    for (size_t i = known; i < checks->unmatched_calls.count; i++)
        if (checks->unmatched_calls.items[i].is_fault && faults++ == 0)
            first = i;
    if (faults > 0)
        add_finding(checker, &channel, &checks->unmatched_calls.items[first], faults);
}

static void check_channels(const struct checker *checker, const struct messages *messages)
{
    ARRAY(const struct message *) sorted = {0};
    for (size_t i = 0; i < messages->list.count; i++)
        checker->findings->failed |= !array_push(&sorted, &messages->list.items[i]);
    array_qsort((void *)sorted.items, sorted.count, sizeof(void *), by_channel_then_serial);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        while (end < sorted.count && by_channel(sorted.items[first], sorted.items[end]) == 0)
            end++;
        check_channel(checker, (struct channel){sorted.items + first, .count = end - first});
    }
    free((void *)sorted.items);
}

bool checks_make(struct checks *checks, const struct trace *trace, const struct hangs *hangs,
                 struct findings *findings, struct error *error)
{
    const struct run *run = trace_run(trace);
    *checks = (struct checks){.sent = traffic_measure(trace, 0, run->duration)};
    for (size_t i = 0; i < run->nodes.count; i++)
        traffic_add(&checks->received, run->nodes.items[i].received);

    size_t *finding_of = calloc(run->nodes.count + 1, sizeof *finding_of);
    if (!finding_of)
        return fail_memory(error);
    for (size_t i = 0; i < run->nodes.count; i++)
        finding_of[i] = FINDING_NO_CAUSE;
    for (size_t i = hangs->findings.list.count; i-- > 0;)
        for (size_t j = 0; j < hangs->findings.list.items[i].node_count; j++)
            finding_of[hangs->findings.list.items[i].nodes[j]] = i;
    struct messages messages;
    findings->failed |= !messages_pair(&messages, trace, error);
    checks->has_calls = messages.list.count > 0;
    check_channels(&(struct checker){checks, trace, run, hangs, findings, finding_of}, &messages);
    messages_free(&messages);
    free(finding_of);
    return !findings->failed || fail_memory(error);
}

void checks_free(struct checks *checks)
{
    free(checks->unmatched_calls.items);
    *checks = (struct checks){0};
}
