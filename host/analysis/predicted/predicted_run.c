/* Each node's detail moves with the steps of its tasks; see moved_node.h. Time with no detail stays
 * totals. */
#include "host/analysis/predicted/predicted_run.h"

#include "host/analysis/predicted/moved_calls.h"
#include "host/analysis/predicted/moved_events.h"
#include "host/analysis/predicted/moved_sessions.h"
#include "host/analysis/predicted/moved_task_events.h"
#include "host/analysis/predicted/moved_tracks.h"
#include "host/analysis/predicted/moved_work.h"
#include "host/analysis/replay/slices.h"

#include <stdlib.h>
#include <string.h>

struct mover {
    const struct predictor *predictor;
    const struct event_graph *graph;
    const struct speeds *speeds;
    const char *note;
    struct run run; /* all but its nodes, tasks, notes and misuses are the real one's */
    struct node_work *works;
    struct interval *slices; /* where each of the overview's now lies */
    double *gains;           /* of each of those */
    size_t early_slices;     /* those before the detail */
    struct replayed replayed;
    offer_list offers;
    struct moved_node node; /* the present one */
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
            MAX(slice->time.end - slice->time.start - llround(mover->gains[index]), 0);
        mover->slices[index] = is_early ? (struct interval){start, start + length}
                                        : (struct interval){end - length, end};
        mover->early_slices += is_early;
        start += is_early ? length : 0;
        end -= is_early ? 0 : length;
    }
    replayed_place(&mover->replayed, (struct interval){start, MAX(start, end)});
}

static void write_slices(struct mover *mover, enum track track, size_t first, size_t end)
{
    const struct node_work work = mover->works[mover->node.id];
    for (size_t i = first; i < end; i++) {
        const struct interval was = mover->predictor->use->overview.slices.items[i].time,
                              is = mover->slices[i];
        const struct usage usage =
            trace_usage(mover->graph->trace, mover->node.id, was.start, was.end);
        struct link_usage lanes = {{usage.busy}, usage.known};
        double factor = work.after / work.before;
        if (track != TRACK_PROCESSOR) {
            lanes =
                trace_link_usage(mover->graph->trace, mover->node.id, track, was.start, was.end);
            factor = (double)(is.end - is.start) / (double)MAX(was.end - was.start, 1);
        }
        struct span span = {is.start, is.end, .value = SPAN_OVERVIEW};
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++)
            span.totals[lane] = MIN(scale_time(lanes.busy[lane], factor), is.end - is.start);
        if (lanes.known > (was.end - was.start) / 2)
            trace_write_span(mover->node.writer, mover->node.id, track, &span);
    }
}

static void write_node(struct mover *mover, uint32_t id)
{
    struct moved_node *node = &mover->node;
    moved_node_read(node, id);
    moved_calls_find(node);
    moved_sessions_reorder(node, &mover->offers);
    if (node->failed)
        return;
    for_each_track (track, trace_tracks(mover->graph->trace, id)) {
        write_slices(mover, track, 0, mover->early_slices);
        if (track == TRACK_PROCESSOR)
            moved_work_write(node);
        else
            moved_track_write(node, track);
        write_slices(mover, track, mover->early_slices,
                     mover->predictor->use->overview.slices.count);
    }
    moved_events_write(node);
    moved_task_events_write(node);
    trace_writer_end_node(node->writer, id);
}

static void move_moment(const struct mover *mover, uint32_t task, int64_t *time)
{
    const struct moved_node *node = &mover->node;
    if (*time >= mover->graph->window.end)
        *time = mover->run.duration;
    else if (*time > 0)
        *time = moved_node_move(node, moved_node_chain_at(node, task, *time),
                                (struct interval){*time, *time})
                    .start;
}

/* What was counted over the real run would be otherwise, so the turns stand in for the totals. */
static void describe_task(struct mover *mover, uint32_t index, struct run_task *task)
{
    const uint32_t id = mover->node.id, own = graph_task_of(mover->graph, id, index);
    const bool has_ended_last =
        task->status == TASK_FINISHED && task->since >= mover->graph->window.end;
    int64_t *const moments[] = {&task->since, &task->retry_since, &task->ready_since,
                                &task->progress};
    for (size_t i = 0; i < COUNT_OF(moments); i++)
        move_moment(mover, index, moments[i]);
    if (has_ended_last)
        task->since = replayed_task_end(&mover->replayed, mover->graph->tasks[own].last ? own : id);
    task->busy = task->busy == 0 ? 0 : RUN_UNKNOWN;
    task->longest_delay = RUN_UNKNOWN;
}

