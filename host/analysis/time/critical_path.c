#include "host/analysis/time/critical_path.h"

#include <stdlib.h>
#include <string.h>

#define MOST_UNALIGNED 0.05 /* of the path's length, that may have to do with such nodes */

struct walker {
    struct critical_path *path;
    const struct event_graph *graph;
    const int64_t *times;
    struct id_map phases; /* by node and name, an index into the path's */
    int64_t paced_until;
    int64_t gaps;    /* between sampled wakes and their causes, so far */
    bool has_worked; /* since the last such wake */
    uint32_t node;   /* that the path is on */
    bool failed;
};

static int64_t end_of(const struct walker *walker, uint32_t step)
{
    return walker->times ? walker->times[step] : walker->graph->steps[step].end;
}

static uint32_t find_last_act(const struct walker *walker)
{
    const struct event_graph *graph = walker->graph;
    uint32_t last = 0;
    for (const struct graph_task *task = graph->tasks; task < graph->tasks + graph->task_count;
         task++)
        if (task->sets_end && end_of(walker, task->last) > end_of(walker, last))
            last = task->last;
    return last;
}

/* Samples miss the breaks in a node's work, so one step may hold most of the run. */
static bool reaches_into_detail(const struct event_graph *graph, const struct step *step)
{
    return step->end <= graph->detail.end || (graph->nodes[graph_node_of(graph, step)].is_pooled &&
                                              graph->steps[step->previous].end < graph->detail.end);
}

static uint32_t find_last_in_detail(const struct event_graph *graph)
{
    for (uint32_t i = graph->last_acts; i-- > 1; graph_sets_aside(graph, i))
        if (graph->steps[i].kind == STEP_WORK && reaches_into_detail(graph, &graph->steps[i]) &&
            !graph_is_unaligned(graph, &graph->steps[i]))
            return i;
    return 0;
}

/* How long after `time` the logs show that nothing happened. Nodes that have no record are ignored,
 * unless all are such. */
static int64_t quiet_after(const struct event_graph *graph, int64_t time)
{
    const struct interval window = graph->window;
    int64_t seen_until = window.end;
    bool has_record = false;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        const struct node_time *own = &graph->nodes[node];
        const bool has_detail = own->totals[TIME_NO_DETAIL] < window.end - window.start;
        const struct usage totals =
            own->unseen.end > time
                ? trace_usage(graph->trace, node, MAX(time, own->unseen.start), own->unseen.end)
                : (struct usage){0};
        if (totals.busy > 0)
            return 0;
        has_record |= has_detail || totals.known > 0;
        if (own->unseen.end == window.end && has_detail)
            seen_until = MIN(seen_until, own->blind_since);
    }
    return has_record ? MAX(seen_until - time, 0) : 0;
}

static void add_phase(struct walker *walker, uint32_t name, int64_t length)
{
    struct critical_path *path = walker->path;
    const uint64_t id = (uint64_t)walker->node << 32 | name;
    const uint32_t index = id_map_get(&walker->phases, id);
    if (index != ID_ABSENT)
        path->phases.items[index].work += length;
    else
        walker->failed |=
            !id_map_set(&walker->phases, id, (uint32_t)path->phases.count) ||
            !array_push(&path->phases, (struct path_phase){walker->node, name, length});
}

/* The part of the step after `start`. While a task is ready, another's work is on the path. */
static void add_step(struct walker *walker, const struct step *step, int64_t start)
{
    static const enum time_kind kinds[] = {
        [STEP_WORK] = TIME_WORK,        [STEP_READY] = TIME_WORK,
        [STEP_SLEEP] = TIME_SLEEP,      [STEP_WAIT] = TIME_TRANSFER,
        [STEP_POLL] = TIME_SLEEP,       [STEP_QUEUE] = TIME_BUS_WAIT,
        [STEP_ACQUIRE] = TIME_TRANSFER, [STEP_RELEASE] = TIME_TRANSFER,
        [STEP_UNSEEN] = TIME_NO_DETAIL, [STEP_WOKEN] = TIME_NO_DETAIL,
        [STEP_UNTOLD] = TIME_NO_DETAIL, [STEP_UNALIGNED] = TIME_NO_DETAIL,
    };
    struct critical_path *path = walker->path;
    const int64_t length = path->from - start;
    if (length <= 0)
        return;
    const uint32_t node = graph_node_of(walker->graph, step);
    path->nodes[node].visits += node != walker->node;
    path->nodes[node].time += length;
    path->totals[kinds[step->kind]] += length;
    path->from = start;
    walker->node = node;
    if (kinds[step->kind] == TIME_WORK) {
        walker->has_worked = true;
        path->nodes[node].work += length;
        path->task_work[step->task] += length;
    }
    if (kinds[step->kind] == TIME_WORK && walker->graph->run->profile.nodes && !walker->times &&
        !walker->paced_until)
        walker->failed |=
            !array_push(&path->stretches, (struct path_stretch){node, {start, start + length}});
    if (step->kind == STEP_WORK && step->argument)
        add_phase(walker, step->argument, length);
    if (!walker->paced_until && step_wakes_at_set_time(step) &&
        walker->graph->tasks[step->task].is_periodic)
        walker->paced_until = start + length;
    if (step->kind == STEP_SLEEP && step->argument == SLEEP_TIMED_OUT)
        path->timeouts += length;
}

