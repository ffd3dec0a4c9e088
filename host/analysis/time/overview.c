#include "host/analysis/time/overview.h"

#include "host/analysis/time/line_use.h"
#include "host/trace/coverage.h"

#include <stdlib.h>

/* Each slice reads every node, so a large network gets fewer. */
enum { MOST_SLICES = 32, FEWEST_SLICES = 4, MOST_READINGS = 1 << 18 };

#define NEGLIGIBLE 0.05 /* of the window, or of a node's load */

/* The load from which the busiest node is taken to hold a slice up. Where timers set the pace, one
 * with time to spare holds up nothing. */
#define LIMITING_LOAD 0.5
#define LIMITING_LOAD_WITH_TIMERS 0.9

#define NEVER_IDLE 0.99

/* A node's totals in a slice. */
struct load {
    struct usage usage;
    int64_t on_links;      /* or unknown */
    int64_t own_work;      /* not counting what it must have done while it waited on a link */
    int64_t waiting;       /* idle time that has no detail, for as long as a link was in use */
    int64_t awaiting_line; /* the part of that in which it was a sender, and waited for a bus */
};

struct node_estimate {
    struct load load; /* in the present slice */
    double charged;   /* of the waiting in the slices that are not like the detail */
};

struct estimate {
    const struct event_graph *graph;
    struct overview *overview;
    struct blame *blame;
    const struct critical_path *path;
    uint32_t node_count;
    struct node_estimate *nodes;
    bool has_timers, takes_turns; /* along the path: much sleep; no two nodes working at once */
    double like_waiting;          /* in the slices that are like the detail */
    double other_waiting;         /* charged to the busiest node of a slice, or to nobody */
    double bus_waiting;           /* in the same slices, and not part of that */
    double unaligned_waiting;     /* by nodes that are not aligned, and not part of any of those */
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
    int64_t on_links = 0, unseen_on_links = 0, for_buses = 0;
    double own_share = 1;
    for_each_track (track, trace_tracks(trace, node) & ~(1U << TRACK_PROCESSOR)) {
        const struct link_usage links =
            trace_link_usage(trace, node, track, slice.start, slice.end);
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++) {
            if (track < TRACK_BUSES) {
                on_links += MIN(links.busy[lane], slice.end - slice.start - on_links);
                unseen_on_links = MIN(on_links, unseen);
            } else if (!lane_is_input(lane)) {
                for_buses += MIN(links.busy[lane], unseen_on_links - for_buses);
            }
        }
        if (track < TRACK_BUSES)
            own_share = fmin(own_share, share_off_links(trace, node, track, slice));
    }
    const struct usage usage = trace_usage(trace, node, slice.start, slice.end);
    return (struct load){usage, MAX(on_links, slice.end - slice.start - usage.known),
                         (int64_t)((double)usage.busy * own_share),
                         MIN(unseen_on_links, usage.known - usage.busy), for_buses};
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
    const double length = slice_length(slice), work = (double)busiest->load.own_work;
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

static double find_mismatch(const struct estimate *estimate, struct interval time)
{
    const struct habits *habits = &estimate->overview->habits;
    double most = habits->steady.start < habits->steady.end ? 0 : 1;
    for (uint32_t node = 0; node < estimate->node_count; node++) {
        const double usual = habits->nodes[node].load;
        const double load =
            usage_efficiency(trace_usage(estimate->graph->trace, node, time.start, time.end));
        most = isnan(load) != isnan(usual) ? 1 : fmax(most, fabs(load - usual));
    }
    return most;
}

int64_t overview_end_of(const struct event_graph *graph, uint32_t node)
{
    const struct run_node *facts = &graph->run->nodes.items[node];
    return run_node_has_stopped(facts) && facts->since != RUN_UNKNOWN
               ? CLAMP(facts->since, graph->window.start, graph->window.end)
               : graph->window.end;
}

