#include "host/analysis/time/time_use.h"

#include "host/analysis/graph/build.h"

#include <math.h>
#include <stdlib.h>

static struct link_use measure_link(const struct event_graph *graph, struct net_end from,
                                    struct net_end to, int64_t transferring)
{
    const struct interval window = graph->window;
    const struct usage sender = trace_lane_usage(graph->trace, from.node, TRACK_LINKS,
                                                 LANE_OUTPUT(from.link), window.start, window.end);
    const struct usage receiver = trace_lane_usage(graph->trace, to.node, TRACK_LINKS,
                                                   LANE_INPUT(to.link), window.start, window.end);
    const struct interval seen =
        interval_meet(graph->nodes[from.node].links_seen, graph->nodes[to.node].links_seen);
    const bool is_seen = seen.start < seen.end && sender.known > 0 && receiver.known > 0 &&
                         !graph->nodes[from.node].is_unaligned &&
                         !graph->nodes[to.node].is_unaligned;
    return (struct link_use){from, to, usage_efficiency(sender), usage_efficiency(receiver),
                             is_seen ? (double)transferring / (double)(seen.end - seen.start)
                                     : NAN};
}

static bool sum_up(struct time_use *use)
{
    const struct event_graph *graph = &use->graph;
    size_t next = 0;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
            use->totals[kind] += (double)graph->nodes[node].totals[kind];
        for_each_link (link, link_index_used(&graph->run->links, node, LINK_WIRE)) {
            const struct net_end from = {node, link}, far = lanes_far_end(graph->run, node, link);
            const struct wire_time *wire =
                next < graph->wires.count ? &graph->wires.items[next] : NULL;
            const bool was_used = wire && wire->from.node == node && wire->from.link == link;
            next += was_used;
            if (far.node != NET_NONE &&
                !array_push(&use->links,
                            measure_link(graph, from, far, was_used ? wire->transferring : 0)))
                return false;
        }
    }
    return true;
}

bool time_use_measure(struct time_use *use, const struct trace *trace, int64_t from, int64_t to,
                      struct error *error)
{
    *use = (struct time_use){0};
    if (!event_graph_build(&use->graph, trace, from, to, error) ||
        !blame_charge(&use->blame, &use->graph, error))
        return false;
    if (!sum_up(use) || !critical_path_find(&use->path, &use->graph, NULL) ||
        !overview_judge(&use->overview, &use->blame, &use->graph, &use->path))
        return fail_memory(error);
    return attribution_make(&use->attribution, &use->graph, &use->path, &use->overview, error);
}

void time_use_free(struct time_use *use)
{
    event_graph_free(&use->graph);
    free(use->links.items);
    free(use->blame.nodes);
    critical_path_free(&use->path);
    overview_free(&use->overview);
    attribution_free(&use->attribution);
    *use = (struct time_use){0};
}
