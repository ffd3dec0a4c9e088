#include "host/analysis/time/habits.h"

#include "host/analysis/time/line_use.h"
#include "host/trace/task_events.h"

#include <stdlib.h>

#define NOTABLE 0.05       /* of a node's life, or of the path */
#define USUAL_FRAMING 1.25 /* a serial line's time over that of the bytes alone */

/* In the steady time. */
struct step_sums {
    double work, transfers, latency;
};

/* A run's last rounds are unlike the rest, as its nodes finish one by one. */
static struct interval find_steady(const struct event_graph *graph,
                                   const struct critical_path *path)
{
    struct interval steady = graph->detail;
    steady.end = MIN(steady.end, graph->window.end - path->quiet);
    const int64_t middle = steady.start + (steady.end - steady.start) / 2;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        const struct run_node *facts = &graph->run->nodes.items[node];
        if (run_node_has_stopped(facts) && facts->since > middle)
            steady.end = MIN(steady.end, facts->since);
    }
    return steady;
}

/* It follows the chain, which the tries of a poll have left. */
static void add_task(struct step_sums *sums, const struct event_graph *graph, uint32_t last,
                     struct interval steady)
{
    const struct step *steps = graph->steps;
    uint32_t count = 0;
    for (uint32_t i = last; i && steps[i].end > steady.start; i = steps[i].previous) {
        const int64_t start = MAX(steps[steps[i].previous].end, steady.start),
                      end = MIN(steps[i].end, steady.end);
        graph_sets_aside(graph, ++count);
        if (steps[i].kind == STEP_WORK) {
            sums->work += (double)MAX(end - start, 0);
        } else if (steps[i].kind == STEP_WAIT) {
            const int64_t crossing = MAX(end - MAX(start, steps[steps[i].cause].end), 0);
            sums->transfers += (double)crossing;
            sums->latency += (double)MIN(crossing, steps[i].latency);
        }
    }
}

static bool has_side_job(const struct event_graph *graph, uint32_t node)
{
    const struct run *run = graph->run;
    const struct run_node *facts = &run->nodes.items[node];
    const double end = (double)(run_node_has_stopped(facts) ? facts->since : run->duration);
    for (uint32_t i = 0; i < facts->tasks.count; i++) {
        const struct run_task *task = run_task_of(run, node, i);
        if (task->status == TASK_FINISHED && task->lanes == 0 &&
            (double)task->busy > NOTABLE * end && (double)task->since < (1 - NOTABLE) * end)
            return true;
    }
    return false;
}

/* The rounds in the detail may be shorter than the rest, but the count of bytes covers them all. */
static double most_transfer_share(const struct event_graph *graph, uint32_t node,
                                  double latency_share)
{
    const struct run *run = graph->run;
    const struct run_node *facts = &run->nodes.items[node];
    const int64_t life = run_node_has_stopped(facts) ? facts->since : run->duration;
    if (graph->window.end - graph->window.start < run->duration || life <= 0 || latency_share >= 1)
        return 1;
    return USUAL_FRAMING * line_use_of_node(run, node) / (1 - latency_share) / (double)life;
}

static struct node_habits learn_node(const struct event_graph *graph, uint32_t node,
                                     struct interval steady, struct step_sums sums)
{
    const int64_t *totals = graph->nodes[node].totals;
    const double life = (double)MAX(
        graph->window.end - graph->window.start - totals[TIME_NO_DETAIL] - totals[TIME_ENDED], 1);
    const struct usage usage = trace_usage(graph->trace, node, steady.start, steady.end);
    const double latency_share = sums.latency / fmax(sums.transfers, 1);
    return (struct node_habits){
        usage_efficiency(usage),
        usage.busy > 0 ? fmin(sums.work / (double)usage.busy, 1) : 1,
        fmin((double)totals[TIME_TRANSFER] / life, most_transfer_share(graph, node, latency_share)),
        (double)totals[TIME_SLEEP] / life,
        latency_share,
        graph->nodes[node].is_shared || graph->nodes[node].is_pooled ||
            run_node_runs_processes(graph->run, node),
        has_side_job(graph, node)};
}

/* With no log of its choices, an ALT on a buffered link looks like sleep. */
static bool may_wait_unseen(const struct event_graph *graph, uint32_t node)
{
    const struct interval known = trace_task_events_known(graph->trace, node);
    bool has_buffer = false;
    for_each_link (link, link_index_used(&graph->run->links, node, LINK_WIRE))
        has_buffer |= run_wire_on(graph->run, node, link)->is_buffered;
    return has_buffer && known.start == known.end;
}

bool habits_learn(struct habits *habits, const struct event_graph *graph,
                  const struct critical_path *path)
{
    const size_t count = graph->run->nodes.count;
    const double length = (double)MAX(path->to - path->from, 1);
    *habits = (struct habits){
        find_steady(graph, path), (double)path->totals[TIME_TRANSFER] / length,
        (double)path->totals[TIME_SLEEP] / length, .nodes = calloc(count, sizeof *habits->nodes)};
    struct step_sums *sums = habits->nodes ? calloc(count, sizeof *sums) : NULL;
    if (!sums)
        return false;
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (graph->tasks[task].sets_end)
            add_task(&sums[graph->tasks[task].node], graph, graph->tasks[task].last,
                     habits->steady);
    for (uint32_t node = 0; node < count; node++) {
        habits->nodes[node] = learn_node(graph, node, habits->steady, sums[node]);
        habits->doubts_sleep |= habits->sleep > NOTABLE && habits->nodes[node].sleep > NOTABLE &&
                                path->nodes[node].time > path->nodes[node].work &&
                                may_wait_unseen(graph, node);
    }
    free(sums);
    return true;
}
