/* Each node's spans and events move with the steps of its tasks. Time with no detail stays totals.
 */
#include "host/analysis/replay/predicted_run.h"

#include "host/analysis/replay/slices.h"
#include "host/analysis/replay/time_map.h"
#include "host/trace/file/writer.h"
#include "host/trace/tasks.h"

#include <stdlib.h>

struct moved_span {
    int64_t start, end;
    uint32_t value, task;
};

struct lane_edge {
    int64_t time;
    uint32_t lane;
};

struct mover {
    const struct predictor *predictor;
    const struct event_graph *graph;
    const struct speeds *speeds;
    const char *note;
    struct run run; /* all but its nodes, tasks and notes are the real one's */
    struct node_work *works;
    struct interval *slices; /* where each of the overview's now lies */
    struct interval detail;  /* likewise */
    size_t early_slices;     /* before that */
    struct trace_writer *writer;

    /* Of the present node: */
    uint32_t node, map_count;
    time_map maps[RUN_MOST_TASKS + 1]; /* its own, and then its tasks' */
    ARRAY(struct moved_span) spans;
    ARRAY(struct lane_edge) edges;
    bool failed;
};

static void place_slices(struct mover *mover)
{
    const struct overview *overview = &mover->predictor->use->overview;
    const struct interval detail = mover->graph->detail;
    int64_t start = 0, end = mover->run.duration;
    for (size_t i = 0; i < overview->slices.count; i++) {
        const bool is_early = overview->slices.items[i].time.end <= detail.start;
        const size_t index = is_early ? i : overview->slices.count - 1 - (i - mover->early_slices);
        const struct slice *slice = &overview->slices.items[index];
        const int64_t length =
            MAX(slice->time.end - slice->time.start -
                    llround(slice_gain(mover->predictor->use, mover->speeds,
                                       mover->predictor->detail_gain, mover->works, slice)
                                .likely),
                0);
        mover->slices[index] = is_early ? (struct interval){start, start + length}
                                        : (struct interval){end - length, end};
        mover->early_slices += is_early;
        start += is_early ? length : 0;
        end -= is_early ? 0 : length;
    }
    mover->detail = (struct interval){start, MAX(start, end)};
}

static void read_maps(struct mover *mover, uint32_t node)
{
    const struct event_graph *graph = mover->graph;
    mover->node = node;
    mover->map_count =
        1 + (graph->nodes[node].is_shared ? graph->run->nodes.items[node].tasks.count : 0);
    for (uint32_t i = 0; i < mover->map_count; i++)
        mover->failed |=
            !time_map_read(&mover->maps[i], graph, i ? graph_task_of(graph, node, i - 1) : node,
                           mover->predictor->memory.times.data, mover->speeds);
}

/* The task's own, or else that of the one whose steps fit those times best. */
static const time_map *find_map(const struct mover *mover, uint32_t task, uint64_t lanes,
                                int64_t start, int64_t end)
{
    if (task < mover->map_count - 1 && mover->maps[task + 1].count > 0)
        return &mover->maps[task + 1];
    const time_map *best = mover->maps;
    for (uint32_t i = 1, best_fit = 0; i < mover->map_count; i++) {
        const time_map *map = &mover->maps[i];
        const bool has_lanes =
            !lanes || run_task_of(mover->graph->run, mover->node, i - 1)->lanes & lanes;
        const uint32_t fit = map->count > 0 && has_lanes
                                 ? 1U + time_map_has(map, start) + time_map_has(map, end)
                                 : 0;
        if (fit > best_fit)
            best = map, best_fit = fit;
    }
    return best;
}

static int64_t place(const struct mover *mover, int64_t replayed)
{
    return CLAMP(time_after(mover->detail.start, replayed - mover->graph->detail.start),
                 mover->detail.start, mover->detail.end);
}

