/* Finds a known shape in plain wiring, whatever the link numbers and the order of the nodes. */
#include "netdesc/layout/drawing.h"
#include "netdesc/layout/positions.h"

#include <stdlib.h>
#include <string.h>

static bool try_chain(struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    if (graph_degree(graph, graph_extreme_node(graph, 1)) > 2)
        return false;
    uint32_t node = graph_extreme_node(graph, -1), previous = NET_NONE;
    (graph_degree(graph, node) == 2 ? positions_ring : positions_pipe)(drawing->scratch,
                                                                       graph->count);
    drawing->positions[node] = drawing->scratch[0];
    for (uint32_t i = 1; i < graph->count; i++) {
        const uint32_t next =
            graph_neighbour(graph, node, graph_neighbour(graph, node, 0) == previous);
        previous = node;
        node = next;
        drawing->positions[node] = drawing->scratch[i];
    }
    return true;
}

/* The one neighbour in a tree that is nearer to where the last search began. */
static uint32_t parent_of(const struct drawing *drawing, uint32_t node)
{
    uint32_t n = 0;
    while (drawing->marks[graph_neighbour(drawing->graph, node, n)] > drawing->marks[node])
        n++;
    return graph_neighbour(drawing->graph, node, n);
}

/* The first node if the leaves all lie about as far from it, as they do from a root that was
 * declared first. Otherwise the middle of the longest path, or its end if the tree is more like a
 * pipe. */
static uint32_t find_root(const struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    uint32_t *order = drawing->order, *distances = drawing->marks;
    const uint32_t end = graph_search_all(graph, 0, order, distances), height = distances[end];
    uint32_t middle = graph_search_all(graph, end, order, distances);
    const uint32_t radius = (distances[middle] + 1) / 2;
    if (height <= radius + 1 && radius > 1 && graph->count < 100)
        return 0;
    if (radius > 16 && (uint64_t)radius * radius > graph->count)
        return end;
    while (distances[middle] > radius)
        middle = parent_of(drawing, middle);
    return middle;
}

static bool try_tree(struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    const uint32_t count = graph->count, *order = drawing->order;
    if (graph->starts[count] != 2 * (count - 1))
        return false;
    graph_search_all(graph, find_root(drawing), drawing->order, drawing->marks);
    uint32_t *parents = calloc(count, sizeof *parents);
    for (uint32_t i = 1, parent = 0; parents && i < count; i++) {
        const uint32_t wanted = parent_of(drawing, order[i]);
        while (order[parent] != wanted)
            parent++;
        parents[i] = parent;
    }
    drawing->failed |= !parents || !positions_tree(drawing->scratch, count, parents);
    for (uint32_t i = 0; i < count; i++)
        drawing->positions[order[i]] = drawing->scratch[i];
    free(parents);
    return true;
}

/* Node 0's neighbours get a bit each, and any other node the bits of those that lead to it. */
static bool label_cube(const struct drawing *drawing, uint32_t *labels)
{
    const struct graph *graph = drawing->graph;
    uint32_t *distances = drawing->marks, *is_taken = drawing->order;
    graph_search_all(graph, 0, drawing->order, distances);
    for (uint32_t i = 0; i < graph->count; i++) {
        const uint32_t node = drawing->order[i];
        for (uint32_t n = 0; n < graph_degree(graph, node); n++) {
            const uint32_t next = graph_neighbour(graph, node, n);
            if (distances[next] > distances[node])
                labels[next] |= node == 0 ? 1U << n : labels[node];
        }
    }
    memset(is_taken, 0, graph->count * sizeof *is_taken);
    for (uint32_t node = 0; node < graph->count; node++) {
        if (is_taken[labels[node]]++ || graph_degree(graph, node) != graph_degree(graph, 0))
            return false;
        for (uint32_t n = 0; n < graph_degree(graph, node); n++)
            if (__builtin_popcount(labels[node] ^ labels[graph_neighbour(graph, node, n)]) != 1)
                return false;
    }
    return true;
}

/* A hypercube of 16 nodes is also a 4x4 torus, and only its link numbers tell which was meant. */
static bool try_hypercube(struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    const uint32_t count = graph->count, dimensions = graph_degree(graph, 0);
    if (dimensions > 20 || count != 1U << dimensions)
        return false;
    uint32_t *labels = calloc(count, sizeof *labels);
    drawing->failed |= !labels;
    const bool is_cube = labels && label_cube(drawing, labels);
    const bool is_flat = count == 16 && !graph->has_cube_links;
    /* On a torus, node 0's first two neighbours are in its row, and the others in its column. */
    for (uint32_t node = 0; is_cube && node < count; node++)
        drawing->positions[node] =
            (is_flat ? positions_flat_corner : positions_cube_corner)(labels[node], count);
    free(labels);
    return is_cube;
}

bool drawing_recognise(struct drawing *drawing)
{
    return try_chain(drawing) || try_tree(drawing) || try_hypercube(drawing) ||
           drawing_try_grid(drawing);
}
