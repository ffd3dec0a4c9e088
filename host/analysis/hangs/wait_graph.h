/* Who waits for whom at the end of a run, and who could go on if certain others did.
 * Its vertices are the tasks, where a node with none named is one, and then the groups, each of
 * which can go on once any of its members can: "anyone", each bus, each group of the run, and each
 * node of several tasks. */
#ifndef HOST_ANALYSIS_HANGS_WAIT_GRAPH_H
#define HOST_ANALYSIS_HANGS_WAIT_GRAPH_H

#include "host/trace/model/waits.h"
#include "host/trace/trace.h"

struct wait_edge {
    uint32_t from, to;           /* `to` is NET_NONE if no other vertex can end the wait */
    const struct run_wait *wait; /* NULL from a group, or for the processor */
    size_t process;
    size_t next_to_same; /* 1 + the index of another edge with this `to`, or 0 */
    bool has_ended;
    bool is_guess; /* no task's code was seen to use the channel's other end */
    bool may_idle; /* nor is one known to, and others go on there: it may be a server at rest */
};

struct wait_vertex {
    struct task_ref ref;
    int64_t since; /* when it stopped */
    size_t first_edge, edge_count;
    size_t first_to_it; /* like next_to_same */
    bool only_serves;   /* each of its waits is for more work, or a declared server's */
    bool is_released;
    bool is_stuck;     /* for certain, whatever any other task does */
    bool is_live;      /* it goes on with no help from any cause */
    bool is_neglected; /* see stalls_find_neglected() */
};

struct wait_graph {
    const struct run *run;
    uint32_t task_count, vertex_count;
    struct wait_vertex *vertices;
    uint32_t *first_tasks; /* by node, and one more */
    uint32_t *node_groups; /* by node: its group, or its only task */
    ARRAY(struct wait_edge) edges;
    ARRAY(size_t) waits_needed; /* by each process, before it can go on */
    uint32_t *released;         /* in order of release */
    size_t released_count, spread_count;
    bool failed; /* memory ran out; it sticks */
};

static inline bool wait_graph_is_task(const struct wait_graph *graph, uint32_t vertex)
{
    return vertex < graph->task_count;
}

static inline uint32_t wait_graph_anyone(const struct wait_graph *graph)
{
    return graph->task_count;
}

static inline uint32_t wait_graph_bus(const struct wait_graph *graph, uint32_t bus)
{
    return graph->task_count + 1 + bus;
}

/* Given 1 + the index of one of the run's groups. */
static inline uint32_t wait_graph_group(const struct wait_graph *graph, uint32_t group)
{
    return wait_graph_bus(graph, (uint32_t)graph->run->buses.count) + group - 1;
}

static inline uint32_t wait_graph_vertex(const struct wait_graph *graph, struct task_ref ref)
{
    return graph->first_tasks[ref.node] + (ref.task == NET_NONE ? 0 : ref.task);
}

static inline struct wait_edge *wait_graph_edge(const struct wait_graph *graph, uint32_t vertex,
                                                size_t number)
{
    return &graph->edges.items[graph->vertices[vertex].first_edge + number];
}

/* Runs the statement that follows for each edge that leads to the vertex. */
#define for_each_edge_to(edge, graph, vertex)                                                      \
    for (struct wait_edge * (edge) =                                                               \
             wait_graph_edge_at(graph, (graph)->vertices[vertex].first_to_it);                     \
         (edge); (edge) = wait_graph_edge_at(graph, (edge)->next_to_same))

static inline struct wait_edge *wait_graph_edge_at(const struct wait_graph *graph, size_t number)
{
    return number ? &graph->edges.items[number - 1] : NULL;
}

/* It has no edges yet. False if memory ran out; free the graph either way. */
bool wait_graph_make(struct wait_graph *graph, const struct run *run);
void wait_graph_free(struct wait_graph *graph);

/* Takes back all edges and releases. */
void wait_graph_clear(struct wait_graph *graph);

/* A vertex's edges are added together. It can go on once any of its processes can. The next edges
 * are those of a new process, which needs all of them to end or, with `is_any`, one. */
void wait_graph_begin_process(struct wait_graph *graph);
void wait_graph_add_edge(struct wait_graph *graph, struct wait_edge edge, bool is_any);

void wait_graph_end_wait(struct wait_graph *graph, struct wait_edge *edge);

/* Supposes that the vertex goes on. */
void wait_graph_release(struct wait_graph *graph, uint32_t vertex);

/* Takes back the latest releases, which must not have been spread. */
void wait_graph_take_back(struct wait_graph *graph, size_t count);

/* Releases whoever could go on because of those released since the last call, and so on. */
void wait_graph_spread(struct wait_graph *graph, bool only_to_servers);

#endif
