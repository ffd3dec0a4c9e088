#include "host/analysis/hangs/transient_waits.h"

#include "base/units.h"

/* Data is taken to be in flight for the first of these, and to be lost after the second. */
#define USUAL_LATENCY (100 * NS_PER_MS)
#define LONGEST_LATENCY NS_PER_S

static int64_t clock_error(const struct run *run, uint32_t a, uint32_t b)
{
    return CLAMP(run->nodes.items[a].clock_error, 0, LONGEST_LATENCY) +
           CLAMP(run->nodes.items[b].clock_error, 0, LONGEST_LATENCY);
}

/* An older trace ends with the last event, however long the nodes had been quiet since. */
static int64_t log_end(const struct link_uses *uses, uint32_t node)
{
    int64_t end = trace_run(uses->trace)->nodes.items[node].log_end;
    for (uint32_t link = 0; link < NET_LINKS; link += NET_BANK_LINKS)
        end = MAX(end, link_uses_bank(uses, node, link)->detail.end);
    return end;
}

static struct interval last_ended(const struct link_uses *uses, uint32_t node, uint32_t lane)
{
    return link_uses_bank(uses, node, lane_link(lane))->last[lane % TRACK_LANES];
}

/* The two ends of the wire completed equally many transfers, which needs no clock to tell. */
static bool ends_agree(const struct link_uses *uses, uint32_t node, uint32_t lane)
{
    const struct net_end far = lanes_far_end(trace_run(uses->trace), node, lane_link(lane));
    if (far.node == NET_NONE)
        return false;
    const uint32_t far_lane = lane_facing(lane, far);
    const struct bank_end *own = link_uses_bank(uses, node, lane_link(lane)),
                          *other = link_uses_bank(uses, far.node, far.link);
    return !own->has_overview && !other->has_overview &&
           own->ended[lane % TRACK_LANES] == other->ended[far_lane % TRACK_LANES];
}

static bool sent_last(const struct link_uses *uses, uint32_t node)
{
    int64_t sent = 0, received = 0;
    for (uint32_t link = 0; link < NET_LINKS; link++) {
        sent = MAX(sent, last_ended(uses, node, LANE_OUTPUT(link)).end);
        received = MAX(received, last_ended(uses, node, LANE_INPUT(link)).end);
    }
    return sent > received;
}

/* A bus's lanes name no peer, so the ends of its transfers cannot be counted against each other. */
static bool has_just_used_bus(const struct link_uses *uses, uint32_t node, uint32_t link)
{
    const int64_t end = trace_run(uses->trace)->nodes.items[node].log_end;
    const int64_t used = MAX(last_ended(uses, node, LANE_OUTPUT(link)).end,
                             last_ended(uses, node, LANE_INPUT(link)).end);
    return end != RUN_UNKNOWN && used > 0 && end - used <= USUAL_LATENCY;
}

bool transient_wait_was_answered(const struct link_uses *uses, uint32_t node,
                                 const struct run_wait *wait)
{
    const struct run *run = trace_run(uses->trace);
    if (wait->kind > WAIT_RECEIVE)
        return false;
    if (run_bus_on(run, node, wait->link))
        return has_just_used_bus(uses, node, wait->link);
    const struct net_end far = lanes_far_end(run, node, wait->link);
    if (far.node == NET_NONE)
        return false;
    const uint32_t lane =
        wait->kind == WAIT_RECEIVE ? LANE_INPUT(wait->link) : LANE_OUTPUT(wait->link);
    const uint32_t far_lane = lane_facing(lane, far);
    const struct interval answer = last_ended(uses, far.node, far_lane);
    const int64_t error = clock_error(run, node, far.node);
    const int64_t end = MIN(log_end(uses, node), log_end(uses, far.node));
    if (answer.end == 0 || ends_agree(uses, node, lane) ||
        end - answer.end > LONGEST_LATENCY + error)
        return false;
    const bool is_known_to_be_recent =
        run->nodes.items[node].log_end != RUN_UNKNOWN && end - answer.end <= USUAL_LATENCY + error;
    /* If each sent after it last received, one of the two is in flight whatever the clocks say. */
    const bool both_sent = sent_last(uses, node) && sent_last(uses, far.node);
    const bool is_untaken =
        answer.start > last_ended(uses, node, lane).end + (both_sent ? 0 : error);
    return is_untaken ||
           (is_known_to_be_recent && run->nodes.items[far.node].status == NODE_BLOCKED);
}

