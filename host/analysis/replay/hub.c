#include "host/analysis/replay/hub.h"

#include <stdlib.h>

#define LEAST_LOAD (2.0 / 3) /* of the window */
#define LEAST_LEAD 1.5       /* times the work of the next */

uint32_t hub_find(const struct event_graph *graph)
{
    uint32_t busiest = NET_NONE;
    int64_t most = 0, next = 0;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        const int64_t work = graph->nodes[node].totals[TIME_WORK];
        next = MAX(next, MIN(work, most));
        if (work > most)
            busiest = node, most = work;
    }
    const bool is_hub =
        (double)most > LEAST_LOAD * (double)(graph->window.end - graph->window.start) &&
        (double)most > LEAST_LEAD * (double)next && graph->nodes[busiest].is_pooled &&
        __builtin_popcount(link_index_used(&graph->run->links, busiest, LINK_WIRE)) > 1;
    return is_hub ? busiest : NET_NONE;
}

bool hub_predict(const struct event_graph *graph, const struct speeds *speeds, double *gain)
{
    struct node_work *works = speeds_weigh(speeds, graph), most = {0, 0};
    if (!works)
        return false;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++)
        most = (struct node_work){fmax(most.before, works[node].before),
                                  fmax(most.after, works[node].after)};
    free(works);
    *gain = most.before - most.after;
    return true;
}