/* What lasted to the end of the detail still does. */
static struct interval move(const struct mover *mover, const time_map *map, int64_t start,
                            int64_t end, bool is_work)
{
    const int64_t new_start = place(mover, time_map_start(map, start));
    const int64_t new_end = end >= mover->graph->detail.end && !is_work
                                ? mover->detail.end
                                : place(mover, time_map_end(map, end));
    return (struct interval){new_start, MAX(new_start, new_end)};
}

static void write_slices(struct mover *mover, enum track track, size_t first, size_t end)
{
    const struct node_work work = mover->works[mover->node];
    for (size_t i = first; i < end; i++) {
        const struct interval was = mover->predictor->use->overview.slices.items[i].time,
                              is = mover->slices[i];
        const struct usage usage =
            trace_usage(mover->graph->trace, mover->node, was.start, was.end);
        struct link_usage lanes = {{usage.busy}, usage.known};
        double factor = work.after / work.before;
        if (track != TRACK_PROCESSOR) {
            lanes = trace_link_usage(mover->graph->trace, mover->node, track, was.start, was.end);
            factor = (double)(is.end - is.start) / (double)MAX(was.end - was.start, 1);
        }
        struct span span = {is.start, is.end, .value = SPAN_OVERVIEW};
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++)
            span.totals[lane] = MIN(scale_time(lanes.busy[lane], factor), is.end - is.start);
        if (lanes.known > (was.end - was.start) / 2)
            trace_write_span(mover->writer, mover->node, track, &span);
    }
}

static int by_end(const void *first, const void *second)
{
    const struct moved_span *a = first, *b = second;
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(a->start, b->start);
}

static void gather_spans(struct mover *mover)
{
    const struct trace *trace = mover->graph->trace;
    const struct interval detail = mover->graph->detail;
    struct span_cursor spans = trace_seek(trace, mover->node, TRACK_PROCESSOR, detail.start);
    struct turn_cursor turns = trace_seek_turn(trace, mover->node, detail.start);
    struct task_turn turn = {0};
    mover->spans.count = 0;
    for (struct span span; trace_next_span(&spans, &span) && span.start < detail.end;) {
        const int64_t end = MIN(span.end, detail.end);
        for (int64_t time = MAX(span.start, detail.start); span.value != SPAN_IDLE && time < end;
             time = MIN(turn.end, end)) {
            while (turn.end <= time && trace_next_turn(&turns, &turn))
                continue;
            const int64_t stop = MIN(turn.end, end);
            const struct interval moved = move(mover, find_map(mover, turn.task, 0, time, stop),
                                               time, stop, trace_is_running(trace, span.value));
            mover->failed |= !array_push(
                &mover->spans,
                (struct moved_span){moved.start, moved.end,
                                    span.value >= SPAN_OVERVIEW ? SPAN_UNKNOWN : span.value,
                                    turn.task});
        }
    }
}

/* Work that was interrupted seems to overlap what interrupted it, and so must have begun sooner. */
static void write_processor(struct mover *mover)
{
    gather_spans(mover);
    array_sort(&mover->spans, by_end);
    struct moved_span *spans = mover->spans.items;
    for (size_t i = mover->spans.count; i-- > 1;) {
        const int64_t overlap = MAX(spans[i - 1].end - spans[i].start, 0);
        spans[i - 1].start -= overlap;
        spans[i - 1].end -= overlap;
    }
    for (size_t i = 0; i < mover->spans.count; i++) {
        trace_write_span(mover->writer, mover->node, TRACK_PROCESSOR,
                         &(struct span){mover->detail.start, spans[i].start, .value = SPAN_IDLE});
        trace_write_span(mover->writer, mover->node, TRACK_PROCESSOR,
                         &(struct span){spans[i].start, spans[i].end, .value = spans[i].value});
        if (mover->run.nodes.items[mover->node].tasks.count > 1)
            trace_write_turn(mover->writer, mover->node, spans[i].start, spans[i].end,
                             spans[i].task);
    }
    trace_write_span(mover->writer, mover->node, TRACK_PROCESSOR,
                     &(struct span){mover->detail.start, mover->detail.end, .value = SPAN_IDLE});
}

