#include "host/analysis/time/overview.h"

#include <stdlib.h>

/* Each slice reads every node, so a large network gets fewer. */
enum { MOST_SLICES = 32, FEWEST_SLICES = 4, MOST_READINGS = 1 << 18 };

#define NEGLIGIBLE 0.05 /* of the window, or of a node's load */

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
    struct load load;   /* in the present slice */
    double charged;     /* of the waiting in the slices that are not like the detail */
    double detail_load; /* its efficiency while that lasts */
};

struct estimate {
    const struct event_graph *graph;
    struct overview *overview;
    struct blame *blame;
    uint32_t node_count;
    struct node_estimate *nodes;
    bool has_timers, takes_turns; /* along the path: much sleep; no two nodes working at once */
    double like_waiting;          /* in the slices that are like the detail */
    double other_waiting;         /* charged to the busiest node of a slice, or to nobody */
    double bus_waiting;           /* in the same slices, and not part of that */
    bool failed;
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

static struct load measure_load(const struct event_graph *graph, uint32_t node,
                                struct interval slice)
{
    const struct trace *trace = graph->trace;
    const struct interval hole = interval_meet(graph->nodes[node].unseen, slice);
    const int64_t unseen = hole.start < hole.end ? hole.end - hole.start : 0;
    int64_t on_links = 0, for_buses = 0;
    double own_share = 1;
    for_each_track (track, trace_tracks(trace, node) & ~(1U << TRACK_PROCESSOR)) {
        const struct link_usage links =
            trace_link_usage(trace, node, track, slice.start, slice.end);
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++) {
            if (track < TRACK_BUSES) {
                on_links += MIN(links.busy[lane], unseen - on_links);
            } else if (!lane_is_input(lane)) {
                for_buses += MIN(links.busy[lane], on_links - for_buses);
            }
        }
        if (track < TRACK_BUSES)
            own_share = fmin(own_share, share_off_links(trace, node, track, slice));
    }
    const struct usage usage = trace_usage(trace, node, slice.start, slice.end);
    return (struct load){usage, (int64_t)((double)usage.busy * own_share),
                         MIN(on_links, usage.known - usage.busy), for_buses};
}

/* The nodes took turns, so each one's work held all the others up. */
static void add_turns(struct estimate *estimate, double work, double waiting)
{
    struct node_estimate *nodes = estimate->nodes;
    for (uint32_t node = 0; node < estimate->node_count; node++) {
        estimate->overview->nodes[node].holding += (double)nodes[node].load.own_work;
        nodes[node].charged += waiting * (double)nodes[node].load.own_work / work;
    }
}

static enum slice_kind add_busiest(struct estimate *estimate, const struct slice *slice,
                                   double waiting)
{
    struct node_estimate *busiest = &estimate->nodes[slice->busiest];
    const double length = (double)(slice->time.end - slice->time.start),
                 work = (double)busiest->load.own_work;
    const bool is_held_up =
        work >= (estimate->has_timers ? LIMITING_LOAD_WITH_TIMERS : LIMITING_LOAD) * length;
    double next_work = 0;
    for (uint32_t node = 0; node < estimate->node_count; node++) {
        next_work = fmax(next_work, node == slice->busiest ? 0 : slice->loads[node].most_work);
        if (!is_held_up || estimate->nodes[node].load.usage.known == 0)
            estimate->overview->nodes[node].unexplained += slice->loads[node].most_work;
    }
    if (!is_held_up)
        return SLICE_UNEXPLAINED;
    estimate->overview->nodes[slice->busiest].holding += work;
    if (next_work < work - NEGLIGIBLE * length) /* else others were awaited as much */
        busiest->charged += fmax(waiting - (double)busiest->load.waiting, 0);
    return SLICE_HELD_UP;
}

static void judge_slice(struct estimate *estimate, struct slice *slice)
{
    const struct interval detail = estimate->graph->detail;
    struct node_estimate *nodes = estimate->nodes;
    const int64_t length = slice->time.end - slice->time.start;
    bool is_like_detail = detail.start < detail.end;
    double work = 0, waiting = 0, awaiting_line = 0;
    for (uint32_t node = 0; node < estimate->node_count; node++) {
        const struct load load = nodes[node].load =
            measure_load(estimate->graph, node, slice->time);
        const double share = usage_efficiency(load.usage), usual = nodes[node].detail_load;
        is_like_detail &= fabs(share - usual) <= NEGLIGIBLE || (isnan(share) && isnan(usual));
        slice->busiest =
            load.own_work > nodes[slice->busiest].load.own_work ? node : slice->busiest;
        slice->loads[node] = (struct slice_load){
            (float)load.own_work, (float)(load.usage.busy + (length - load.usage.known))};
        work += (double)load.own_work;
        waiting += (double)load.waiting;
        awaiting_line += (double)load.awaiting_line;
    }
    /* A receiver waits with each sender. */
    const double bus_waiting = is_like_detail ? 0 : fmin(2 * awaiting_line, waiting);
    estimate->bus_waiting += bus_waiting;
    waiting -= bus_waiting;
    *(is_like_detail ? &estimate->like_waiting : &estimate->other_waiting) += waiting;
    if (is_like_detail) {
        slice->kind = SLICE_LIKE_DETAIL;
    } else if (estimate->takes_turns && fabs(work / (double)length - 1) <= 2 * NEGLIGIBLE) {
        slice->kind = SLICE_IN_TURNS;
        add_turns(estimate, work, waiting);
    } else {
        slice->kind = add_busiest(estimate, slice, waiting);
    }
}

