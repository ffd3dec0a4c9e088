#include "host/analysis/hangs/liveness.h"

#include "host/analysis/hangs/wait_graph.h"

#include <stdlib.h>

static bool needs_nobody(const struct run *run, const struct run_node *node)
{
    if (node->status == NODE_BLOCKED && !node->has_lost_tick)
        return node->wait_count == 0 || run_waits_for(run, node, WAIT_UNKNOWN);
    return !run_node_has_stopped(node);
}

bool *liveness_find(const struct trace *trace)
{
    const struct run *run = trace_run(trace);
    struct wait_graph graph;
    bool *is_live =
        wait_graph_build(&graph, trace) ? calloc(run->nodes.count + 1, sizeof *is_live) : NULL;
    if (is_live) {
        for (uint32_t node = 0; node < run->nodes.count; node++)
            if (needs_nobody(run, &run->nodes.items[node]))
                wait_graph_release(&graph, node);
        wait_graph_spread(&graph, false);
        for (size_t node = 0; node < run->nodes.count; node++)
            is_live[node] = graph.vertices[node].is_released;
    }
    wait_graph_free(&graph);
    return is_live;
}
