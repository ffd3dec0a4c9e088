#include "host/analysis/replay/workers.h"

#define NEGLIGIBLE 0.05 /* of the window, or of a node's work */
#define LAST_JOBS 2     /* a worker may finish so many of its jobs before the others */

/* The only node with which it trades messages, or NET_NONE. */
static uint32_t server_of(const struct run *run, uint32_t node)
{
    const struct run_node *facts = &run->nodes.items[node];
    const uint32_t links = link_index_used(&run->links, node, LINK_WIRE);
    if (__builtin_popcount(links) != 1 || facts->sent.messages < 2 || facts->received.messages < 2)
        return NET_NONE;
    return run_far_end(run, node, (uint32_t)__builtin_ctz(links)).node;
}

static int64_t jobs_of(const struct run *run, uint32_t node)
{
    return server_of(run, node) == NET_NONE ? 0 : run->nodes.items[node].received.messages;
}

/* Its workers ask one node for jobs, get unequal numbers of them, and yet finish together. */
static bool is_farm(const struct event_graph *graph, struct interval time)
{
    const struct run *run = graph->run;
    uint32_t farmer = NET_NONE;
    int64_t fewest = INT64_MAX, most = 0;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const int64_t jobs = jobs_of(run, node);
        if (jobs == 0)
            continue;
        const double early =
            (double)(time.end - overview_end_of(graph, node)) / (double)(time.end - time.start);
        if ((farmer != NET_NONE && server_of(run, node) != farmer) ||
            early > NEGLIGIBLE + LAST_JOBS / (double)jobs)
            return false;
        farmer = server_of(run, node);
        fewest = MIN(fewest, jobs);
        most = MAX(most, jobs);
    }
    return farmer < run->nodes.count && most - fewest > 1 &&
           run->nodes.items[farmer].status == NODE_FINISHED;
}

bool workers_share(struct node_work *works, const struct time_use *use)
{
    const struct slice *whole = &use->overview.whole;
    const struct run *run = use->graph.run;
    if (!is_farm(&use->graph, whole->time))
        return false;
    double rate = 0, new_rate = 0, loads = 0;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const double jobs = (double)jobs_of(run, node),
                     load = whole->loads[node].own_work / slice_length(whole);
        rate += jobs;
        new_rate += jobs / fmax(1 - load + load * works[node].after / works[node].before, 1e-6);
        loads += jobs * load;
    }
    bool differs = false;
    for (uint32_t node = 0; loads > 0 && node < run->nodes.count; node++) {
        if (jobs_of(run, node) == 0)
            continue;
        const double after = works[node].before * fmax(1 - (1 - rate / new_rate) * rate / loads, 0);
        differs |= fabs(after - works[node].after) > NEGLIGIBLE * works[node].before;
        works[node].after = after;
    }
    return differs;
}