static void add_slices(struct estimate *estimate, struct interval range, int64_t slice_length)
{
    struct overview *overview = estimate->overview;
    const int64_t length = range.end - range.start, count = length / slice_length + (length > 0);
    for (int64_t i = 0, start = range.start; !estimate->failed && i < count; i++) {
        const int64_t end = start + (range.end - start) / (count - i);
        struct slice slice = {{start, end}, .kind = SLICE_LIKE_DETAIL};
        start = end;
        if (overview->is_needed && slice.time.start < end) {
            slice.loads = calloc(estimate->node_count, sizeof *slice.loads);
            estimate->failed |= !slice.loads;
        }
        if (slice.loads)
            judge_slice(estimate, &slice);
        if (slice.kind == SLICE_LIKE_DETAIL)
            overview->like_time += (double)(end - slice.time.start);
        if (!array_push(&overview->slices, slice)) {
            free(slice.loads);
            estimate->failed = true;
        }
    }
}

/* A link's totals do not tell waiting from transfer, so they are divided as the detail is. */
static void add_to_blame(const struct estimate *estimate)
{
    struct blame *blame = estimate->blame;
    double on_links = blame->total;
    for (uint32_t node = 0; node < estimate->node_count; node++)
        on_links += (double)estimate->graph->nodes[node].totals[TIME_TRANSFER];
    const double scale = blame->total > 0 ? 1 + estimate->like_waiting / on_links : 1;
    const double total = blame->total * scale + estimate->other_waiting + estimate->bus_waiting;
    blame->uses_totals = total > blame->total;
    blame->transfers *= scale;
    blame->buses = blame->buses * scale + estimate->bus_waiting;
    blame->unseen = blame->unseen * scale + estimate->other_waiting;
    blame->total = total;
    for (uint32_t node = 0; node < estimate->node_count; node++) {
        blame->nodes[node] = blame->nodes[node] * scale + estimate->nodes[node].charged;
        blame->unseen -= estimate->nodes[node].charged;
    }
}

static void learn_from_detail(struct estimate *estimate, const struct critical_path *path)
{
    const struct event_graph *graph = estimate->graph;
    const struct interval covered = {path->from, path->to};
    double own_work = 0;
    for (uint32_t node = 0; node < estimate->node_count; node++) {
        const int64_t *totals = graph->nodes[node].totals;
        const int64_t seen = graph->window.end - graph->window.start - totals[TIME_NO_DETAIL];
        estimate->overview->nodes[node].transfer_share =
            seen > 0 ? (double)totals[TIME_TRANSFER] / (double)seen : 0;
        estimate->nodes[node].detail_load = usage_efficiency(
            trace_usage(graph->trace, node, graph->detail.start, graph->detail.end));
        own_work += path->from < path->to ? (double)measure_load(graph, node, covered).own_work : 0;
    }
    estimate->has_timers =
        (double)path->totals[TIME_SLEEP] >= 2 * NEGLIGIBLE * (double)(path->to - path->from);
    estimate->takes_turns =
        !estimate->has_timers && own_work <= (1 + NEGLIGIBLE) * (double)path->totals[TIME_WORK];
}

bool overview_judge(struct overview *overview, struct blame *blame, const struct event_graph *graph,
                    const struct critical_path *path)
{
    const size_t count = graph->run->nodes.count;
    const struct interval active = {graph->window.start, graph->window.end - path->quiet};
    const struct interval detail = interval_meet(graph->detail, active);
    const int64_t length = active.end - active.start;
    *overview = (struct overview){(double)MAX(detail.end - detail.start, 0) <
                                      (1 - NEGLIGIBLE) * (double)length,
                                  .nodes = calloc(count, sizeof *overview->nodes)};
    struct estimate estimate = {graph, overview, blame, (uint32_t)count,
                                .nodes = calloc(count, sizeof *estimate.nodes)};
    estimate.failed = !overview->nodes || !estimate.nodes;
    if (!estimate.failed && overview->is_needed)
        learn_from_detail(&estimate, path);
    const int64_t slice =
        length / CLAMP(MOST_READINGS / (int64_t)count, FEWEST_SLICES, MOST_SLICES) + 1;
    add_slices(&estimate, (struct interval){active.start, MIN(detail.start, active.end)}, slice);
    add_slices(&estimate, (struct interval){MAX(detail.end, detail.start), active.end}, slice);
    if (!estimate.failed && overview->is_needed)
        add_to_blame(&estimate);
    free(estimate.nodes);
    return !estimate.failed;
}

void overview_free(struct overview *overview)
{
    for (size_t i = 0; i < overview->slices.count; i++)
        free(overview->slices.items[i].loads);
    free(overview->slices.items);
    free(overview->nodes);
    *overview = (struct overview){0};
}
