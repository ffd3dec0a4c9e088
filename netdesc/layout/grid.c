/* Recognises a mesh, a cylinder or a torus. Its first two rows are a ladder, followed square by
 * square from a corner; after those, each node has one neighbour left, which is the one below. */
#include "netdesc/layout/drawing.h"
#include "netdesc/layout/positions.h"

#include <math.h>
#include <string.h>

static void put(struct drawing *drawing, uint32_t node, uint32_t column, uint32_t row)
{
    drawing->marks[node] = true;
    drawing->positions[node] = positions_cell(column, row);
}

/* The free neighbour of `node` that is also joined to `other`, if there is one of those. */
static uint32_t free_neighbour(const struct drawing *drawing, uint32_t node, uint32_t other)
{
    for (uint32_t n = 0; n < graph_degree(drawing->graph, node); n++) {
        const uint32_t next = graph_neighbour(drawing->graph, node, n);
        if (!drawing->marks[next] &&
            (other == NET_NONE || graph_are_joined(drawing->graph, next, other)))
            return next;
    }
    return NET_NONE;
}

/* Gives the number of columns, and leaves the second row in `order`. */
static uint32_t follow_ladder(struct drawing *drawing, uint32_t top, uint32_t next, uint32_t bottom)
{
    const struct graph *graph = drawing->graph;
    uint32_t columns = 0;
    while (bottom != NET_NONE) {
        put(drawing, top, columns, 0);
        put(drawing, bottom, columns, 1);
        drawing->order[columns++] = bottom;
        uint32_t below = NET_NONE;
        for (uint32_t n = 0; below == NET_NONE && n < graph_degree(graph, top); n++) {
            next = columns == 1 ? next : graph_neighbour(graph, top, n);
            below = drawing->marks[next] ? NET_NONE : free_neighbour(drawing, bottom, next);
        }
        top = next;
        bottom = below;
    }
    return columns;
}

static bool fill_rows(struct drawing *drawing, uint32_t columns)
{
    for (uint32_t i = 2 * columns; i < drawing->graph->count; i++) {
        uint32_t *node = &drawing->order[i % columns];
        *node = free_neighbour(drawing, *node, NET_NONE);
        if (*node == NET_NONE)
            return false;
        put(drawing, *node, i % columns, i / columns);
    }
    return true;
}

static bool has_only_grid_wires(const struct drawing *drawing, uint32_t columns, uint32_t rows)
{
    const struct graph *graph = drawing->graph;
    for (uint32_t node = 0; node < graph->count; node++) {
        for (uint32_t n = 0; n < graph_degree(graph, node); n++) {
            const struct net_position step = positions_difference(
                drawing->positions[node], drawing->positions[graph_neighbour(graph, node, n)]);
            const uint32_t across = (uint32_t)fabsf(step.x), down = (uint32_t)fabsf(step.y);
            if (across + down != 1 && (down != 0 || across != columns - 1) &&
                (across != 0 || down != rows - 1))
                return false;
        }
    }
    return true;
}

/* Wide rather than tall, unless the nodes were declared row by row. */
static void turn_to_fit(struct drawing *drawing, uint32_t columns, uint32_t rows)
{
    struct net_position *positions = drawing->positions;
    bool is_by_rows = true, is_by_columns = true;
    for (uint32_t node = 0; node < drawing->graph->count; node++) {
        const uint32_t x = (uint32_t)positions[node].x, y = (uint32_t)positions[node].y;
        is_by_rows &= node == y * columns + x;
        is_by_columns &= node == x * rows + y;
    }
    if (is_by_columns || (rows > columns && !is_by_rows))
        for (uint32_t node = 0; node < drawing->graph->count; node++)
            positions[node] = (struct net_position){positions[node].y, positions[node].x};
}

static bool try_corner(struct drawing *drawing, uint32_t corner, uint32_t east, uint32_t south)
{
    const uint32_t count = drawing->graph->count;
    memset(drawing->marks, 0, count * sizeof *drawing->marks);
    const uint32_t columns = follow_ladder(drawing, corner, east, south);
    if (columns < 2 || count % columns != 0 || !fill_rows(drawing, columns) ||
        !has_only_grid_wires(drawing, columns, count / columns))
        return false;
    turn_to_fit(drawing, columns, count / columns);
    return true;
}

bool drawing_try_grid(struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    const uint32_t corner = graph_extreme_node(graph, -1), degree = graph_degree(graph, corner);
    if (graph_degree(graph, graph_extreme_node(graph, 1)) > 4)
        return false;
    for (uint32_t east = 0; east < degree; east++)
        for (uint32_t south = 0; south < degree; south++)
            if (east != south && try_corner(drawing, corner, graph_neighbour(graph, corner, east),
                                            graph_neighbour(graph, corner, south)))
                return true;
    return false;
}