/* A node that works less than it does in the detail is taken to transfer and sleep less too. */
static struct slice_load divide_load(const struct estimate *estimate, uint32_t node,
                                     struct interval time)
{
    const struct node_habits *habits = &estimate->overview->habits.nodes[node];
    const struct load load = estimate->nodes[node].load;
    const double length = (double)(time.end - time.start), work = (double)load.usage.busy;
    const double idle = (double)load.usage.known - work,
                 on_links = fmin((double)load.on_links, idle);
    const double life = fmin((double)(overview_end_of(estimate->graph, node) - time.start), length);
    const double pace = habits->load > 0 ? fmin(work / habits->load, length) : length;
    return (struct slice_load){
        (float)load.own_work,
        (float)fmin(work * habits->firm_share, (double)load.own_work),
        (float)(length - idle),
        (float)load.on_links,
        (float)(estimate->graph->nodes[node].is_shared ? idle : fmax(life - work - on_links, 0)),
        (float)fmin(habits->transfer * pace, on_links),
        (float)fmin(habits->sleep * pace, idle - on_links)};
}

/* A node that runs ahead and fills a buffer is as busy as the one that it waits in. So of those
 * that are never idle, the one that the path is seen to be on comes first. */
static uint32_t choose_busiest(const struct estimate *estimate, const struct slice *slice)
{
    const struct path_node *on_path = estimate->path->nodes;
    uint32_t chosen = slice->busiest;
    for (uint32_t node = 0; node < estimate->node_count; node++)
        if (slice->loads[node].own_work >= NEVER_IDLE * slice_length(slice) &&
            on_path[node].work > on_path[chosen].work)
            chosen = node;
    return chosen;
}

static bool measure_slice(struct estimate *estimate, struct slice *slice)
{
    struct node_estimate *nodes = estimate->nodes;
    slice->loads = calloc(estimate->node_count, sizeof *slice->loads);
    estimate->failed |= !slice->loads;
    for (uint32_t node = 0; slice->loads && node < estimate->node_count; node++) {
        const struct node_habits *habits = &estimate->overview->habits.nodes[node];
        struct load *load = &nodes[node].load;
        *load = measure_load(estimate->graph, node, slice->time);
        if (habits->overlaps_links &&
            (!habits->has_side_job || slice == &estimate->overview->whole))
            load->own_work = (int64_t)((double)load->usage.busy * habits->firm_share);
        if (load->own_work > nodes[slice->busiest].load.own_work)
            slice->busiest = node;
        slice->is_unknown |=
            !isnan(habits->load) && (double)load->usage.known < slice_length(slice) / 2;
        slice->loads[node] = divide_load(estimate, node, slice->time);
    }
    if (slice->loads)
        slice->busiest = choose_busiest(estimate, slice);
    slice->line_use =
        fmin(line_use_of_bus(estimate->graph->trace, slice->time), slice_length(slice));
    return slice->loads;
}

static void judge_slice(struct estimate *estimate, struct slice *slice)
{
    const struct node_estimate *nodes = estimate->nodes;
    const bool is_like_detail = slice->mismatch <= NEGLIGIBLE;
    double work = 0, waiting = 0, awaiting_line = 0;
    for (uint32_t node = 0; node < estimate->node_count; node++) {
        work += (double)nodes[node].load.own_work;
        if (estimate->graph->nodes[node].is_unaligned && !is_like_detail) {
            estimate->unaligned_waiting += (double)nodes[node].load.waiting;
            continue;
        }
        waiting += (double)nodes[node].load.waiting;
        awaiting_line += (double)nodes[node].load.awaiting_line;
    }
    /* A receiver waits with each sender. */
    const double bus_waiting = is_like_detail ? 0 : fmin(2 * awaiting_line, waiting);
    estimate->bus_waiting += bus_waiting;
    waiting -= bus_waiting;
    *(is_like_detail ? &estimate->like_waiting : &estimate->other_waiting) += waiting;
    if (is_like_detail) {
        slice->kind = SLICE_LIKE_DETAIL;
    } else if (estimate->takes_turns && fabs(work / slice_length(slice) - 1) <= 2 * NEGLIGIBLE) {
        slice->kind = SLICE_IN_TURNS;
        add_turns(estimate, work, waiting);
    } else {
        slice->kind = add_busiest(estimate, slice, waiting);
    }
}