/* The time from `start` on belongs to no node. */
static int64_t add_unknown(struct critical_path *path, int64_t start)
{
    const int64_t length = path->from - start;
    path->totals[TIME_NO_DETAIL] += length;
    path->from = start;
    return length;
}

/* Samples put a cause after its effect as often as before it. To count only the gaps would take
 * time from the work, so the overlaps are set against them. */
static void add_gap(struct walker *walker, const struct step *step, int64_t start)
{
    struct critical_path *path = walker->path;
    const struct run_node *node =
        &walker->graph->run->nodes.items[graph_node_of(walker->graph, step)];
    walker->gaps += add_unknown(path, MIN(start, path->from + walker->gaps));
    if (walker->has_worked)
        path->blurred = time_after(path->blurred, node->sample_period);
    walker->has_worked = false;
}

static void walk(struct walker *walker, uint32_t index, const struct spool *times)
{
    const struct event_graph *graph = walker->graph;
    uint32_t mark = index;
    while (index && graph->steps[index].kind != STEP_UNSEEN) {
        const struct step *step = &graph->steps[index];
        const bool was_held_up =
            step_has_awaited_cause(step) &&
            end_of(walker, step->cause) - end_of(walker, step->previous) > -(int64_t)step->flight;
        const bool is_unaligned =
            step->kind == STEP_UNALIGNED ||
            (was_held_up && graph_is_unaligned(graph, &graph->steps[step->cause]));
        index = was_held_up && !is_unaligned ? step->cause : step->previous;
        const int64_t start = end_of(walker, index);
        if (is_unaligned)
            walker->path->unaligned += add_unknown(walker->path, MIN(start, walker->path->from));
        else if (step->kind == STEP_WOKEN)
            add_gap(walker, step, start);
        else if (step->kind == STEP_UNTOLD)
            walker->path->untold += add_unknown(walker->path, MIN(start, walker->path->from));
        else
            add_step(walker, step, start);
        if (mark - index > GRAPH_STEPS_AT_HAND && graph_sets_aside(graph, 0)) {
            mark = index;
            if (times)
                spool_set_aside(times);
        }
    }
}

/* Such a node held the others up, or went on for long after them. */
static bool needs_unaligned(const struct critical_path *path, const struct event_graph *graph)
{
    const int64_t end = MAX(graph->unaligned_end, path->last_act);
    return (double)path->unaligned + (double)(end - path->last_act) >
           MOST_UNALIGNED * (double)(path->to - path->from);
}

static void refuse(struct critical_path *path, const struct event_graph *graph)
{
    memset(path->nodes, 0, graph->run->nodes.count * sizeof *path->nodes);
    memset(path->task_work, 0, graph->task_count * sizeof *path->task_work);
    memset(path->totals, 0, sizeof path->totals);
    path->phases.count = path->stretches.count = 0;
    path->timeouts = path->paced = path->unaligned = path->untold = path->blurred = 0;
    path->from = path->to = graph->detail.end;
    path->is_refused = true;
}

bool critical_path_find(struct critical_path *path, const struct event_graph *graph,
                        const struct spool *times)
{
    struct walker walker = {path, graph, times ? times->data : NULL, .node = NET_NONE};
    uint32_t last = find_last_act(&walker);
    *path = (struct critical_path){
        .last_act = end_of(&walker, last),
        .quiet = quiet_after(graph, MAX(graph->steps[last].end, graph->unaligned_end)),
        .nodes = calloc(graph->run->nodes.count, sizeof *path->nodes),
        .task_work = calloc(graph->task_count, sizeof *path->task_work)};
    if (!path->nodes || !path->task_work)
        return false;
    int64_t beyond = 0; /* the detail; a replay keeps the length of that part */
    if (graph->steps[last].end > graph->detail.end && graph->detail.start < graph->detail.end) {
        last = find_last_in_detail(graph);
        beyond = MAX(graph->steps[last].end - graph->detail.end, 0);
    }
    path->from = path->to = end_of(&walker, last) - beyond;
    walk(&walker, last, times);
    path->paced = MAX(walker.paced_until - path->from, 0);
    if (!times && graph->unaligned_count > 0 && needs_unaligned(path, graph))
        refuse(path, graph);
    id_map_free(&walker.phases);
    return !walker.failed;
}

void critical_path_free(struct critical_path *path)
{
    free(path->nodes);
    free(path->task_work);
    free(path->phases.items);
    free(path->stretches.items);
    *path = (struct critical_path){0};
}
