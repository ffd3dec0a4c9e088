#include "host/analysis/hangs/wait_graph.h"

#include "host/analysis/hangs/live_waits.h"
#include "host/trace/traffic.h"

#include <stdlib.h>
#include <string.h>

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

static bool ends_by_itself(const struct run_wait *wait)
{
    return wait->kind == WAIT_TIMER || wait->kind == WAIT_ARRIVAL ||
           (wait->kind != WAIT_LOCAL && wait->peer == NET_HOST);
}

static uint32_t waited_for(const struct wait_graph *graph, const struct run_wait *wait)
{
    if (ends_by_itself(wait) || wait->kind == WAIT_LOCAL || wait->kind == WAIT_FOREVER ||
        wait->kind == WAIT_UNKNOWN)
        return NET_NONE;
    return wait->peer == NET_NONE && wait->link == NET_NONE ? graph->anyone : wait->peer;
}

static void add_waits(struct wait_graph *graph, const struct run *run, uint32_t index)
{
    const struct run_node *node = &run->nodes.items[index];
    size_t process = 0;
    bool only_serves = true;
    for (size_t i = 0; i < node->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[node->first_wait + i];
        if (i == 0 || wait->process != wait[-1].process)
            process = graph->edge_count;
        only_serves &=
            wait->kind == WAIT_RECEIVE || wait->kind == WAIT_LOCAL || wait->role == ROLE_SERVER;
        add_edge(graph, (struct wait_edge){index, waited_for(graph, wait), wait, process, 0, false},
                 wait->is_any);
    }
    graph->vertices[index].only_serves = only_serves;
}

/* One bit for each direction of each link, and of a port that is no link. */
static uint32_t port_bit(enum wait_kind kind, uint32_t link)
{
    return kind <= WAIT_RECEIVE ? 1U << (2 * MIN(link, NET_LINKS) + kind) : 0;
}

/* `ports` is room for what the node waits on, for each peer. */
static void end_transfers_with(struct wait_graph *graph, uint32_t *ports, uint32_t node)
{
    const struct wait_vertex *vertex = &graph->vertices[node];
    const struct wait_edge *own = graph->edges + vertex->first_edge;
    for (size_t i = 0; i < vertex->edge_count; i++)
        if (own[i].to != NET_NONE)
            ports[own[i].to] |= port_bit(own[i].wait->kind, own[i].wait->link);

    for (size_t i = vertex->first_to_it; i; i = graph->edges[i - 1].next_to_same) {
        struct wait_edge *edge = &graph->edges[i - 1];
        if (!edge->wait || edge->wait->kind > WAIT_RECEIVE)
            continue;
        const struct wait_vertex *far = &graph->vertices[edge->from];
        const uint32_t link = edge->wait->link;
        const uint32_t match = port_bit(edge->wait->kind == WAIT_SEND ? WAIT_RECEIVE : WAIT_SEND,
                                        link < NET_LINKS ? far->far_links[link] : NET_NONE);
        if ((ports[edge->from] | ports[graph->anyone]) & match) {
            graph->has_transfer = true;
            end_wait(graph, edge);
        }
    }
    for (size_t i = 0; i < vertex->edge_count; i++)
        if (own[i].to != NET_NONE)
            ports[own[i].to] = 0;
}

/* A send that faces a receive is a transfer under way, though both ends are blocked. */
static bool end_transfers(struct wait_graph *graph, const struct run *run)
{
    uint32_t *ports = calloc(graph->anyone + 1, sizeof *ports);
    if (!ports)
        return false;
    for (size_t i = 0; i < run->wires.count; i++) {
        const struct net_wire *wire = &run->wires.items[i];
        if (wire->a.link < NET_LINKS)
            graph->vertices[wire->a.node].far_links[wire->a.link] = wire->b.link;
        if (wire->b.link < NET_LINKS)
            graph->vertices[wire->b.node].far_links[wire->b.link] = wire->a.link;
    }
    for (uint32_t node = 0; node < graph->anyone; node++)
        end_transfers_with(graph, ports, node);
    free(ports);
    return true;
}

static bool end_live_waits(struct wait_graph *graph, const struct trace *trace)
{
    struct node_lanes *lanes = lanes_read(trace, 0, trace_run(trace)->duration);
    if (!lanes)
        return false;
    const bool may_have_flights = !traffic_is_balanced(trace_run(trace));
    for (uint32_t node = 0; node < graph->anyone; node++) {
        const struct wait_vertex *vertex = &graph->vertices[node];
        const bool wakes_itself = live_node_wakes_itself(trace, lanes, node);
        for (size_t i = 0; i < vertex->edge_count; i++) {
            struct wait_edge *edge = &graph->edges[vertex->first_edge + i];
            if (wakes_itself ||
                (may_have_flights && live_wait_was_answered(trace, lanes, node, edge->wait))) {
                graph->has_transfer = true;
                end_wait(graph, edge);
            }
        }
    }
    lanes_free(lanes, graph->anyone);
    return true;
}

bool wait_graph_build(struct wait_graph *graph, const struct trace *trace)
{
    const struct run *run = trace_run(trace);
    const uint32_t count = (uint32_t)run->nodes.count;
    const size_t most_edges = run->waits.count + count + 1;
    *graph = (struct wait_graph){.anyone = count,
                                 .vertices = calloc(count + 1, sizeof *graph->vertices),
                                 .edges = calloc(most_edges, sizeof *graph->edges),
                                 .waits_needed = calloc(most_edges, sizeof *graph->waits_needed),
                                 .released = calloc(count + 1, sizeof *graph->released)};
    if (!graph->vertices || !graph->edges || !graph->waits_needed || !graph->released)
        return false;

    graph->vertices[graph->anyone].only_serves = true;
    for (uint32_t i = 0; i < count; i++)
        add_edge(graph, (struct wait_edge){.from = graph->anyone, .to = i}, true);
    for (uint32_t i = 0; i < count; i++) {
        if (run->nodes.items[i].status == NODE_BLOCKED)
            add_waits(graph, run, i);
        graph->has_transfer |= run_waits_for(run, &run->nodes.items[i], WAIT_ARRIVAL);
    }
    for (size_t i = 0; i < graph->edge_count; i++)
        if (graph->edges[i].wait && ends_by_itself(graph->edges[i].wait))
            end_wait(graph, &graph->edges[i]);
    if (strcmp(run->origin, RUN_ORIGIN_MPI) != 0 && !end_transfers(graph, run))
        return false;
    if (run->freezes_in_turn && run->waits.count > 0 && !end_live_waits(graph, trace))
        return false;
    wait_graph_spread(graph, false);
    return true;
}

void wait_graph_free(struct wait_graph *graph)
{
    free(graph->vertices);
    free(graph->edges);
    free(graph->waits_needed);
    free(graph->released);
}
