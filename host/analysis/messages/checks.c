#include "host/analysis/messages/checks.h"

#include "base/units.h"
#include "host/analysis/messages/channels.h"
#include "host/trace/traffic.h"

#include <stdlib.h>

struct checker {
    struct checks *checks;
    const struct run *run;
    const struct hangs *hangs;
    struct findings *findings; /* its `failed` is set if memory runs out */
    size_t *finding_of; /* for each node, the index of one that names it, or FINDING_NO_CAUSE */
};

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

static bool is_unmatched(const struct checker *checker, const struct unmatched_call *unmet)
{
    if (unmet->peer == NET_HOST)
        return false;
    return unmet->call.flags & EVENT_UNFINISHED ? !checker->hangs->may_go_on[unmet->node]
                                                : !is_partly_taken(checker->run, unmet);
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

/* Its calls take any bytes that come, and not whole messages; and all of them are known. */
static bool is_stream(const struct checker *checker, const struct channel *channel)
{
    return channel->is_whole && !checker->run->capabilities.matches_by_tag;
}

static bool is_fault(const struct checker *checker, const struct channel *channel,
                     const struct unmatched_call *unmatched)
{
    const bool is_partly_filled =
        is_stream(checker, channel) && channel->sent.done > channel->received.done;
    const struct run_wait *wait = wait_of(checker->run, unmatched);
    const bool is_servers = wait && wait->role == ROLE_SERVER;
    return (unmatched->is_send && !is_servers) || !(unmatched->call.flags & EVENT_UNFINISHED) ||
           is_stuck(checker, unmatched->node) || is_partly_filled;
}

static void list_if_unmatched(const struct checker *checker, const struct channel *channel,
                              const struct message *unmet)
{
    const bool is_send = unmet->send.exists;
    struct unmatched_call call = {is_send ? unmet->from : unmet->to,
                                  is_send ? unmet->to : unmet->from, is_send,
                                  .call = is_send ? unmet->send : unmet->receive};
    if (!is_unmatched(checker, &call))
        return;
    call.is_fault = is_fault(checker, channel, &call);
    checker->findings->failed |= !array_push(&checker->checks->unmatched_calls, call);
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
    const bool is_part = is_stream(checker, channel) && count == 1 &&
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

static void check_channel(const struct checker *checker, const struct channel *channel,
                          const struct message *unmet, size_t count)
{
    const struct checks *checks = checker->checks;
    const size_t known = checks->unmatched_calls.count;
    for (size_t i = 0; i < count; i++)
        list_if_unmatched(checker, channel, &unmet[i]);
    size_t faults = 0, first = 0;
    for (size_t i = known; i < checks->unmatched_calls.count; i++)
        if (checks->unmatched_calls.items[i].is_fault && faults++ == 0)
            first = i;
    if (faults > 0)
        add_finding(checker, channel, &checks->unmatched_calls.items[first], faults);
}

static void check_channels(const struct checker *checker, const struct trace *trace)
{
    struct channels channels;
    checker->findings->failed |= !channels_read(&channels, trace, checker->hangs->may_go_on);
    checker->checks->has_calls = channels.list.count > 0;
    const struct message *unmet = channels.unmet.items;
    for (size_t first = 0, end = 0; first < channels.unmet.count; first = end) {
        while (end < channels.unmet.count && message_channel_order(&unmet[first], &unmet[end]) == 0)
            end++;
        check_channel(checker, channels_find(&channels, &unmet[first]), unmet + first, end - first);
    }
    channels_free(&channels);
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
    check_channels(&(struct checker){checks, run, hangs, findings, finding_of}, trace);
    free(finding_of);
    return !findings->failed || fail_memory(error);
}

void checks_free(struct checks *checks)
{
    free(checks->unmatched_calls.items);
    *checks = (struct checks){0};
}
