#include "host/analysis/replay/speeds.h"

#include <stdlib.h>

bool speeds_open(struct speeds *speeds, const struct event_graph *graph)
{
    *speeds = (struct speeds){malloc(graph->task_count * sizeof(double)), .bytes = 1, .latency = 1};
    for (uint32_t task = 0; speeds->tasks && task < graph->task_count; task++)
        speeds->tasks[task] = 1;
    return speeds->tasks;
}

void speeds_free(struct speeds *speeds)
{
    for (size_t i = 0; i < speeds->phases.count; i++) {
        free(speeds->phases.items[i].nodes);
        free(speeds->phases.items[i].names);
        free(speeds->phases.items[i].shares);
    }
    free(speeds->phases.items);
    free(speeds->tasks);
    function_speeds_free(&speeds->functions);
    *speeds = (struct speeds){0};
}

void speeds_scale_node(struct speeds *speeds, const struct event_graph *graph, uint32_t node,
                       double factor)
{
    speeds->tasks[node] *= factor;
    for (uint32_t i = 0; i < graph->run->nodes.items[node].tasks.count; i++)
        speeds->tasks[graph_task_of(graph, node, i)] *= factor;
}

bool speeds_weigh_phase(struct phase_speed *phase, const struct event_graph *graph)
{
    const size_t count = graph->run->nodes.count;
    struct {
        double all, inside;
    } *works = calloc(count, sizeof *works);
    phase->shares = works ? calloc(count, sizeof *phase->shares) : NULL;
    for (uint32_t i = 1; phase->shares && i < graph->step_count; i++) {
        const struct step *step = &graph->steps[i];
        const uint32_t node = graph_node_of(graph, step);
        graph_sets_aside(graph, i);
        if (step->kind != STEP_WORK || !phase->nodes[node] || !is_phase_known(graph, step))
            continue;
        const double length = (double)(step->end - graph->steps[step->previous].end);
        works[node].all += length;
        works[node].inside += phase->names[step->argument] ? length : 0;
    }
    for (size_t node = 0; phase->shares && node < count; node++)
        phase->shares[node] = (float)(works[node].inside / fmax(works[node].all, 1));
    free(works);
    return phase->shares;
}

/* The totals of the tasks and functions cover the whole run, but only the steps tell of phases. */
struct node_work *speeds_weigh(const struct speeds *speeds, const struct event_graph *graph)
{
    const size_t count = graph->run->nodes.count;
    struct node_work *works = calloc(count, sizeof *works);
    for (uint32_t i = 1; works && speeds->phases.count > 0 && i < graph->step_count; i++) {
        const struct step *step = &graph->steps[i];
        graph_sets_aside(graph, i);
        if (step->kind != STEP_WORK)
            continue;
        const double length = (double)(step->end - graph->steps[step->previous].end);
        works[graph_node_of(graph, step)].before += length;
        works[graph_node_of(graph, step)].after +=
            length * speeds_of_task_and_phase(speeds, graph, step);
    }
    for (uint32_t node = 0; works && node < count; node++) {
        struct node_work *own = &works[node];
        if (own->before > 0)
            continue;
        for (uint32_t i = 0; i < graph->run->nodes.items[node].tasks.count; i++) {
            const double busy = (double)MAX(run_task_of(graph->run, node, i)->busy, 0);
            own->before += busy;
            own->after += busy * speeds->tasks[graph_task_of(graph, node, i)];
        }
        if (own->before == 0) {
            own->before = (double)MAX(graph->nodes[node].totals[TIME_WORK], 1);
            own->after = own->before * speeds->tasks[node];
        }
    }
    for (uint32_t node = 0; works && speeds->functions.nodes && node < count; node++)
        works[node].after *= speeds->functions.nodes[node];
    return works;
}
