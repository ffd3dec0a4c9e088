/* The critical path needs detail. The rest of the window is cut into slices, whose exact totals say
 * whether the path can stand for them, or one node held them up, or neither. */
#include "host/analysis/bottleneck.h"

#include "host/analysis/coverage.h"

#include <math.h>
#include <stdlib.h>

enum { SLICES = 32 };

#define LEAST_CLEAR_GAIN 0.05
#define NEGLIGIBLE 0.05 /* of the window, or of a node's load */
#define SAVED (1 - 1.0 / BOTTLENECK_SPEEDUP)

/* The load from which the busiest node is taken to hold a slice up. Where timers set the pace, one
 * with time to spare holds up nothing. */
#define LIMITING_LOAD 0.5
#define LIMITING_LOAD_WITH_TIMERS 0.9

struct account {
    double path_load; /* its efficiency while the path lasts */
    double work, gain, utmost_gain;
    double possible_gain; /* in slices that nothing explains */
};

struct estimate {
    const struct trace *trace;
    const struct activity *activity;
    struct blame *blame;
    struct account *accounts;
    double limiting_load;
    double like_time, like_waiting; /* in the slices that the path stands for */
    double other_waiting;           /* charged to the busiest node of a slice, or to nobody */
    double *charged;                /* to each node */
};

/* Idle time that has no detail, for as long as a link was in use. */
static int64_t unseen_waiting(const struct estimate *estimate, uint32_t node, struct interval slice,
                              struct usage usage)
{
    const struct activity *activity = estimate->activity;
    int64_t unseen = 0, on_links = 0;
    size_t i = activity_find(activity, node, slice.start);
    for (int64_t time = slice.start; time < slice.end; time = activity->stretches.items[i++].end)
        if (activity->stretches.items[i].doing == DOING_UNSEEN)
            unseen += MIN(activity->stretches.items[i].end, slice.end) - time;
    if (unseen == 0)
        return 0;
    const struct link_usage links = trace_link_usage(estimate->trace, node, slice.start, slice.end);
    for (uint32_t lane = 0; lane < TRACK_LANES; lane++)
        on_links += MIN(links.busy[lane], unseen - on_links);
    return MIN(on_links, usage.known - usage.busy);
}

/* The most that it may have worked. */
static double most_work(struct usage usage, struct interval slice)
{
    return (double)(usage.busy + (slice.end - slice.start - usage.known));
}

static void judge_slice(struct estimate *estimate, struct interval slice, struct usage *usages)
{
    const size_t count = estimate->activity->node_count;
    const double length = (double)(slice.end - slice.start);
    bool is_like = true;
    uint32_t busiest = 0;
    double waiting = 0, next_work = 0;
    for (uint32_t node = 0; node < count; node++) {
        usages[node] = trace_usage(estimate->trace, node, slice.start, slice.end);
        const double load = usage_efficiency(usages[node]);
        const double path_load = estimate->accounts[node].path_load;
        is_like &= fabs(load - path_load) <= NEGLIGIBLE || (isnan(load) && isnan(path_load));
        busiest = usages[node].busy > usages[busiest].busy ? node : busiest;
        waiting += (double)unseen_waiting(estimate, node, slice, usages[node]);
    }
    if (is_like && estimate->like_time > 0) {
        estimate->like_time += length;
        estimate->like_waiting += waiting;
        return;
    }
    const double work = (double)usages[busiest].busy;
    const bool is_held_up = work >= estimate->limiting_load * length;
    for (uint32_t node = 0; node < count; node++) {
        next_work = fmax(next_work, node == busiest ? 0 : most_work(usages[node], slice));
        if (!is_held_up || usages[node].known == 0)
            estimate->accounts[node].possible_gain += SAVED * most_work(usages[node], slice);
    }
    estimate->other_waiting += waiting;
    if (!is_held_up)
        return;
    struct account *account = &estimate->accounts[busiest];
    account->work += work;
    account->gain += fmin(work * SAVED, length - next_work);
    account->utmost_gain += fmin(work, length - next_work);
    if (next_work < work - NEGLIGIBLE * length) /* else others were waited for just as much */
        estimate->charged[busiest] +=
            waiting - (double)unseen_waiting(estimate, busiest, slice, usages[busiest]);
}

