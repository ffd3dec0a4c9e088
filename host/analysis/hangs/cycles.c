#include "host/analysis/hangs/cycles.h"

#include <stdlib.h>

struct visit {
    uint32_t order, lowest; /* from 1; 0 until it is visited */
    uint32_t parent, depth; /* its index on the stack */
    size_t edges_done;
    bool is_unreached; /* in the current component, by the search for its cycle */
    uint32_t reached_from;
    bool is_in_cycle;
    uint32_t awaited_start; /* of a group: 1 + the start of that search, if that is a member */
};

struct search {
    struct wait_graph *graph;
    struct visit *visits;
    uint32_t *stack, *queue;
    uint32_t visit_count, stack_size;
    void (*take)(void *context, struct component component);
    void *context;
};

static bool waits_for_itself(const struct wait_graph *graph, uint32_t task)
{
    const struct wait_vertex *vertex = &graph->vertices[task];
    size_t local_count = 0;
    for (size_t i = 0; i < vertex->edge_count; i++) {
        const struct wait_edge *edge = wait_graph_edge(graph, task, i);
        if (edge->to == task && !edge->has_ended)
            return true;
        local_count += edge->wait && edge->wait->kind == WAIT_LOCAL;
    }
    const bool is_one =
        vertex->ref.task != NET_NONE && run_task(graph->run, vertex->ref)->kind != TASK_OTHERS;
    /* Otherwise a wait with no place stands for any number of processes. */
    return !is_one && local_count > 0 && local_count == vertex->edge_count &&
           (local_count > 1 || !*wait_graph_edge(graph, task, 0)->wait->source);
}

/* Of several tasks that could end a wait, the one that last woke the waiter is the best guess: it
 * is the one to which a fork was lent. NET_NONE if that is none of them. */
static uint32_t last_waker(const struct wait_graph *graph, uint32_t vertex)
{
    const struct task_ref ref = graph->vertices[vertex].ref;
    const uint32_t waker = wait_graph_is_task(graph, vertex) && ref.task != NET_NONE
                               ? run_task(graph->run, ref)->waker
                               : 0;
    for (size_t i = 0; waker && i < graph->vertices[vertex].edge_count; i++)
        if (wait_graph_edge(graph, vertex, i)->to == graph->first_tasks[ref.node] + waker - 1)
            return wait_graph_edge(graph, vertex, i)->to;
    return NET_NONE;
}

/* Searches breadth first, and gives the task that waits for `start` in its turn. If there is none,
 * it gives `start`, and leaves the others unreached. */
static uint32_t find_cycle(struct search *search, uint32_t start, bool follows_wakers)
{
    const struct wait_graph *graph = search->graph;
    size_t count = 0;
    search->queue[count++] = start;
    search->visits[start].is_unreached = false;
    for_each_edge_to (edge, graph, start)
        if (!wait_graph_is_task(graph, edge->from))
            search->visits[edge->from].awaited_start = start + 1;
    for (size_t next = 0; next < count; next++) {
        const uint32_t at = search->queue[next];
        const struct wait_vertex *vertex = &graph->vertices[at];
        const uint32_t only = follows_wakers ? last_waker(graph, at) : NET_NONE;
        for (size_t i = 0; i < vertex->edge_count; i++) {
            const struct wait_edge *edge = &graph->edges.items[vertex->first_edge + i];
            if (edge->has_ended || edge->to == NET_NONE || (only != NET_NONE && edge->to != only))
                continue;
            if (at != start && wait_graph_is_task(graph, at) &&
                (edge->to == start || search->visits[edge->to].awaited_start == start + 1))
                return at;
            if (search->visits[edge->to].is_unreached) {
                search->visits[edge->to].is_unreached = false;
                search->visits[edge->to].reached_from =
                    wait_graph_is_task(graph, at) ? at : search->visits[at].reached_from;
                search->queue[count++] = edge->to;
            }
        }
    }
    while (count > 1)
        search->visits[search->queue[--count]].is_unreached = true;
    return start;
}