enum { RECENT_WAKEUPS = 8 };

/* The times at which a node acted with no message to wake it. */
struct self_wakeups {
    int64_t last;
    int64_t pauses[RECENT_WAKEUPS]; /* before the latest ones */
    size_t count;
};

static void add_wakeup(struct self_wakeups *wakeups, int64_t time)
{
    wakeups->pauses[wakeups->count++ % RECENT_WAKEUPS] = time - wakeups->last;
    wakeups->last = time;
}

static bool goes_on_until(const struct self_wakeups *wakeups, int64_t end)
{
    int64_t longest = USUAL_LATENCY;
    for (size_t i = 0; i < RECENT_WAKEUPS; i++)
        longest = MAX(longest, wakeups->pauses[i]);
    return wakeups->count > 0 && (end - wakeups->last) / 2 <= longest;
}

/* Its uses of one lane that began while it waited on another. */
static struct self_wakeups list_overlaps(const struct link_uses *uses, uint32_t node,
                                         uint32_t awaited, uint32_t used)
{
    const struct bank_end *bank = link_uses_bank(uses, node, lane_link(used));
    struct self_wakeups wakeups = {.last = bank->detail.start};
    if (bank->ended[used % TRACK_LANES] == 0)
        return wakeups;
    struct use_cursor waits = link_uses_seek(uses, node, awaited),
                      sends = link_uses_seek(uses, node, used);
    for (const struct interval *use = link_use_after(&sends, 0); use;
         use = link_use_after(&sends, use->end)) {
        const struct interval *wait = link_use_after(&waits, use->start);
        if (wait && wait->start < use->start && use->end < bank->detail.end)
            add_wakeup(&wakeups, use->start);
    }
    return wakeups;
}

/* Its waits for input that ended although the far end had sent nothing since the one before. */
static struct self_wakeups list_timeouts(const struct link_uses *uses, uint32_t node, uint32_t link)
{
    const struct run *run = trace_run(uses->trace);
    const struct net_end far = lanes_far_end(run, node, link);
    const struct bank_end *peer =
        far.node == NET_NONE ? NULL : link_uses_bank(uses, far.node, far.link);
    const int64_t error = peer ? clock_error(run, node, far.node) : 0;
    struct self_wakeups wakeups = {.last = link_uses_bank(uses, node, link)->detail.start};
    if (run_bus_on(run, node, link) || ends_agree(uses, node, LANE_INPUT(link)))
        return wakeups;
    struct use_cursor waits = link_uses_seek(uses, node, LANE_INPUT(link)), sends;
    if (peer)
        sends = link_uses_seek(uses, far.node, LANE_OUTPUT(far.link));
    for (const struct interval *next = link_use_after(&waits, 0); next;) {
        const struct interval wait = *next;
        next = link_use_after(&waits, wait.end);
        if (!next)
            break; /* the last one may not have ended */
        const struct interval *send = peer ? link_use_after(&sends, wait.start - error) : NULL;
        const struct usage usage = trace_usage(uses->trace, node, wait.start, wait.end);
        if ((!send || send->start > wait.end + error) && usage.busy < usage.known &&
            (!peer || wait.start - error > peer->detail.start))
            add_wakeup(&wakeups, wait.end);
    }
    return wakeups;
}

static bool sends_while_waiting(const struct link_uses *uses, uint32_t node, uint32_t lane,
                                int64_t end)
{
    for (uint32_t link = 0; link < NET_LINKS; link++) {
        const struct self_wakeups sends = list_overlaps(uses, node, lane, LANE_OUTPUT(link));
        if (goes_on_until(&sends, end))
            return true;
    }
    return false;
}

bool transient_node_wakes_itself(const struct link_uses *uses, uint32_t node)
{
    const struct run *run = trace_run(uses->trace);
    const struct run_node *ended = &run->nodes.items[node];
    const int64_t end = log_end(uses, node);
    for (size_t i = 0; i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (!wait->is_any || *wait->source || wait->link >= NET_LINKS)
            continue; /* firmware that declares its waits declares its timers too */
        const uint32_t lane =
            wait->kind == WAIT_SEND ? LANE_OUTPUT(wait->link) : LANE_INPUT(wait->link);
        const struct self_wakeups timeouts = list_timeouts(uses, node, wait->link);
        if (goes_on_until(&timeouts, end) || sends_while_waiting(uses, node, lane, end))
            return true;
    }
    return false;
}