static void move_misuses(struct mover *mover, uint32_t id)
{
    for (size_t i = 0; i < mover->run.misuses.count; i++)
        if (mover->run.misuses.items[i].node == id)
            move_moment(mover, SPAN_UNKNOWN, &mover->run.misuses.items[i].time);
}

static void describe_node(struct mover *mover, uint32_t id)
{
    struct run_node *node = &mover->run.nodes.items[id];
    int64_t end = replayed_task_end(&mover->replayed, id);
    moved_node_read(&mover->node, id);
    for (uint32_t i = 0; i < node->tasks.count; i++) {
        describe_task(mover, i, &mover->run.lists.tasks.items[node->tasks.first + i]);
        end = MAX(end, replayed_task_end(&mover->replayed, graph_task_of(mover->graph, id, i)));
    }
    if (node->since != RUN_UNKNOWN)
        node->since = node->since >= mover->graph->window.end && node->tasks.count == 0
                          ? mover->run.duration
                          : end;
    if (node->events_from < node->events_to) {
        node->events_from = MAX(node->events_from, mover->graph->detail.start);
        move_moment(mover, SPAN_UNKNOWN, &node->events_from);
        move_moment(mover, SPAN_UNKNOWN, &node->events_to);
    }
    move_misuses(mover, id);
    node->log_end = node->log_end == RUN_UNKNOWN ? RUN_UNKNOWN : mover->run.duration;
    node->tasks.inversion = 0;
    node->peak_period = 0;
}

static bool describe_run(struct mover *mover)
{
    const struct run *real = mover->graph->run;
    struct run *run = &mover->run;
    run->origin = PREDICTED_ORIGIN;
    run->capabilities.is_reproducible = true;
    run->profile = (struct profile){0}; /* its samples are of the run as it was */
    run->totals.count = 0;              /* and so are these */
    run->misuses = (struct run){0}.misuses;
    run->nodes.items = NULL;
    run->notes.items = NULL;
    run->nodes.count = run->nodes.capacity = run->notes.count = run->notes.capacity = 0;
    bool ok = task_lists_copy(&run->lists, &real->lists) &&
              array_copy(&run->misuses, &real->misuses) && array_push(&run->notes, mover->note);
    for (size_t i = 0; ok && i < real->notes.count; i++)
        ok = array_push(&run->notes, real->notes.items[i]);
    for (uint32_t node = 0; ok && node < real->nodes.count; node++)
        if ((ok = array_push(&run->nodes, real->nodes.items[node])))
            describe_node(mover, node);
    return ok && !mover->node.failed;
}

static bool write_run(FILE *stream, void *context, struct error *error)
{
    struct mover *mover = context;
    place_slices(mover);
    const bool is_described =
        (offers_read(&mover->offers, mover->graph) && describe_run(mover)) || fail_memory(error);
    mover->node.writer = is_described ? trace_writer_begin(stream, &mover->run, error) : NULL;
    for (uint32_t node = 0; mover->node.writer && node < mover->run.nodes.count; node++)
        write_node(mover, node);
    const bool ok = mover->node.writer && trace_writer_finish(mover->node.writer, error) &&
                    (!mover->node.failed || fail_memory(error));
    free(mover->run.nodes.items);
    free(mover->run.misuses.items);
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
        .slices = calloc(predictor->use->overview.slices.count + 1, sizeof(struct interval)),
        .gains = calloc(predictor->use->overview.slices.count + 1, sizeof(double)),
        .replayed = {graph, speeds, .times = predictor->memory.times.data},
        .node.replayed = &mover.replayed};
    mover.run.duration = gain_new_length(gain->likely, graph->run->duration);
    const bool ok = mover.works && mover.slices && mover.gains &&
                    slices_add_gains(predictor->use, speeds, predictor->memory.times.data,
                                     predictor->detail_gain, &(struct gain){0}, mover.gains);
    struct trace *trace =
        ok || fail_memory(error) ? trace_make(write_run, &mover, "the prediction", error) : NULL;
    moved_node_free(&mover.node);
    free(mover.offers.items);
    free(mover.works);
    free(mover.slices);
    free(mover.gains);
    return trace;
}
