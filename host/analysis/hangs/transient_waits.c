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
static int64_t log_end(const struct lanes *lanes, uint32_t node)
{
    int64_t end = trace_run(lanes->trace)->nodes.items[node].log_end;
    for_each_bank (bank, lanes, node)
        end = MAX(end, bank->detail.end);
    return end;
}

static const struct bank *bank_of(const struct lanes *lanes, uint32_t node, uint32_t lane)
{
    return lanes_bank(lanes, node, link_track(lane_link(lane)));
}

/* How many of the lane's uses ended within its log. */
static size_t count_ended(const struct bank *bank, uint32_t lane)
{
    const interval_list *list = &bank->on[lane % TRACK_LANES];
    return list->count - (lane_is_on(lane, bank->still_on) && list->count > 0 &&
                          list->items[list->count - 1].end == bank->detail.end);
}

/* From 0 to 0 if there is none. */
static struct interval last_ended(const struct bank *bank, uint32_t lane)
{
    const size_t count = count_ended(bank, lane);
    return count > 0 ? bank->on[lane % TRACK_LANES].items[count - 1] : (struct interval){0, 0};
}

/* The two ends of the wire completed equally many transfers, which needs no clock to tell. */
static bool ends_agree(const struct lanes *lanes, uint32_t node, uint32_t lane)
{
    const struct net_end far = lanes_far_end(trace_run(lanes->trace), node, lane_link(lane));
    if (far.node == NET_NONE)
        return false;
    const uint32_t far_lane = lane_facing(lane, far);
    const struct bank *own = bank_of(lanes, node, lane),
                      *other = bank_of(lanes, far.node, far_lane);
    return !own->has_overview && !other->has_overview &&
           count_ended(own, lane) == count_ended(other, far_lane);
}

static bool sent_last(const struct lanes *lanes, uint32_t node)
{
    int64_t sent = 0, received = 0;
    for_each_bank (bank, lanes, node) {
        for (uint32_t link = 0; link < NET_BANK_LINKS; link++) {
            sent = MAX(sent, last_ended(bank, LANE_OUTPUT(link)).end);
            received = MAX(received, last_ended(bank, LANE_INPUT(link)).end);
        }
    }
    return sent > received;
}

/* A bus's lanes name no peer, so the ends of its transfers cannot be counted against each other. */
static bool has_just_used_bus(const struct lanes *lanes, uint32_t node, uint32_t link)
{
    const struct bank *bank = lanes_bank(lanes, node, link_track(link));
    const int64_t end = trace_run(lanes->trace)->nodes.items[node].log_end;
    const int64_t used =
        MAX(last_ended(bank, LANE_OUTPUT(link)).end, last_ended(bank, LANE_INPUT(link)).end);
    return end != RUN_UNKNOWN && used > 0 && end - used <= USUAL_LATENCY;
}

