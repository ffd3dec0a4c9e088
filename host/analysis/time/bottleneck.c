/* The critical path needs detail. The rest of the window is cut into slices. The exact totals of
 * each show that it is like the path, or which node held it up, or neither. */
#include "host/analysis/time/bottleneck.h"

#include "host/trace/coverage.h"

#include <math.h>
#include <stdlib.h>

/* Each slice reads every node, so a large network gets fewer. */
enum { MOST_SLICES = 32, FEWEST_SLICES = 4, MOST_READINGS = 1 << 18 };

#define LEAST_CLEAR_GAIN 0.05
#define NEGLIGIBLE 0.05 /* of the window, or of a node's load */
#define SAVED (1 - 1.0 / BOTTLENECK_SPEEDUP)

/* The load from which the busiest node is taken to hold a slice up. Where timers set the pace, one
 * with time to spare holds up nothing. */
#define LIMITING_LOAD 0.5
#define LIMITING_LOAD_WITH_TIMERS 0.9

/* A node's totals in a slice. */
struct load {
    struct usage usage;
    int64_t own_work;      /* not counting what it must have done while it waited on a link */
    int64_t waiting;       /* idle time that has no detail, for as long as a link was in use */
    int64_t awaiting_line; /* the part of that in which it was a sender, and waited for a bus */
};

struct node_estimate {
    struct load load; /* in the present slice */
    double charged;   /* of the waiting in the slices that are not like the path */
    double path_load; /* its efficiency while the path lasts */
    double work, gain, utmost_gain;
    double possible_gain; /* in slices that nothing explains */
};

struct estimate {
    const struct trace *trace;
    const struct activity *activity;
    struct blame *blame;
    struct node_estimate *nodes;
    bool has_timers, takes_turns;   /* along the path: much sleep; no two nodes working at once */
    double like_time, like_waiting; /* in the slices that are like the path */
    double other_waiting;           /* charged to the busiest node of a slice, or to nobody */
    double bus_waiting;             /* in the same slices, and not part of that */
};

/* The slice, out to the ends of the overview spans of the track in which it begins and ends. */
static struct interval widen(const struct trace *trace, uint32_t node, enum track track,
                             struct interval slice)
{
    struct span span;
    struct span_cursor first = trace_seek(trace, node, track, slice.start);
    struct span_cursor last = trace_seek(trace, node, track, slice.end - 1);
    if (trace_next_span(&first, &span) && span.value == SPAN_OVERVIEW)
        slice.start = span.start;
    if (trace_next_span(&last, &span) && span.value == SPAN_OVERVIEW)
        slice.end = span.end;
    return slice;
}

/* The share of its work that the node need not have done while a link of the track was in use. The
 * links' overview is coarser than the processor's, so the two are compared over whole spans of it.
 */
static double share_off_links(const struct trace *trace, uint32_t node, enum track track,
                              struct interval slice)
{
    const struct interval whole = widen(trace, node, track, slice);
    const struct link_usage links = trace_link_usage(trace, node, track, whole.start, whole.end);
    const struct usage usage = trace_usage(trace, node, whole.start, whole.end);
    int64_t longest = 0;
    for (uint32_t lane = 0; lane < TRACK_LANES; lane++)
        longest = MAX(longest, links.busy[lane]);
    return (double)CLAMP(usage.known - longest, 0, usage.busy) / (double)MAX(usage.busy, 1);
}

static struct load measure_load(const struct estimate *estimate, uint32_t node,
                                struct interval slice)
{
    const struct activity *activity = estimate->activity;
    int64_t unseen = 0, on_links = 0, for_buses = 0;
    double own_share = 1;
    size_t i = activity_find(activity, node, slice.start);
    for (int64_t time = slice.start; time < slice.end; time = activity->stretches.items[i++].end)
        if (activity->stretches.items[i].kind == TIME_NO_DETAIL)
            unseen += MIN(activity->stretches.items[i].end, slice.end) - time;
    for_each_track (track, trace_tracks(estimate->trace, node) & ~(1U << TRACK_PROCESSOR)) {
        const struct link_usage links =
            trace_link_usage(estimate->trace, node, track, slice.start, slice.end);
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++) {
            if (track < TRACK_BUSES) {
                on_links += MIN(links.busy[lane], unseen - on_links);
            } else if (!lane_is_input(lane)) {
                for_buses += MIN(links.busy[lane], on_links - for_buses);
            }
        }
        if (track < TRACK_BUSES)
            own_share = fmin(own_share, share_off_links(estimate->trace, node, track, slice));
    }
    const struct usage usage = trace_usage(estimate->trace, node, slice.start, slice.end);
    return (struct load){usage, (int64_t)((double)usage.busy * own_share),
                         MIN(on_links, usage.known - usage.busy), for_buses};
}

