/* Who waits for whom at the end of a run, and who could go on if certain others did.
 * Its vertices are the nodes and then the groups, each of which can go on once any of its nodes
 * can: first "anyone", and then the members of each bus. */
#ifndef HOST_ANALYSIS_HANGS_WAIT_GRAPH_H
#define HOST_ANALYSIS_HANGS_WAIT_GRAPH_H

#include "host/trace/model/waits.h"
#include "host/trace/trace.h"

struct wait_edge {
    uint32_t from, to;           /* `to` is NET_NONE if no other vertex can end the wait */
    const struct run_wait *wait; /* NULL from a group */
    enum wait_end end;
    size_t process;
    size_t next_to_same; /* 1 + the index of another edge with this `to`, or 0 */
    bool has_ended;
};

struct wait_vertex {
    size_t first_edge, edge_count;
    size_t first_to_it; /* like next_to_same */
    bool only_serves;   /* each of its waits is a receive, or a declared server's */
    bool is_released;
};

struct wait_graph {
    uint32_t node_count, vertex_count;
    struct wait_vertex *vertices;
    struct wait_edge *edges;
    size_t edge_count;
    size_t *waits_needed; /* by each process, before it can go on */
    uint32_t *released;   /* in order of release */
    size_t released_count, spread_count;
    bool is_active; /* some node is running, or will wake with no help */
};

static inline bool wait_graph_is_node(const struct wait_graph *graph, uint32_t vertex)
{
    return vertex < graph->node_count;
}

static inline uint32_t wait_graph_bus(const struct wait_graph *graph, uint32_t bus)
{
    return graph->node_count + 1 + bus;
}

/* Releases the nodes that a timer, the host or a transfer will wake, and boards that were frozen
 * in a transient wait. False if memory ran out; free the graph either way. */
bool wait_graph_build(struct wait_graph *graph, const struct trace *trace);
void wait_graph_free(struct wait_graph *graph);

/* Supposes that the vertex goes on. */
void wait_graph_release(struct wait_graph *graph, uint32_t vertex);

/* Releases whoever could go on because of those released since the last call, and so on. */
void wait_graph_spread(struct wait_graph *graph, bool only_to_servers);

#endif