static void judge_range(struct estimate *estimate, struct interval range, int64_t slice_length,
                        struct usage *usages)
{
    const int64_t length = range.end - range.start, count = length / slice_length + (length > 0);
    for (int64_t i = 0, start = range.start; i < count; i++) {
        const int64_t end = start + (range.end - start) / (count - i);
        if (end > start)
            judge_slice(estimate, (struct interval){start, end}, usages);
        start = end;
    }
}

static void add_to_blame(const struct estimate *estimate)
{
    struct blame *blame = estimate->blame;
    const double scale = blame->total > 0 ? 1 + estimate->like_waiting / blame->total : 1;
    blame->transfers *= scale;
    blame->unseen = blame->unseen * scale + estimate->other_waiting;
    blame->total = blame->total * scale + estimate->other_waiting;
    for (size_t node = 0; node < estimate->activity->node_count; node++) {
        blame->nodes[node] = blame->nodes[node] * scale + estimate->charged[node];
        blame->unseen -= estimate->charged[node];
    }
}

static bool judge_by_totals(struct estimate *estimate, const struct critical_path *path)
{
    const struct activity *activity = estimate->activity;
    struct usage *usages = calloc(activity->node_count + 1, sizeof *usages);
    estimate->charged = calloc(activity->node_count + 1, sizeof *estimate->charged);
    const bool ok = usages && estimate->charged;
    if (ok) {
        const bool has_timers =
            (double)path->totals[DOING_SLEEP] >= 2 * NEGLIGIBLE * (double)(path->to - path->from);
        estimate->limiting_load = has_timers ? LIMITING_LOAD_WITH_TIMERS : LIMITING_LOAD;
        const int64_t end = activity->to - path->quiet, slice = (end - activity->from) / SLICES + 1;
        judge_range(estimate, (struct interval){activity->from, path->from}, slice, usages);
        judge_range(estimate, (struct interval){path->to, end}, slice, usages);
        add_to_blame(estimate);
    }
    free(usages);
    free(estimate->charged);
    return ok;
}

/* The part of its time with detail in which the node's transfers were under way. */
static double transfer_share(const struct activity *activity, uint32_t node)
{
    int64_t totals[DOING_COUNT] = {0};
    activity_sum(activity, node, totals);
    const int64_t seen = activity->to - activity->from - totals[DOING_UNSEEN];
    return seen > 0 ? (double)totals[DOING_TRANSFER] / (double)seen : 0;
}

/* The two nodes that would need the most of that time even if they never waited. */
struct busiest {
    uint32_t nodes[2];
    double shares[2];
};

static struct busiest find_busiest(const struct estimate *estimate, struct interval time)
{
    struct busiest busiest = {{NET_NONE, NET_NONE}, {0, 0}};
    for (uint32_t node = 0; node < estimate->activity->node_count; node++) {
        const double share =
            usage_efficiency(trace_usage(estimate->trace, node, time.start, time.end)) +
            transfer_share(estimate->activity, node);
        if (share > busiest.shares[0])
            busiest = (struct busiest){{node, busiest.nodes[0]}, {share, busiest.shares[0]}};
        else if (share > busiest.shares[1])
            busiest.nodes[1] = node, busiest.shares[1] = share;
    }
    return busiest;
}

/* Adds the time that the path stands for. No gain leaves another node with more work than time. */
static void add_path(struct estimate *estimate, const struct critical_path *path,
                     const struct busiest *busiest, double loaded_time)
{
    for (uint32_t node = 0; node < estimate->activity->node_count; node++) {
        if (path->work[node] == 0)
            continue;
        const double work =
            estimate->like_time * (double)path->work[node] / (double)(path->to - path->from);
        const double next_share = busiest->shares[busiest->nodes[0] == node];
        const double room = fmax(estimate->like_time - next_share * loaded_time, 0);
        struct account *account = &estimate->accounts[node];
        account->work += work;
        account->gain += fmin(work * SAVED, room);
        account->utmost_gain += fmin(work, room);
    }
}

