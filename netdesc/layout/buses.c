/* A graph with buses hangs in layers, of which each bus takes one. So a bus runs level, with the
 * node that leads to it above and its other nodes in a row below. The top bus has a row above it
 * too. */
#include "netdesc/layout/drawing.h"
#include "netdesc/layout/positions.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_NODES = 100 };

static bool is_mostly_wires(const struct graph *graph)
{
    const uint32_t bus_ends = graph->starts[graph->count] - graph->starts[graph->first_bus];
    return bus_ends == 0 || (graph->count > FEW_NODES && 4 * bus_ends < graph->count);
}

/* The first node, or its first bus if it has no wire. */
static uint32_t find_top(const struct graph *graph)
{
    for (uint32_t n = 0; n < graph_degree(graph, 0); n++)
        if (graph_neighbour(graph, 0, n) < graph->first_bus)
            return 0;
    return graph_neighbour(graph, 0, 0);
}

/* Up to half of a bus's nodes go above it, of those from which nothing hangs. Gives how many. */
static uint32_t fill_upper_row(struct drawing *drawing, uint32_t bus)
{
    const struct graph *graph = drawing->graph;
    const uint32_t degree = graph_degree(graph, bus);
    uint32_t count = 0;
    for (uint32_t n = 0; n < degree && count < degree / 2; n++) {
        const uint32_t node = graph_neighbour(graph, bus, n);
        if (graph_degree(graph, node) == 1) {
            drawing->marks[node] = 0; /* which keeps the search out */
            drawing->positions[node] = (struct net_position){(float)count++, -1};
        }
    }
    return count;
}

/* For each node that the search reached, the place in its order of the node that led to it. */
static void find_parents(const struct drawing *drawing, uint32_t reached, uint32_t *parents)
{
    const uint32_t *order = drawing->order;
    for (uint32_t i = 1, parent = 0; i < reached; i++) {
        while (!graph_are_joined(drawing->graph, order[i], order[parent]))
            parent++;
        parents[i] = parent;
    }
}

bool drawing_try_buses(struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    if (is_mostly_wires(graph))
        return false;
    const uint32_t top = find_top(graph);
    memset(drawing->marks, 0xFF, graph->count * sizeof *drawing->marks);
    const uint32_t above = top >= graph->first_bus ? fill_upper_row(drawing, top) : 0;
    const uint32_t reached = graph_search(graph, top, drawing->order, drawing->marks);
    uint32_t *parents = calloc(reached, sizeof *parents);
    if (parents)
        find_parents(drawing, reached, parents);
    drawing->failed |= !parents || !positions_layers(drawing->scratch, reached, parents);
    free(parents);
    const struct net_position shift = {((float)above - 1) / 2 - drawing->scratch[0].x, 0};
    for (uint32_t i = 0; i < reached; i++)
        drawing->positions[drawing->order[i]] = positions_sum(drawing->scratch[i], shift);
    return true;
}
