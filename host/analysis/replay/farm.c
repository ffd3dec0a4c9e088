#include "host/analysis/replay/farm.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_FACTOR 1e-6

/* Sums over a farm's workers, each weighted by its jobs. */
struct farm {
    double jobs, load, new_rate;
};

static bool is_worker(const struct event_graph *graph, const struct graph_task *task,
                      bool is_flipped)
{
    return task->farmer && graph->tasks[task->farmer - 1].is_farm != is_flipped;
}

static double factor_of(struct node_work work)
{
    return fmax(work.after / work.before, LEAST_FACTOR);
}

bool farm_share_speeds(struct speeds *shared, const struct speeds *speeds,
                       const struct event_graph *graph, bool is_flipped)
{
    const struct graph_task *tasks = graph->tasks, *end = tasks + graph->task_count;
    *shared = *speeds;
    shared->tasks = malloc(graph->task_count * sizeof(double));
    struct node_work *works = speeds_weigh(speeds, graph);
    struct farm *farms = calloc(graph->task_count, sizeof *farms);
    const bool ok = shared->tasks && works && farms;
    if (ok)
        memcpy(shared->tasks, speeds->tasks, graph->task_count * sizeof(double));
    for (const struct graph_task *task = tasks; ok && task < end; task++) {
        if (!is_worker(graph, task, is_flipped))
            continue;
        const struct usage usage =
            trace_usage(graph->trace, task->node, graph->window.start, graph->window.end);
        const double load = fmax(usage_efficiency(usage), LEAST_FACTOR), jobs = (double)task->jobs;
        struct farm *farm = &farms[task->farmer - 1];
        farm->jobs += jobs;
        farm->load += jobs * load;
        farm->new_rate += jobs / (1 - load + load * factor_of(works[task->node]));
    }
    for (const struct graph_task *task = tasks; ok && task < end; task++) {
        if (!is_worker(graph, task, is_flipped))
            continue;
        const struct farm farm = farms[task->farmer - 1];
        const double factor =
            fmax(1 - (1 - farm.jobs / farm.new_rate) * farm.jobs / farm.load, LEAST_FACTOR);
        struct node_work *work = &works[task->node];
        speeds_scale_node(shared, graph, task->node, factor / factor_of(*work));
        work->after = work->before * factor;
    }
    free(works);
    free(farms);
    return ok;
}

int64_t farm_find_imbalance(const struct event_graph *graph, const int64_t *times)
{
    const uint32_t farmer = graph->farmer - 1;
    double sum = 0, count = 0, last = 0, busy = (double)graph->window.start;
    for (const struct graph_task *task = graph->tasks; task < graph->tasks + graph->task_count;
         task++) {
        if (task->farmer == farmer + 1) {
            sum += (double)times[task->last];
            last = fmax(last, (double)times[task->last]);
            count++;
        }
    }
    uint32_t passed = 0;
    for (uint32_t i = graph->tasks[farmer].last; i; i = graph->steps[i].previous) {
        const struct step *step = &graph->steps[i];
        const int64_t start =
            MAX(times[step->previous], step_has_awaited_cause(step) ? times[step->cause] : 0);
        busy += step->kind == STEP_ACQUIRE && step->cause ? 0 : (double)MAX(times[i] - start, 0);
        graph_sets_aside(graph, ++passed);
    }
    return (int64_t)(last - fmin(fmax(sum / count, busy), last));
}