static uint32_t choose_node(const struct estimate *estimate, bool uses_totals, double least_gain)
{
    const struct account *accounts = estimate->accounts;
    uint32_t most_work = 0, most_gain = 0;
    for (uint32_t node = 0; node < estimate->activity->node_count; node++) {
        most_work = accounts[node].work > accounts[most_work].work ? node : most_work;
        most_gain = accounts[node].gain > accounts[most_gain].gain ? node : most_gain;
    }
    /* By the totals alone, the busiest of equals has much work and nothing to gain. */
    return uses_totals && accounts[most_gain].gain >= least_gain ? most_gain : most_work;
}

static bool is_in_doubt(const struct estimate *estimate, uint32_t chosen, double least_gain,
                        int64_t active)
{
    const struct activity *activity = estimate->activity;
    const double best = estimate->accounts[chosen].gain;
    for (uint32_t node = 0; node < activity->node_count; node++) {
        const struct account *account = &estimate->accounts[node];
        const bool may_be_better = account->possible_gain > least_gain / 2 &&
                                   account->gain + account->possible_gain > fmax(best, least_gain);
        if (may_be_better && (node != chosen || best < least_gain))
            return true;
        if (trace_usage(estimate->trace, node, activity->from, activity->to).known < active / 2 &&
            coverage_is_expected(estimate->trace, node))
            return true;
    }
    return false;
}

bool bottleneck_find(struct bottleneck *found, struct blame *blame,
                     const struct critical_path *path, const struct activity *activity,
                     const struct trace *trace)
{
    const struct interval window = {activity->from, activity->to}, covered = {path->from, path->to};
    const double length = (double)(window.end - window.start);
    const int64_t active = window.end - window.start - path->quiet;
    const bool uses_totals = (double)(path->to - path->from) < (1 - NEGLIGIBLE) * (double)active;
    *found =
        (struct bottleneck){.node = NET_NONE, .next_node = NET_NONE, .uses_totals = uses_totals};
    struct estimate estimate = {
        trace, activity, blame, calloc(activity->node_count + 1, sizeof *estimate.accounts),
        .like_time = (double)(uses_totals ? path->to - path->from : active)};
    for (uint32_t node = 0; estimate.accounts && uses_totals && node < activity->node_count; node++)
        estimate.accounts[node].path_load =
            usage_efficiency(trace_usage(trace, node, path->from, path->to));
    if (!estimate.accounts || (uses_totals && !judge_by_totals(&estimate, path))) {
        free(estimate.accounts);
        return false;
    }
    struct busiest busiest = find_busiest(&estimate, uses_totals ? covered : window);
    add_path(&estimate, path, &busiest, uses_totals ? estimate.like_time : length);

    const uint32_t node = choose_node(&estimate, uses_totals, LEAST_CLEAR_GAIN * length);
    const struct account account = estimate.accounts[node];
    found->is_in_doubt = is_in_doubt(&estimate, node, LEAST_CLEAR_GAIN * length, active);
    if (account.work > 0 && !found->is_in_doubt) {
        busiest = uses_totals ? find_busiest(&estimate, window) : busiest;
        found->node = node;
        found->share = account.work / (double)active;
        found->gain = llround(account.gain);
        found->utmost_gain = llround(account.utmost_gain);
        found->next_node = busiest.nodes[busiest.nodes[0] == node];
        found->is_limited = found->next_node != NET_NONE && account.utmost_gain + 1 < account.work;
        found->is_clear = (double)found->gain >= LEAST_CLEAR_GAIN * length;
    }
    free(estimate.accounts);
    return true;
}
