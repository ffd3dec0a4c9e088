#include "host/analysis/replay/unknowns.h"

#include "host/analysis/replay/demand.h"

#include <stdlib.h>

static double work_in(const struct event_graph *graph, uint32_t node, struct interval time)
{
    return time.start < time.end
               ? (double)trace_usage(graph->trace, node, time.start, time.end).busy
               : 0;
}

struct gain unknowns_vary_phases(const struct time_use *use, const struct speeds *speeds,
                                 struct gain gain)
{
    const struct event_graph *graph = &use->graph;
    double more = 0, less = 0, seen_share = 1, fastest = 1;
    for (uint32_t node = 0; speeds->phases.count > 0 && node < graph->run->nodes.count; node++) {
        const struct run_node *facts = &graph->run->nodes.items[node];
        const struct interval logged = {facts->events_from, facts->events_to};
        const double all = work_in(graph, node, graph->window);
        const double lost = all - work_in(graph, node, interval_meet(graph->window, logged));
        for (size_t i = 0; i < speeds->phases.count; i++) {
            const struct phase_speed *phase = &speeds->phases.items[i];
            const double if_all = phase->nodes[node] ? lost * (1 - phase->factor) : 0;
            const double assumed = if_all * phase->shares[node];
            more += fmax(if_all, 0) - assumed;
            less += assumed - fmin(if_all, 0);
            seen_share = assumed > fmin(if_all, 0) ? fmin(seen_share, 1 - lost / all) : seen_share;
        }
    }
    for (size_t i = 0; i < speeds->phases.count; i++)
        fastest *= fmin(speeds->phases.items[i].factor, 1);
    const double length = slice_length(&use->overview.whole);
    const double surely = gain.least > 0 ? gain.least * seen_share : -INFINITY;
    const double utmost = length - (length - fmax(gain.most, 0)) * fastest;
    return (struct gain){gain.likely, fmax(gain.least - less, surely),
                         fmin(gain.most + more, utmost), gain.doubts};
}

bool unknowns_vary_nodes(const struct time_use *use, const struct speeds *speeds, struct gain *gain)
{
    if (!use->overview.has_unrecorded)
        return true;
    struct node_work *works = speeds_weigh(speeds, &use->graph);
    if (!works)
        return false;
    const struct gain bounds = demand_find(use, speeds, works, &use->overview.whole).bounds;
    gain->least = bounds.least;
    gain->most = bounds.most;
    free(works);
    return true;
}