/* Its running time, if all its unknown time was work too. */
static double most_work(struct usage usage, struct interval slice)
{
    return (double)(usage.busy + (slice.end - slice.start - usage.known));
}

static void add_work(struct node_estimate *own, double work, double room)
{
    own->work += work;
    own->gain += fmin(work * SAVED, room);
    own->utmost_gain += fmin(work, room);
}

/* The nodes took turns, so each one's work held all the others up. */
static void add_turns(struct estimate *estimate, double work, double waiting)
{
    struct node_estimate *nodes = estimate->nodes;
    for (size_t node = 0; node < estimate->activity->node_count; node++) {
        add_work(&nodes[node], (double)nodes[node].load.own_work, INFINITY);
        nodes[node].charged += waiting * (double)nodes[node].load.own_work / work;
    }
}

static void add_busiest(struct estimate *estimate, struct interval slice, uint32_t busiest,
                        double waiting)
{
    struct node_estimate *nodes = estimate->nodes;
    const double length = (double)(slice.end - slice.start),
                 work = (double)nodes[busiest].load.own_work;
    const bool is_held_up =
        work >= (estimate->has_timers ? LIMITING_LOAD_WITH_TIMERS : LIMITING_LOAD) * length;
    double next_work = 0;
    for (uint32_t node = 0; node < estimate->activity->node_count; node++) {
        const double most = most_work(nodes[node].load.usage, slice);
        next_work = fmax(next_work, node == busiest ? 0 : most);
        if (!is_held_up || nodes[node].load.usage.known == 0)
            nodes[node].possible_gain += SAVED * most;
    }
    if (is_held_up)
        add_work(&nodes[busiest], work, length - next_work);
    if (is_held_up && next_work < work - NEGLIGIBLE * length) /* else others were awaited as much */
        nodes[busiest].charged += fmax(waiting - (double)nodes[busiest].load.waiting, 0);
}

static void attribute_slice(struct estimate *estimate, struct interval slice)
{
    struct node_estimate *nodes = estimate->nodes;
    const double length = (double)(slice.end - slice.start);
    bool is_like_path = estimate->like_time > 0;
    uint32_t busiest = 0;
    double work = 0, waiting = 0, awaiting_line = 0;
    for (uint32_t node = 0; node < estimate->activity->node_count; node++) {
        nodes[node].load = measure_load(estimate, node, slice);
        const double load = usage_efficiency(nodes[node].load.usage);
        const double path_load = nodes[node].path_load;
        is_like_path &= fabs(load - path_load) <= NEGLIGIBLE || (isnan(load) && isnan(path_load));
        busiest = nodes[node].load.own_work > nodes[busiest].load.own_work ? node : busiest;
        work += (double)nodes[node].load.own_work;
        waiting += (double)nodes[node].load.waiting;
        awaiting_line += (double)nodes[node].load.awaiting_line;
    }
    /* A receiver waits with each sender. */
    const double bus_waiting = is_like_path ? 0 : fmin(2 * awaiting_line, waiting);
    estimate->bus_waiting += bus_waiting;
    waiting -= bus_waiting;
    *(is_like_path ? &estimate->like_waiting : &estimate->other_waiting) += waiting;
    if (is_like_path)
        estimate->like_time += length;
    else if (estimate->takes_turns && fabs(work / length - 1) <= 2 * NEGLIGIBLE)
        add_turns(estimate, work, waiting);
    else
        add_busiest(estimate, slice, busiest, waiting);
}

static void attribute_range(struct estimate *estimate, struct interval range, int64_t slice_length)
{
    const int64_t length = range.end - range.start, count = length / slice_length + (length > 0);
    for (int64_t i = 0, start = range.start; i < count; i++) {
        const int64_t end = start + (range.end - start) / (count - i);
        if (end > start)
            attribute_slice(estimate, (struct interval){start, end});
        start = end;
    }
}

/* A link's totals do not tell waiting from transfer, so they are divided as the detail is. */
static void add_to_blame(const struct estimate *estimate)
{
    struct blame *blame = estimate->blame;
    double on_links = blame->total;
    for (uint32_t node = 0; node < estimate->activity->node_count; node++) {
        int64_t totals[TIME_KIND_COUNT] = {0};
        activity_sum(estimate->activity, node, totals);
        on_links += (double)totals[TIME_TRANSFER];
    }
    const double scale = blame->total > 0 ? 1 + estimate->like_waiting / on_links : 1;
    blame->transfers *= scale;
    blame->buses = blame->buses * scale + estimate->bus_waiting;
    blame->unseen = blame->unseen * scale + estimate->other_waiting;
    blame->total = blame->total * scale + estimate->other_waiting + estimate->bus_waiting;
    for (size_t node = 0; node < estimate->activity->node_count; node++) {
        blame->nodes[node] = blame->nodes[node] * scale + estimate->nodes[node].charged;
        blame->unseen -= estimate->nodes[node].charged;
    }
}

