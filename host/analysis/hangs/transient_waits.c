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
static int64_t log_end(const struct run *run, const struct node_lanes *lanes, uint32_t node)
{
    return MAX(run->nodes.items[node].log_end, lanes[node].detail.end);
}

/* How many of the lane's uses ended within its log. */
static size_t count_ended(const struct node_lanes *lanes, uint32_t lane)
{
    const interval_list *list = &lanes->on[lane];
    return list->count - (lanes->still_on >> lane & 1 && list->count > 0 &&
                          list->items[list->count - 1].end == lanes->detail.end);
}

/* From 0 to 0 if there is none. */
static struct interval last_ended(const struct node_lanes *lanes, uint32_t lane)
{
    const size_t count = count_ended(lanes, lane);
    return count > 0 ? lanes->on[lane].items[count - 1] : (struct interval){0, 0};
}

/* The two ends of the wire completed equally many transfers, which needs no clock to tell. */
static bool ends_agree(const struct node_lanes *lanes, uint32_t node, uint32_t lane)
{
    const struct net_end far = lanes[node].far[lane % NET_BANK_LINKS];
    const uint32_t far_lane = lane < NET_BANK_LINKS ? LANE_INPUT(far.link) : LANE_OUTPUT(far.link);
    return far.node != NET_NONE && !lanes[node].has_overview && !lanes[far.node].has_overview &&
           count_ended(&lanes[node], lane) == count_ended(&lanes[far.node], far_lane);
}

static bool sent_last(const struct node_lanes *lanes)
{
    int64_t sent = 0, received = 0;
    for (uint32_t link = 0; link < NET_BANK_LINKS; link++) {
        sent = MAX(sent, last_ended(lanes, LANE_OUTPUT(link)).end);
        received = MAX(received, last_ended(lanes, LANE_INPUT(link)).end);
    }
    return sent > received;
}

bool transient_wait_was_answered(const struct trace *trace, const struct node_lanes *lanes,
                                 uint32_t node, const struct run_wait *wait)
{
    const struct run *run = trace_run(trace);
    if (wait->kind > WAIT_RECEIVE || wait->link >= NET_BANK_LINKS)
        return false;
    const struct net_end far = lanes[node].far[wait->link];
    if (far.node == NET_NONE)
        return false;
    const bool receives = wait->kind == WAIT_RECEIVE;
    const uint32_t lane = receives ? LANE_INPUT(wait->link) : LANE_OUTPUT(wait->link);
    const struct interval answer =
        last_ended(&lanes[far.node], receives ? LANE_OUTPUT(far.link) : LANE_INPUT(far.link));
    const int64_t error = clock_error(run, node, far.node);
    const int64_t end = MIN(log_end(run, lanes, node), log_end(run, lanes, far.node));
    if (answer.end == 0 || ends_agree(lanes, node, lane) ||
        end - answer.end > LONGEST_LATENCY + error)
        return false;
    const bool is_known_to_be_recent =
        run->nodes.items[node].log_end != RUN_UNKNOWN && end - answer.end <= USUAL_LATENCY + error;
    /* If each sent after it last received, one of the two is in flight whatever the clocks say. */
    const bool both_sent = sent_last(&lanes[node]) && sent_last(&lanes[far.node]);
    const bool is_untaken =
        answer.start > last_ended(&lanes[node], lane).end + (both_sent ? 0 : error);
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
static struct self_wakeups list_overlaps(const struct node_lanes *lanes, uint32_t waiting,
                                         uint32_t used)
{
    struct self_wakeups wakeups = {.last = lanes->detail.start};
    for (size_t i = 0; i < lanes->on[used].count; i++) {
        const struct interval use = lanes->on[used].items[i];
        const struct interval *wait = intervals_after(&lanes->on[waiting], use.start);
        if (wait && wait->start < use.start && use.end < lanes->detail.end)
            add_wakeup(&wakeups, use.start);
    }
    return wakeups;
}

/* Its waits for input that ended although the far end had sent nothing since the one before. */
static struct self_wakeups list_timeouts(const struct trace *trace, const struct node_lanes *lanes,
                                         uint32_t node, uint32_t link)
{
    const interval_list *waits = &lanes[node].on[LANE_INPUT(link)];
    const interval_list *sends = lanes_opposite(lanes, node, LANE_INPUT(link));
    const uint32_t peer = lanes[node].far[link].node;
    const int64_t error = sends ? clock_error(trace_run(trace), node, peer) : 0;
    struct self_wakeups wakeups = {.last = lanes[node].detail.start};
    if (ends_agree(lanes, node, LANE_INPUT(link)))
        return wakeups;
    for (size_t i = 0; i + 1 < waits->count; i++) {
        const struct interval wait = waits->items[i];
        const struct interval *send = sends ? intervals_after(sends, wait.start - error) : NULL;
        const struct usage usage = trace_usage(trace, node, wait.start, wait.end);
        if ((!send || send->start > wait.end + error) && usage.busy < usage.known &&
            (!sends || wait.start - error > lanes[peer].detail.start))
            add_wakeup(&wakeups, wait.end);
    }
    return wakeups;
}

bool transient_node_wakes_itself(const struct trace *trace, const struct node_lanes *lanes,
                                 uint32_t node)
{
    const struct run *run = trace_run(trace);
    const struct run_node *ended = &run->nodes.items[node];
    const int64_t end = log_end(run, lanes, node);
    for (size_t i = 0; i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (!wait->is_any || *wait->source || wait->link >= NET_BANK_LINKS)
            continue; /* firmware that declares its waits declares its timers too */
        const uint32_t lane =
            wait->kind == WAIT_SEND ? LANE_OUTPUT(wait->link) : LANE_INPUT(wait->link);
        const struct self_wakeups timeouts = list_timeouts(trace, lanes, node, wait->link);
        bool wakes = goes_on_until(&timeouts, end);
        for (uint32_t link = 0; !wakes && link < NET_BANK_LINKS; link++) {
            const struct self_wakeups sends = list_overlaps(&lanes[node], lane, LANE_OUTPUT(link));
            wakes = goes_on_until(&sends, end);
        }
        if (wakes)
            return true;
    }
    return false;
}