/* A slice may hold only part of a round, so all are like the detail if their sum is. */
static void add_slices(struct estimate *estimate, struct interval range, int64_t longest)
{
    struct overview *overview = estimate->overview;
    const int64_t length = range.end - range.start, count = length / longest + (length > 0);
    const double mismatch = overview->is_needed && length > 0 ? find_mismatch(estimate, range) : 0;
    for (int64_t i = 0, start = range.start; !estimate->failed && i < count; i++) {
        const int64_t end = start + (range.end - start) / (count - i);
        struct slice slice = {{start, end}, .kind = SLICE_LIKE_DETAIL};
        start = end;
        if (overview->is_needed && slice.time.start < end && measure_slice(estimate, &slice)) {
            slice.mismatch =
                mismatch <= NEGLIGIBLE ? mismatch : find_mismatch(estimate, slice.time);
            judge_slice(estimate, &slice);
        }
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
    const double total = blame->total * scale + estimate->other_waiting + estimate->bus_waiting +
                         estimate->unaligned_waiting;
    blame->uses_totals = total > blame->total;
    blame->transfers *= scale;
    blame->buses = blame->buses * scale + estimate->bus_waiting;
    blame->unseen = blame->unseen * scale + estimate->other_waiting;
    blame->unaligned = blame->unaligned * scale + estimate->unaligned_waiting;
    blame->total = total;
    for (uint32_t node = 0; node < estimate->node_count; node++) {
        blame->nodes[node] *= scale;
        *(estimate->graph->nodes[node].is_unaligned ? &blame->unaligned : &blame->nodes[node]) +=
            estimate->nodes[node].charged;
        blame->unseen -= estimate->nodes[node].charged;
    }
}

static void learn_from_detail(struct estimate *estimate, const struct critical_path *path)
{
    const struct event_graph *graph = estimate->graph;
    const struct interval covered = {path->from, path->to};
    double own_work = 0;
    estimate->failed = !habits_learn(&estimate->overview->habits, graph, path);
    for (uint32_t node = 0; path->from < path->to && node < estimate->node_count; node++)
        own_work += (double)measure_load(graph, node, covered).own_work;
    estimate->has_timers =
        (double)path->totals[TIME_SLEEP] >= 2 * NEGLIGIBLE * (double)(path->to - path->from);
    estimate->takes_turns =
        !estimate->has_timers && own_work <= (1 + NEGLIGIBLE) * (double)path->totals[TIME_WORK];
}

static void measure_whole(struct estimate *estimate)
{
    const struct event_graph *graph = estimate->graph;
    struct overview *overview = estimate->overview;
    struct slice *whole = &overview->whole;
    const double length = slice_length(whole);
    if (estimate->failed || !measure_slice(estimate, whole))
        return;
    if (graph->window.end - graph->window.start == graph->run->duration)
        whole->line_use = CLAMP(line_use_of_wire(graph->run), whole->line_use, length);
    overview->all_line_use = line_use_of_all(graph->run);
    for (uint32_t node = 0; node < estimate->node_count; node++)
        overview->has_early_finish |=
            whole->loads[node].own_work > NEGLIGIBLE * length &&
            (double)(whole->time.end - overview_end_of(graph, node)) > NEGLIGIBLE * length;
}

/* Another tool's rows of counters have no states, and hold up nothing. */
static bool has_unrecorded(const struct event_graph *graph)
{
    const struct interval window = graph->window;
    size_t count = 0;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++)
        count += graph->nodes[node].totals[TIME_NO_DETAIL] > 0 &&
                 trace_usage(graph->trace, node, window.start, window.end).known == 0;
    return count > 0 &&
           (count == graph->run->nodes.count || count > coverage_count_stateless(graph->trace));
}

bool overview_judge(struct overview *overview, struct blame *blame, const struct event_graph *graph,
                    const struct critical_path *path)
{
    const size_t count = graph->run->nodes.count;
    const struct interval active = {graph->window.start, graph->window.end - path->quiet};
    const struct interval detail = interval_meet(graph->detail, active);
    const int64_t length = active.end - active.start;
    *overview = (struct overview){
        (double)MAX(detail.end - detail.start, 0) < (1 - NEGLIGIBLE) * (double)length,
        has_unrecorded(graph), .nodes = calloc(count, sizeof *overview->nodes),
        .whole.time = active};
    struct estimate estimate = {graph,           overview,
                                blame,           path,
                                (uint32_t)count, .nodes = calloc(count, sizeof *estimate.nodes)};
    estimate.failed = !overview->nodes || !estimate.nodes;
    if (!estimate.failed && (overview->is_needed || overview->has_unrecorded)) {
        learn_from_detail(&estimate, path);
        measure_whole(&estimate);
    }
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
    free(overview->whole.loads);
    free(overview->habits.nodes);
    free(overview->nodes);
    *overview = (struct overview){0};
}
