#include "host/analysis/hangs/wait_graph.h"

#include "host/analysis/hangs/transient_waits.h"
#include "host/trace/traffic.h"

#include <stdlib.h>

void wait_graph_release(struct wait_graph *graph, uint32_t vertex)
{
    if (!graph->vertices[vertex].is_released)
        graph->released[graph->released_count++] = vertex;
    graph->vertices[vertex].is_released = true;
}

static void end_wait(struct wait_graph *graph, struct wait_edge *edge)
{
    size_t *needed = &graph->waits_needed[edge->process];
    if (!edge->has_ended && *needed > 0 && --*needed == 0)
        wait_graph_release(graph, edge->from);
    edge->has_ended = true;
}

void wait_graph_spread(struct wait_graph *graph, bool only_to_servers)
{
    while (graph->spread_count < graph->released_count) {
        const uint32_t vertex = graph->released[graph->spread_count++];
        for (size_t i = graph->vertices[vertex].first_to_it; i;
             i = graph->edges[i - 1].next_to_same) {
            struct wait_edge *edge = &graph->edges[i - 1];
            if (!only_to_servers || graph->vertices[edge->from].only_serves)
                end_wait(graph, edge);
        }
    }
}

/* A process is numbered by its first edge. */
static void add_edge(struct wait_graph *graph, struct wait_edge edge, bool is_any)
{
    struct wait_vertex *from = &graph->vertices[edge.from];
    if (from->edge_count++ == 0)
        from->first_edge = graph->edge_count;
    if (edge.to != NET_NONE) {
        edge.next_to_same = graph->vertices[edge.to].first_to_it;
        graph->vertices[edge.to].first_to_it = graph->edge_count + 1;
    }
    graph->waits_needed[edge.process] = is_any ? 1 : graph->waits_needed[edge.process] + 1;
    graph->edges[graph->edge_count++] = edge;
}

static uint32_t anyone(const struct wait_graph *graph)
{
    return graph->node_count;
}

static uint32_t awaited_vertex(const struct wait_graph *graph, const struct run *run,
                               const struct wait_edge *edge)
{
    if (edge->end == ENDED_BY_ANY_ON_BUS)
        return wait_graph_bus(graph,
                              link_index_get(&run->links, edge->from, edge->wait->link, LINK_BUS));
    return edge->end == ENDED_BY_PEER       ? edge->wait->peer
           : edge->end == ENDED_BY_ANY_NODE ? anyone(graph)
                                            : NET_NONE;
}

/* A group's members must be added together. */
static void add_member(struct wait_graph *graph, uint32_t group, uint32_t node)
{
    struct wait_vertex *vertex = &graph->vertices[group];
    const size_t process = vertex->edge_count > 0 ? vertex->first_edge : graph->edge_count;
    vertex->only_serves = true;
    add_edge(graph, (struct wait_edge){.from = group, .to = node, .process = process}, true);
}

static void add_waits(struct wait_graph *graph, const struct run *run, uint32_t index)
{
    const struct run_node *node = &run->nodes.items[index];
    struct wait_edge edge = {.from = index};
    bool only_serves = true;
    for (size_t i = 0; i < node->wait_count; i++) {
        const struct run_wait *wait = edge.wait = &run->waits.items[node->first_wait + i];
        if (i == 0 || wait->process != wait[-1].process)
            edge.process = graph->edge_count;
        edge.end = wait_find_end(run, index, wait);
        edge.to = awaited_vertex(graph, run, &edge);
        add_edge(graph, edge, wait->is_any);
        only_serves &=
            wait->kind == WAIT_RECEIVE || wait->kind == WAIT_LOCAL || wait->role == ROLE_SERVER;
    }
    graph->vertices[index].only_serves = only_serves;
}

/* `lanes` is NULL unless a node's recorded waits may have been transient. */
static void end_waits(struct wait_graph *graph, const struct trace *trace,
                      const struct lanes *lanes)
{
    const struct run *run = trace_run(trace);
    const bool may_have_data_in_flight = lanes && !traffic_is_balanced(run);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        const struct wait_vertex *vertex = &graph->vertices[node];
        graph->is_active |= run_node_is_running(&run->nodes.items[node]);
        const bool wakes_itself = lanes && transient_node_wakes_itself(lanes, node);
        for (size_t i = 0; i < vertex->edge_count; i++) {
            struct wait_edge *edge = &graph->edges[vertex->first_edge + i];
            const bool goes_on =
                wait_ends_by_itself(edge->end) || wakes_itself ||
                (may_have_data_in_flight && transient_wait_was_answered(lanes, node, edge->wait));
            graph->is_active |= goes_on && !run->nodes.items[node].has_lost_tick;
            if (goes_on || edge->end == ENDED_BY_HOST)
                end_wait(graph, edge);
        }
    }
}

bool wait_graph_build(struct wait_graph *graph, const struct trace *trace)
{
    const struct run *run = trace_run(trace);
    const uint32_t count = (uint32_t)run->nodes.count;
    const uint32_t vertex_count = count + 1 + (uint32_t)run->buses.count;
    const size_t most_edges = run->waits.count + count + run->bus_ends.count + 1;
    *graph = (struct wait_graph){.node_count = count,
                                 .vertex_count = vertex_count,
                                 .vertices = calloc(vertex_count, sizeof *graph->vertices),
                                 .edges = calloc(most_edges, sizeof *graph->edges),
                                 .waits_needed = calloc(most_edges, sizeof *graph->waits_needed),
                                 .released = calloc(vertex_count, sizeof *graph->released)};
    if (!graph->vertices || !graph->edges || !graph->waits_needed || !graph->released)
        return false;

    for (uint32_t i = 0; i < count; i++)
        add_member(graph, anyone(graph), i);
    for (uint32_t bus = 0; bus < run->buses.count; bus++)
        for (size_t i = 0; i < run->buses.items[bus].end_count; i++)
            add_member(graph, wait_graph_bus(graph, bus),
                       run_bus_ends(run, &run->buses.items[bus])[i].node);
    for (uint32_t i = 0; i < count; i++)
        if (run->nodes.items[i].status == NODE_BLOCKED)
            add_waits(graph, run, i);

    const bool needs_lanes = run->capabilities.freezes_in_turn && run->waits.count > 0;
    struct lanes lanes = {0};
    const bool ok = !needs_lanes || lanes_read(&lanes, trace, 0, run->duration);
    if (ok)
        end_waits(graph, trace, needs_lanes ? &lanes : NULL);
    lanes_free(&lanes);
    wait_graph_spread(graph, false);
    return ok;
}

void wait_graph_free(struct wait_graph *graph)
{
    free(graph->vertices);
    free(graph->edges);
    free(graph->waits_needed);
    free(graph->released);
}