/* Puts the component in the queue, with its cycle first. */
static size_t order_component(struct search *search, const uint32_t *tasks, size_t count)
{
    struct visit *visits = search->visits;
    uint32_t start = tasks[0];
    for (size_t i = 0; i < count; i++)
        if (search->graph->vertices[tasks[i]].since > search->graph->vertices[start].since)
            start = tasks[i];
    uint32_t last = find_cycle(search, start, true);
    if (last == start && count > 1)
        last = find_cycle(search, start, false);
    visits[start].reached_from = last;
    size_t length = 0;
    uint32_t lowest = start;
    for (uint32_t at = start; !visits[at].is_in_cycle; at = visits[at].reached_from, length++) {
        visits[at].is_in_cycle = true;
        lowest = MIN(lowest, at);
    }
    uint32_t at = lowest;
    for (size_t i = length; i > 0; i--, at = visits[at].reached_from)
        search->queue[i % length] = at;
    for (size_t i = 0, next = length; i < count; i++)
        if (!visits[tasks[i]].is_in_cycle)
            search->queue[next++] = tasks[i];
    return length;
}

/* The stack from `depth` on holds vertices that all wait for each other. */
static void take_component(struct search *search, uint32_t depth)
{
    struct wait_graph *graph = search->graph;
    uint32_t *tasks = search->stack + depth;
    size_t count = 0;
    for (uint32_t i = depth; i < search->stack_size; i++) {
        const uint32_t vertex = search->stack[i];
        search->visits[vertex].is_unreached = !graph->vertices[vertex].is_released;
        if (wait_graph_is_task(graph, vertex) && !graph->vertices[vertex].is_released) {
            tasks[count++] = vertex;
            wait_graph_release(graph, vertex);
        }
    }
    search->stack_size = depth;
    if (count == 0)
        return;
    const size_t length = order_component(search, tasks, count);
    for (size_t i = 0; i < count; i++)
        search->visits[tasks[i]].is_unreached = false;
    const bool is_cycle = count > 1 || waits_for_itself(graph, tasks[0]);
    search->take(search->context, (struct component){search->queue, count, is_cycle ? length : 0});
}

static uint32_t enter(struct search *search, uint32_t vertex, uint32_t parent)
{
    const uint32_t order = ++search->visit_count;
    search->visits[vertex] = (struct visit){
        .order = order, .lowest = order, .parent = parent, .depth = search->stack_size};
    search->stack[search->stack_size++] = vertex;
    return vertex;
}

/* Takes one step of a depth-first search, and gives the vertex to go on from. */
static uint32_t step(struct search *search, uint32_t at)
{
    const struct wait_graph *graph = search->graph;
    struct visit *visit = &search->visits[at];
    if (visit->edges_done == graph->vertices[at].edge_count) {
        if (visit->lowest == visit->order)
            take_component(search, visit->depth);
        else
            search->visits[visit->parent].lowest =
                MIN(search->visits[visit->parent].lowest, visit->lowest);
        return visit->parent;
    }
    const struct wait_edge *edge = wait_graph_edge(graph, at, visit->edges_done++);
    /* Whatever has left the stack is released. */
    if (edge->has_ended || edge->to == NET_NONE || graph->vertices[edge->to].is_released)
        return at;
    if (search->visits[edge->to].order == 0)
        return enter(search, edge->to, at);
    visit->lowest = MIN(visit->lowest, search->visits[edge->to].order);
    return at;
}

bool cycles_find(struct wait_graph *graph, void (*take)(void *context, struct component component),
                 void *context)
{
    const size_t room = graph->vertex_count;
    struct search search = {.graph = graph,
                            .visits = calloc(room, sizeof *search.visits),
                            .stack = calloc(room, sizeof *search.stack),
                            .queue = calloc(room, sizeof *search.queue),
                            .take = take,
                            .context = context};
    const bool ok = search.visits && search.stack && search.queue;
    for (uint32_t task = 0; ok && task < graph->task_count; task++)
        if (!graph->vertices[task].is_released)
            for (uint32_t at = enter(&search, task, NET_NONE); at != NET_NONE;)
                at = step(&search, at);
    free(search.visits);
    free(search.stack);
    free(search.queue);
    return ok;
}
