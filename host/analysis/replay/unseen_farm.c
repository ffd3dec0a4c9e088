#include "host/analysis/replay/unseen_farm.h"

#include <stdlib.h>

#define LEAST_LOAD 0.1   /* of the window */
#define LEAST_SHARE 0.75 /* the lesser of two workers' running times over the greater */

static double work_of(const struct event_graph *graph, uint32_t node)
{
    return (double)trace_usage(graph->trace, node, graph->window.start, graph->window.end).busy;
}

/* The only neighbour of a sampled node, or NET_NONE. */
static uint32_t farmer_of(const struct event_graph *graph, uint32_t node)
{
    const struct run *run = graph->run;
    if (node >= run->nodes.count || !graph->nodes[node].is_pooled ||
        run->nodes.items[node].sample_period <= 0)
        return NET_NONE;
    uint32_t farmer = NET_NONE;
    for_each_link (link, link_index_used(&run->links, node, LINK_WIRE)) {
        const uint32_t far = run_far_end(run, node, link).node;
        if (far >= run->nodes.count || (farmer != NET_NONE && far != farmer))
            return NET_NONE;
        farmer = far;
    }
    return farmer;
}

static bool is_worker(const struct event_graph *graph, uint32_t node)
{
    const uint32_t farmer = farmer_of(graph, node);
    const double work = farmer == NET_NONE ? 0 : work_of(graph, node);
    if (work <= LEAST_LOAD * (double)(graph->window.end - graph->window.start))
        return false;
    for_each_link (link, link_index_used(&graph->run->links, farmer, LINK_WIRE)) {
        const uint32_t other = run_far_end(graph->run, farmer, link).node;
        if (other == node || farmer_of(graph, other) != farmer)
            continue;
        const double others = work_of(graph, other);
        if (fmin(work, others) >= LEAST_SHARE * fmax(work, others))
            return true;
    }
    return false;
}

bool unseen_farm_exists(const struct event_graph *graph)
{
    for (uint32_t node = 0; node < graph->run->nodes.count; node++)
        if (is_worker(graph, node))
            return true;
    return false;
}

bool unseen_farm_predict(const struct event_graph *graph, const struct speeds *speeds, double *most)
{
    *most = -INFINITY;
    if (!unseen_farm_exists(graph))
        return true;
    struct node_work *works = speeds_weigh(speeds, graph);
    if (!works)
        return false;
    const double length = (double)(graph->window.end - graph->window.start);
    bool is_changed = false;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        if (!is_worker(graph, node))
            continue;
        const uint32_t farmer = farmer_of(graph, node);
        const double saved = work_of(graph, node) * (1 - works[node].after / works[node].before),
                     farming = work_of(graph, farmer) * works[farmer].after / works[farmer].before;
        *most = fmax(*most, fmin(saved, length - farming));
        is_changed |= saved != 0;
    }
    *most = is_changed ? *most : -INFINITY;
    free(works);
    return true;
}