static int by_time(const void *first, const void *second)
{
    const struct lane_edge *a = first, *b = second;
    return ORDER(a->time, b->time);
}

static void add_call(struct mover *mover, enum track track, uint32_t lane, int64_t start,
                     int64_t end, int64_t *free_from)
{
    const uint32_t number =
        track_bank(track) * TRACK_LANES + (track < TRACK_BUSES ? lane : lane % NET_BANK_LINKS);
    const time_map *map = find_map(mover, SPAN_UNKNOWN, UINT64_C(1) << number, start, end);
    struct interval moved = move(mover, map, start, end, false);
    moved.start = MAX(moved.start, *free_from);
    moved.end = MAX(moved.end, time_after(moved.start, 1));
    *free_from = time_after(moved.end, 1);
    mover->failed |= !array_push(&mover->edges, (struct lane_edge){moved.start, lane}) ||
                     !array_push(&mover->edges, (struct lane_edge){moved.end, lane});
}

static void write_lanes(struct mover *mover, enum track track)
{
    const struct interval detail = mover->graph->detail;
    struct span_cursor cursor = trace_seek(mover->graph->trace, mover->node, track, detail.start);
    int64_t starts[TRACK_LANES], free_from[TRACK_LANES] = {0};
    uint32_t on = 0;
    mover->edges.count = 0;
    for (bool has_more = true; has_more;) {
        struct span span;
        has_more = trace_next_span(&cursor, &span) && span.start < detail.end;
        const uint32_t value = has_more && span.value < SPAN_OVERVIEW ? span.value : 0;
        const int64_t time = has_more ? MAX(span.start, detail.start) : detail.end;
        for_each_link (lane, on & ~value)
            add_call(mover, track, lane, starts[lane], time, &free_from[lane]);
        for_each_link (lane, value & ~on)
            starts[lane] = time;
        on = value;
    }
    array_sort(&mover->edges, by_time);
    for (size_t i = 0; i <= mover->edges.count; i++) {
        const struct lane_edge *edge = i < mover->edges.count ? &mover->edges.items[i] : NULL;
        trace_write_span(
            mover->writer, mover->node, track,
            &(struct span){mover->detail.start,
                           edge ? MIN(edge->time, mover->detail.end) : mover->detail.end,
                           .value = on});
        on ^= edge ? 1U << edge->lane : 0;
    }
}

static bool write_event(void *context, const struct event *event)
{
    struct mover *mover = context;
    struct event moved = *event;
    const time_map *map = find_map(mover, SPAN_UNKNOWN, 0, event->start, event->end);
    const struct interval time = move(mover, map, event->start, event->end, false);
    moved.start = time.start;
    moved.end = time.end;
    trace_write_event(mover->writer, mover->node, &moved);
    return true;
}

static void write_node(struct mover *mover, uint32_t node)
{
    const struct event_graph *graph = mover->graph;
    read_maps(mover, node);
    for_each_track (track, mover->failed ? 0 : trace_tracks(graph->trace, node)) {
        write_slices(mover, track, 0, mover->early_slices);
        if (track == TRACK_PROCESSOR)
            write_processor(mover);
        else
            write_lanes(mover, track);
        write_slices(mover, track, mover->early_slices,
                     mover->predictor->use->overview.slices.count);
    }
    trace_visit_events(graph->trace, node, graph->detail.start, graph->detail.end, write_event,
                       mover);
    trace_writer_end_node(mover->writer, node);
}

static void move_moment(const struct mover *mover, const time_map *map, int64_t *time)
{
    if (*time >= mover->graph->window.end)
        *time = mover->run.duration;
    else if (*time > 0)
        *time = place(mover, time_map_start(map, *time));
}