static void attribute_by_totals(struct estimate *estimate, const struct critical_path *path)
{
    const struct activity *activity = estimate->activity;
    for (uint32_t node = 0; node < activity->node_count; node++)
        estimate->nodes[node].path_load =
            usage_efficiency(trace_usage(estimate->trace, node, path->from, path->to));
    const double length = (double)(path->to - path->from);
    double own_work = 0;
    for (uint32_t node = 0; length > 0 && node < activity->node_count; node++)
        own_work +=
            (double)measure_load(estimate, node, (struct interval){path->from, path->to}).own_work;
    estimate->has_timers = (double)path->totals[TIME_SLEEP] >= 2 * NEGLIGIBLE * length;
    estimate->takes_turns =
        !estimate->has_timers && own_work <= (1 + NEGLIGIBLE) * (double)path->totals[TIME_WORK];
    const int64_t affordable = MOST_READINGS / (int64_t)MAX(activity->node_count, 1);
    const int64_t count = CLAMP(affordable, FEWEST_SLICES, MOST_SLICES);
    const int64_t end = activity->to - path->quiet, slice = (end - activity->from) / count + 1;
    attribute_range(estimate, (struct interval){activity->from, path->from}, slice);
    attribute_range(estimate, (struct interval){path->to, end}, slice);
    add_to_blame(estimate);
}

/* The share of the node's detailed time that went on transfers. */
static double transfer_share(const struct activity *activity, uint32_t node)
{
    int64_t totals[TIME_KIND_COUNT] = {0};
    activity_sum(activity, node, totals);
    const int64_t seen = activity->to - activity->from - totals[TIME_NO_DETAIL];
    return seen > 0 ? (double)totals[TIME_TRANSFER] / (double)seen : 0;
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

/* Adds the path and the slices like it. No gain leaves another node with more work than time. */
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
        add_work(&estimate->nodes[node], work, room);
    }
}

static uint32_t choose_node(const struct estimate *estimate, bool uses_totals, double least_gain)
{
    const struct node_estimate *nodes = estimate->nodes;
    uint32_t most_work = 0, most_gain = 0;
    for (uint32_t node = 0; node < estimate->activity->node_count; node++) {
        most_work = nodes[node].work > nodes[most_work].work ? node : most_work;
        most_gain = nodes[node].gain > nodes[most_gain].gain ? node : most_gain;
    }
    /* Totals alone can give the busiest of nearly equal nodes much work and no gain. */
    return uses_totals && nodes[most_gain].gain >= least_gain ? most_gain : most_work;
}

static bool is_in_doubt(const struct estimate *estimate, uint32_t chosen, double least_gain,
                        int64_t active)
{
    const struct activity *activity = estimate->activity;
    const double best = estimate->nodes[chosen].gain;
    for (uint32_t node = 0; node < activity->node_count; node++) {
        const struct node_estimate *own = &estimate->nodes[node];
        const bool may_be_better = own->possible_gain > least_gain / 2 &&
                                   own->gain + own->possible_gain > fmax(best, least_gain);
        if (may_be_better && (node != chosen || best < least_gain))
            return true;
    }
    return coverage_find_unknown(estimate->trace, activity->from, activity->to, active) != NET_NONE;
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
        trace, activity, blame, calloc(activity->node_count + 1, sizeof *estimate.nodes),
        .like_time = (double)(uses_totals ? path->to - path->from : active)};
    if (!estimate.nodes)
        return false;
    if (uses_totals)
        attribute_by_totals(&estimate, path);
    struct busiest busiest = find_busiest(&estimate, uses_totals ? covered : window);
    add_path(&estimate, path, &busiest, uses_totals ? estimate.like_time : length);

    const uint32_t node = choose_node(&estimate, uses_totals, LEAST_CLEAR_GAIN * length);
    const struct node_estimate own = estimate.nodes[node];
    found->is_in_doubt = is_in_doubt(&estimate, node, LEAST_CLEAR_GAIN * length, active);
    if (own.work > 0 && !found->is_in_doubt) {
        busiest = uses_totals ? find_busiest(&estimate, window) : busiest;
        found->node = node;
        found->share = own.work / (double)active;
        found->gain = llround(own.gain);
        found->utmost_gain = llround(own.utmost_gain);
        found->next_node = busiest.nodes[busiest.nodes[0] == node];
        found->is_limited = found->next_node != NET_NONE && own.utmost_gain + 1 < own.work;
        found->is_clear = (double)found->gain >= LEAST_CLEAR_GAIN * length;
    }
    free(estimate.nodes);
    return true;
}
