/* Each wait passes its cost, with all that was passed to it, to what its cause's task did
 * meanwhile. A cause comes before its effect, so one pass from the last step to the first follows
 * every chain. */
#include "host/analysis/time/blame.h"

#include <stdlib.h>

/* The part of a step in which it waited for its cause. The rest is of its own kind. */
static struct interval waiting_part(const struct event_graph *graph, const struct step *step)
{
    const struct step *steps = graph->steps;
    const int64_t start = steps[step->previous].end;
    if (!step_has_awaited_cause(step) || graph_is_unaligned(graph, step))
        return (struct interval){start, start};
    return (struct interval){start, step->kind == STEP_WOKEN
                                        ? step->end
                                        : CLAMP(steps[step->cause].end, start, step->end)};
}

static double *account_for(struct blame *blame, const struct event_graph *graph,
                           const struct step *step)
{
    if (graph_is_unaligned(graph, step))
        return &blame->unaligned;
    switch (step->kind) {
    case STEP_WAIT:
    case STEP_ACQUIRE:
        return &blame->transfers;
    case STEP_QUEUE:
        return &blame->buses;
    case STEP_UNSEEN:
    case STEP_UNTOLD:
        return &blame->unseen;
    case STEP_UNALIGNED:
        return &blame->unaligned;
    default:
        return &blame->nodes[graph_node_of(graph, step)];
    }
}

struct charge {
    struct interval time;
    double weight;    /* of what was passed on, which is spread over all that time */
    double own_start; /* its own node waited from then */
};

static double cost_in(struct charge charge, int64_t start, int64_t end)
{
    start = MAX(start, charge.time.start);
    end = MIN(end, charge.time.end);
    if (end <= start)
        return 0;
    const double before = (double)(start - charge.time.start), length = (double)(end - start);
    return charge.weight * length + CLAMP(before + length - charge.own_start, 0, length);
}

static void charge_wait(struct blame *blame, const struct event_graph *graph, double *passed,
                        uint32_t index)
{
    const struct step *steps = graph->steps, *wait = &steps[index];
    struct interval time = waiting_part(graph, wait);
    const bool only_listens = graph->run->nodes.items[graph_node_of(graph, wait)].only_listens;
    const double waited = only_listens ? 0 : step_waited(wait);
    if (time.start == time.end) {
        *account_for(blame, graph, wait) += waited;
        blame->total += waited;
        return;
    }
    /* Samples put the two ends of one moment apart, so the wait is moved to where its cause is. */
    if (wait->kind == STEP_WOKEN)
        time = (struct interval){steps[wait->cause].end - (time.end - time.start),
                                 steps[wait->cause].end};
    const double length = (double)(time.end - time.start), own = fmin(waited, length);
    const struct charge charge = {time, passed[index] / length, length - own};
    blame->total += own;
    blame->unseen += cost_in(charge, time.start, graph->window.start);
    for (uint32_t i = wait->cause; i && steps[i].end > time.start; i = steps[i].previous) {
        const struct interval part = waiting_part(graph, &steps[i]);
        if (part.start < part.end)
            passed[i] += cost_in(charge, part.start, part.end);
        *account_for(blame, graph, &steps[i]) += cost_in(charge, part.end, steps[i].end);
    }
}

bool blame_charge(struct blame *blame, const struct event_graph *graph, struct error *error)
{
    struct spool spool = {0};
    *blame = (struct blame){.nodes = calloc(graph->run->nodes.count, sizeof(double))};
    if (!blame->nodes)
        return fail_memory(error);
    if (!spool_grow(&spool, graph->step_count * sizeof(double), error))
        return false;
    double *passed = spool.data;
    for (uint32_t i = graph->step_count; i-- > 1;) {
        if (graph_sets_aside(graph, i))
            spool_set_aside(&spool);
        if (step_waited(&graph->steps[i]) > 0 || (graph->steps[i].cause && passed[i] > 0))
            charge_wait(blame, graph, passed, i);
    }
    spool_free(&spool);
    return true;
}

uint32_t blame_next(const struct blame *blame, size_t node_count, uint32_t last)
{
    const double *caused = blame->nodes;
    uint32_t next = NET_NONE;
    for (uint32_t node = 0; node < node_count; node++) {
        const bool is_after = last == NET_NONE || caused[node] < caused[last] ||
                              (caused[node] == caused[last] && node > last);
        if (is_after && (next == NET_NONE || caused[node] > caused[next]))
            next = node;
    }
    return next;
}