bool transient_wait_was_answered(const struct lanes *lanes, uint32_t node,
                                 const struct run_wait *wait)
{
    const struct run *run = trace_run(lanes->trace);
    if (wait->kind > WAIT_RECEIVE)
        return false;
    if (run_bus_on(run, node, wait->link))
        return has_just_used_bus(lanes, node, wait->link);
    const struct net_end far = lanes_far_end(run, node, wait->link);
    if (far.node == NET_NONE)
        return false;
    const uint32_t lane =
        wait->kind == WAIT_RECEIVE ? LANE_INPUT(wait->link) : LANE_OUTPUT(wait->link);
    const uint32_t far_lane = lane_facing(lane, far);
    const struct interval answer = last_ended(bank_of(lanes, far.node, far_lane), far_lane);
    const int64_t error = clock_error(run, node, far.node);
    const int64_t end = MIN(log_end(lanes, node), log_end(lanes, far.node));
    if (answer.end == 0 || ends_agree(lanes, node, lane) ||
        end - answer.end > LONGEST_LATENCY + error)
        return false;
    const bool is_known_to_be_recent =
        run->nodes.items[node].log_end != RUN_UNKNOWN && end - answer.end <= USUAL_LATENCY + error;
    /* If each sent after it last received, one of the two is in flight whatever the clocks say. */
    const bool both_sent = sent_last(lanes, node) && sent_last(lanes, far.node);
    const bool is_untaken =
        answer.start > last_ended(bank_of(lanes, node, lane), lane).end + (both_sent ? 0 : error);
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

/* Its uses of one of the bank's lanes that began while it waited on another. */
static struct self_wakeups list_overlaps(const interval_list *waits, const struct bank *bank,
                                         uint32_t used)
{
    struct self_wakeups wakeups = {.last = bank->detail.start};
    for (size_t i = 0; i < bank->on[used].count; i++) {
        const struct interval use = bank->on[used].items[i];
        const struct interval *wait = intervals_after(waits, use.start);
        if (wait && wait->start < use.start && use.end < bank->detail.end)
            add_wakeup(&wakeups, use.start);
    }
    return wakeups;
}

/* Its waits for input that ended although the far end had sent nothing since the one before. */
static struct self_wakeups list_timeouts(const struct lanes *lanes, uint32_t node, uint32_t link)
{
    const struct run *run = trace_run(lanes->trace);
    const struct net_end far = lanes_far_end(run, node, link);
    const struct bank *own = lanes_bank(lanes, node, link_track(link));
    const struct bank *peer =
        far.node == NET_NONE ? NULL : lanes_bank(lanes, far.node, link_track(far.link));
    const interval_list *waits = &own->on[LANE_INPUT(link) % TRACK_LANES];
    const int64_t error = peer ? clock_error(run, node, far.node) : 0;
    struct self_wakeups wakeups = {.last = own->detail.start};
    if (run_bus_on(run, node, link) || ends_agree(lanes, node, LANE_INPUT(link)))
        return wakeups;
    for (size_t i = 0; i + 1 < waits->count; i++) {
        const struct interval wait = waits->items[i];
        const struct interval *send =
            peer ? intervals_after(&peer->on[LANE_OUTPUT(far.link) % TRACK_LANES],
                                   wait.start - error)
                 : NULL;
        const struct usage usage = trace_usage(lanes->trace, node, wait.start, wait.end);
        if ((!send || send->start > wait.end + error) && usage.busy < usage.known &&
            (!peer || wait.start - error > peer->detail.start))
            add_wakeup(&wakeups, wait.end);
    }
    return wakeups;
}

static bool sends_while_waiting(const struct lanes *lanes, uint32_t node, uint32_t lane,
                                int64_t end)
{
    const interval_list *waits = lanes_on(lanes, node, TRACK_LINKS, lane);
    for_each_bank (bank, lanes, node) {
        for (uint32_t link = 0; link < NET_BANK_LINKS; link++) {
            const struct self_wakeups sends = list_overlaps(waits, bank, LANE_OUTPUT(link));
            if (goes_on_until(&sends, end))
                return true;
        }
    }
    return false;
}

bool transient_node_wakes_itself(const struct lanes *lanes, uint32_t node)
{
    const struct run *run = trace_run(lanes->trace);
    const struct run_node *ended = &run->nodes.items[node];
    const int64_t end = log_end(lanes, node);
    for (size_t i = 0; i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (!wait->is_any || *wait->source || wait->link >= NET_LINKS)
            continue; /* firmware that declares its waits declares its timers too */
        const uint32_t lane =
            wait->kind == WAIT_SEND ? LANE_OUTPUT(wait->link) : LANE_INPUT(wait->link);
        const struct self_wakeups timeouts = list_timeouts(lanes, node, wait->link);
        if (goes_on_until(&timeouts, end) || sends_while_waiting(lanes, node, lane, end))
            return true;
    }
    return false;
}
