#include "host/analysis/hangs/wait_graph.h"

#include <stdlib.h>

static void add_tasks(struct wait_graph *graph, uint32_t index)
{
    const struct run_node *node = &graph->run->nodes.items[index];
    struct wait_vertex *vertices = &graph->vertices[graph->first_tasks[index]];
    *vertices = (struct wait_vertex){{index, NET_NONE}, .since = node->since};
    for (uint32_t task = 0; task < node->tasks.count; task++) {
        const struct run_task *record = run_task_of(graph->run, index, task);
        vertices[task] = (struct wait_vertex){
            {index, task},
            .since = record->kind == TASK_OTHERS ? node->since : task_waiting_since(record)};
    }
}

bool wait_graph_make(struct wait_graph *graph, const struct run *run)
{
    const uint32_t count = (uint32_t)run->nodes.count;
    *graph = (struct wait_graph){run, .first_tasks = calloc(count + 1, sizeof(uint32_t)),
                                 .node_groups = calloc(count + 1, sizeof(uint32_t))};
    if (!graph->first_tasks || !graph->node_groups)
        return false;
    for (uint32_t node = 0; node < count; node++)
        graph->first_tasks[node + 1] =
            graph->first_tasks[node] + MAX(run->nodes.items[node].tasks.count, 1);
    graph->task_count = graph->first_tasks[count];
    graph->vertex_count = wait_graph_group(graph, (uint32_t)run->groups.count + 1);
    for (uint32_t node = 0; node < count; node++)
        graph->node_groups[node] = run->nodes.items[node].tasks.count > 1
                                       ? graph->vertex_count++
                                       : graph->first_tasks[node];
    graph->vertices = calloc(graph->vertex_count, sizeof *graph->vertices);
    graph->released = calloc(graph->vertex_count, sizeof *graph->released);
    for (uint32_t node = 0; graph->vertices && node < count; node++)
        add_tasks(graph, node);
    return graph->vertices && graph->released;
}

void wait_graph_free(struct wait_graph *graph)
{
    free(graph->vertices);
    free(graph->first_tasks);
    free(graph->node_groups);
    free(graph->edges.items);
    free(graph->waits_needed.items);
    free(graph->released);
}

void wait_graph_clear(struct wait_graph *graph)
{
    for (struct wait_vertex *vertex = graph->vertices;
         vertex < graph->vertices + graph->vertex_count; vertex++)
        *vertex = (struct wait_vertex){vertex->ref, vertex->since, .is_stuck = vertex->is_stuck};
    graph->edges.count = graph->waits_needed.count = 0;
    graph->released_count = graph->spread_count = 0;
}

void wait_graph_begin_process(struct wait_graph *graph)
{
    graph->failed |= !array_push(&graph->waits_needed, 0);
}

void wait_graph_add_edge(struct wait_graph *graph, struct wait_edge edge, bool is_any)
{
    edge.process = graph->waits_needed.count - 1;
    edge.next_to_same = edge.to == NET_NONE ? 0 : graph->vertices[edge.to].first_to_it;
    graph->failed = graph->failed || !array_push(&graph->edges, edge);
    if (graph->failed)
        return;
    struct wait_vertex *from = &graph->vertices[edge.from];
    if (from->edge_count++ == 0)
        from->first_edge = graph->edges.count - 1;
    if (edge.to != NET_NONE)
        graph->vertices[edge.to].first_to_it = graph->edges.count;
    size_t *needed = &graph->waits_needed.items[edge.process];
    *needed = is_any ? 1 : *needed + 1;
}

void wait_graph_release(struct wait_graph *graph, uint32_t vertex)
{
    if (!graph->vertices[vertex].is_released)
        graph->released[graph->released_count++] = vertex;
    graph->vertices[vertex].is_released = true;
}

void wait_graph_take_back(struct wait_graph *graph, size_t count)
{
    while (count-- > 0)
        graph->vertices[graph->released[--graph->released_count]].is_released = false;
}

void wait_graph_end_wait(struct wait_graph *graph, struct wait_edge *edge)
{
    size_t *needed = &graph->waits_needed.items[edge->process];
    if (!edge->has_ended && *needed > 0 && --*needed == 0)
        wait_graph_release(graph, edge->from);
    edge->has_ended = true;
}

void wait_graph_spread(struct wait_graph *graph, bool only_to_servers)
{
    while (graph->spread_count < graph->released_count) {
        const uint32_t vertex = graph->released[graph->spread_count++];
        for_each_edge_to (edge, graph, vertex)
            if (!only_to_servers || graph->vertices[edge->from].only_serves)
                wait_graph_end_wait(graph, edge);
    }
}
