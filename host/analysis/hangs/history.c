#include "host/analysis/hangs/history.h"

#include "base/units.h"
#include "host/trace/coverage.h"

#define SUSPECT_RATIO 20
#define RECENT_NS (10 * NS_PER_S)
#define FEWEST_PERIODS 4
#define LEAST_UNSIGHTED NS_PER_S

static bool is_detailed(const struct span *span)
{
    return span->value < SPAN_OVERVIEW;
}

static int64_t last_link_change(const struct trace *trace, uint32_t node, int64_t from)
{
    for_each_track (track, trace_link_tracks(trace, node)) {
        struct span_cursor cursor = trace_seek(trace, node, track, from);
        for (struct span span; trace_next_span(&cursor, &span);)
            if (span.value != SPAN_UNKNOWN)
                from = MAX(from, is_detailed(&span) ? span.start : span.end);
    }
    return from;
}

static struct last_stretch find_unbroken(const struct trace *trace, uint32_t node)
{
    struct last_stretch stretch = {0};
    int64_t start = 0, end = 0, most_in_overview = 0;
    size_t count = 0;
    struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, 0);
    for (struct span span; trace_next_span(&cursor, &span);) {
        if (span.value == SPAN_OVERVIEW)
            most_in_overview = MAX(most_in_overview, span.totals[0]);
        if (!is_detailed(&span) || !trace_is_running(trace, span.value))
            continue;
        if (span.start > end) {
            count += end > start;
            stretch.longest_before = MAX(stretch.longest_before, end - start);
            start = span.start;
        }
        end = span.end;
    }
    /* An overview shows that there were many stretches, and its totals bound their length. */
    stretch.has_precedent = count >= STRETCHES_TO_COMPARE || most_in_overview > 0;
    if (count < STRETCHES_TO_COMPARE)
        stretch.longest_before = MAX(stretch.longest_before, most_in_overview);
    /* The stretch counts only if the log ends near the end of the run, and did not stop long
     * before. */
    stretch.start = last_link_change(trace, node, start);
    if (end - stretch.start > trace_run(trace)->duration - end)
        stretch.length = end - stretch.start;
    return stretch;
}

/* The first change after that time, or INT64_MAX. An overview may hide one at its very end. */
static int64_t next_change(const struct trace *trace, uint32_t node, uint32_t tracks, int64_t time)
{
    int64_t next = INT64_MAX;
    for_each_track (track, tracks) {
        struct span_cursor cursor = trace_seek(trace, node, track, time);
        struct span first, span;
        if (!trace_next_span(&cursor, &first))
            continue;
        if (first.value == SPAN_OVERVIEW && first.end > time)
            next = MIN(next, first.end);
        while (trace_next_span(&cursor, &span) && span.start < next)
            if (span.value != first.value && span.value != SPAN_UNKNOWN)
                next = span.start;
    }
    return next;
}

/* A change on the node, or on a neighbour's links. */
static int64_t next_sign(const struct trace *trace, uint32_t node, int64_t time)
{
    const struct run *run = trace_run(trace);
    int64_t next = next_change(trace, node, trace_tracks(trace, node), time);
    for_each_link (link, link_index_used(&run->links, node, LINK_WIRE)) {
        const uint32_t far = run_far_end(run, node, link).node;
        if (far < run->nodes.count)
            next = MIN(next, next_change(trace, far, trace_link_tracks(trace, far), time));
    }
    return next;
}

/* Samples catch few of a busy node's breaks and messages. So the time since the last sign of either
 * is set against the longest between two signs. Those of starting up come too close to count. */
static struct last_stretch find_unsighted(const struct trace *trace, uint32_t node, int64_t end)
{
    const struct run_node *ended = &trace_run(trace)->nodes.items[node];
    struct last_stretch stretch = {.start = coverage_end_of_loading(trace)};
    for (int64_t next; (next = next_sign(trace, node, stretch.start)) <= end; stretch.start = next)
        stretch.longest_before = MAX(stretch.longest_before, next - stretch.start);
    stretch.length = end - stretch.start;
    stretch.has_precedent = stretch.longest_before / FEWEST_PERIODS > ended->sample_period &&
                            stretch.length >= LEAST_UNSIGHTED;
    return stretch;
}

struct last_stretch history_last_stretch(const struct trace *trace, uint32_t node)
{
    const struct run *run = trace_run(trace);
    const struct run_node *ended = &run->nodes.items[node];
    if (ended->status != NODE_RUNNING || run_node_is_frozen(ended))
        return (struct last_stretch){0};
    const struct last_stretch stretch = find_unbroken(trace, node);
    return stretch.length > 0 && !stretch.has_precedent && ended->sample_period > 0 &&
                   run_node_runs_processes(run, node)
               ? find_unsighted(trace, node, stretch.start + stretch.length)
               : stretch;
}

bool stretch_is_suspect(struct last_stretch stretch)
{
    return stretch.has_precedent && stretch.length / SUSPECT_RATIO > stretch.longest_before &&
           stretch.length > MIN(stretch.start, RECENT_NS / 2);
}

/* A reset leaves a gap in the record. */
int64_t history_last_reset(const struct trace *trace, uint32_t node)
{
    int64_t reset = RUN_UNKNOWN, known_until = RUN_UNKNOWN;
    struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, 0);
    for (struct span span; trace_next_span(&cursor, &span);) {
        if (span.value == SPAN_UNKNOWN)
            continue;
        if (span.start > known_until)
            reset = known_until;
        known_until = span.end;
    }
    return reset;
}

/* A buffered send takes no time, so the link log does not show it. */
static bool was_never_used(const struct trace *trace, uint32_t node, uint32_t link)
{
    const struct run *run = trace_run(trace);
    const struct net_end far = run_far_end(run, node, link);
    if (far.link >= NET_LINKS || run_wire_on(run, node, link)->is_buffered)
        return false;
    const int64_t since = run->nodes.items[node].since;
    const struct usage sent =
        trace_lane_usage(trace, far.node, TRACK_LINKS, LANE_OUTPUT(far.link), 0, run->duration);
    return sent.known > 0 && sent.busy == 0 &&
           trace_lane_usage(trace, node, TRACK_LINKS, LANE_INPUT(link), 0, since).busy == 0;
}

uint32_t history_silent_peer(const struct trace *trace, struct task_ref ref)
{
    const struct run *run = trace_run(trace);
    const struct run_node *waiter = &run->nodes.items[ref.node];
    const struct wait_list waits = run_waits_of(run, ref.node, ref.task);
    for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++) {
        if (wait->kind != WAIT_RECEIVE || wait->is_any || wait->role == ROLE_SERVER ||
            wait->peer >= run->nodes.count)
            continue;
        const struct run_node *peer = &run->nodes.items[wait->peer];
        if (peer->status == NODE_FINISHED &&
            (peer->sent.messages == 0 || waiter->received.messages == 0 ||
             was_never_used(trace, ref.node, wait->link)))
            return wait->peer;
    }
    return NET_NONE;
}