/* What was counted over the real run would be otherwise, so the turns stand in for the totals. */
static void describe_node(struct mover *mover, uint32_t id)
{
    struct run_node *node = &mover->run.nodes.items[id];
    const int64_t *times = mover->predictor->memory.times.data;
    int64_t end = times[mover->graph->tasks[id].last];
    read_maps(mover, id);
    for (uint32_t i = 0; i < node->tasks.count; i++) {
        struct run_task *task = &mover->run.lists.tasks.items[node->tasks.first + i];
        int64_t *const moments[] = {&task->since, &task->retry_since, &task->ready_since,
                                    &task->progress};
        for (size_t j = 0; j < COUNT_OF(moments); j++)
            move_moment(mover, find_map(mover, i, 0, 0, 0), moments[j]);
        task->busy = task->busy == 0 ? 0 : RUN_UNKNOWN;
        task->longest_delay = RUN_UNKNOWN;
        end = MAX(end, times[mover->graph->tasks[graph_task_of(mover->graph, id, i)].last]);
    }
    if (node->since != RUN_UNKNOWN)
        node->since = node->since >= mover->graph->window.end && node->tasks.count == 0
                          ? mover->run.duration
                          : place(mover, end);
    if (node->events_from < node->events_to) {
        node->events_from = MAX(node->events_from, mover->graph->detail.start);
        move_moment(mover, find_map(mover, SPAN_UNKNOWN, 0, 0, 0), &node->events_from);
        move_moment(mover, find_map(mover, SPAN_UNKNOWN, 0, 0, 0), &node->events_to);
    }
    node->log_end = node->log_end == RUN_UNKNOWN ? RUN_UNKNOWN : mover->run.duration;
    node->tasks.inversion = 0;
    node->peak_period = 0;
}

static bool describe_run(struct mover *mover)
{
    const struct run *real = mover->graph->run;
    struct run *run = &mover->run;
    run->origin = "predicted";
    run->capabilities.is_reproducible = true;
    run->nodes.items = NULL;
    run->notes.items = NULL;
    run->nodes.count = run->nodes.capacity = run->notes.count = run->notes.capacity = 0;
    bool ok = task_lists_copy(&run->lists, &real->lists) && array_push(&run->notes, mover->note);
    for (size_t i = 0; ok && i < real->notes.count; i++)
        ok = array_push(&run->notes, real->notes.items[i]);
    for (uint32_t node = 0; ok && node < real->nodes.count; node++)
        if ((ok = array_push(&run->nodes, real->nodes.items[node])))
            describe_node(mover, node);
    return ok && !mover->failed;
}

static bool write_run(FILE *stream, void *context, struct error *error)
{
    struct mover *mover = context;
    place_slices(mover);
    const bool is_described = describe_run(mover) || fail_memory(error);
    mover->writer = is_described ? trace_writer_begin(stream, &mover->run, error) : NULL;
    for (uint32_t node = 0; mover->writer && node < mover->run.nodes.count; node++)
        write_node(mover, node);
    const bool ok = mover->writer && trace_writer_finish(mover->writer, error) &&
                    (!mover->failed || fail_memory(error));
    free(mover->run.nodes.items);
    free((void *)mover->run.notes.items);
    task_lists_free(&mover->run.lists);
    return ok;
}

struct trace *predicted_run_make(const struct predictor *predictor, const struct speeds *speeds,
                                 const struct gain *gain, const char *note, struct error *error)
{
    const struct event_graph *graph = &predictor->use->graph;
    struct mover mover = {
        predictor,
        graph,
        speeds,
        note,
        *graph->run,
        speeds_weigh(speeds, graph),
        .slices = calloc(predictor->use->overview.slices.count + 1, sizeof(struct interval))};
    mover.run.duration = gain_new_length(gain->likely, graph->run->duration);
    struct trace *trace = (mover.works && mover.slices) || fail_memory(error)
                              ? trace_make(write_run, &mover, "the prediction", error)
                              : NULL;
    for (size_t i = 0; i < COUNT_OF(mover.maps); i++)
        free(mover.maps[i].items);
    free(mover.works);
    free(mover.slices);
    free(mover.spans.items);
    free(mover.edges.items);
    return trace;
}
