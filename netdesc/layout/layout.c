/* Each connected set of nodes with no position either goes beside the positioned nodes that it is
 * wired to, or is drawn as a block of its own and packed with the rest. */
#include "netdesc/layout/layout.h"

#include "netdesc/layout/drawing.h"
#include "netdesc/layout/occupancy.h"
#include "netdesc/layout/positions.h"

#include <stdlib.h>

enum { FEW = 3 };

/* Values of `marks`, for position_loose_nodes(). */
enum { POSITIONED, QUEUED, LOOSE };

static bool drawing_open(struct drawing *drawing, const struct graph *graph, uint32_t net_size)
{
    *drawing = (struct drawing){.graph = graph,
                                .net_size = net_size,
                                .positions = calloc(graph->count, sizeof(struct net_position)),
                                .scratch = calloc(graph->count, sizeof(struct net_position)),
                                .order = calloc(graph->count, sizeof(uint32_t)),
                                .marks = calloc(graph->count, sizeof(uint32_t))};
    return drawing->positions && drawing->scratch && drawing->order && drawing->marks;
}

static void drawing_close(struct drawing *drawing)
{
    free(drawing->positions);
    free(drawing->scratch);
    free(drawing->order);
    free(drawing->marks);
}

/* Draws some of the nodes as a graph of their own, with its corner at 0,0. */
static bool draw_part(struct drawing *whole, uint32_t *members, uint32_t count,
                      bool (*draw)(struct drawing *), struct net_position *size)
{
    struct graph graph;
    struct drawing part = {0};
    part.failed = !graph_part(&graph, whole->graph, members, count) ||
                  !drawing_open(&part, &graph, whole->net_size);
    const bool is_drawn = !part.failed && draw(&part) && !part.failed;
    if (is_drawn)
        *size = positions_to_origin(part.positions, count);
    for (uint32_t i = 0; is_drawn && i < count; i++)
        whole->positions[members[i]] = part.positions[i];
    whole->failed |= part.failed;
    drawing_close(&part);
    graph_free(&graph);
    return is_drawn;
}

static uint32_t queue_neighbours(struct drawing *drawing, uint32_t node, uint32_t queued)
{
    for (uint32_t n = 0; n < graph_degree(drawing->graph, node); n++) {
        const uint32_t next = graph_neighbour(drawing->graph, node, n);
        if (drawing->marks[next] == LOOSE) {
            drawing->marks[next] = QUEUED;
            drawing->order[queued++] = next;
        }
    }
    return queued;
}

static struct net_position mean_of_neighbours(const struct drawing *drawing, uint32_t node)
{
    struct net_position sum = {0, 0};
    float count = 0;
    for (uint32_t n = 0; n < graph_degree(drawing->graph, node); n++) {
        const uint32_t next = graph_neighbour(drawing->graph, node, n);
        if (drawing->marks[next] == POSITIONED) {
            sum = positions_sum(sum, drawing->positions[next]);
            count++;
        }
    }
    return (struct net_position){sum.x / count, sum.y / count};
}

/* Puts each LOOSE node beside the POSITIONED ones that it is wired to, working outwards. */
static void position_loose_nodes(struct drawing *drawing)
{
    struct occupancy grid = {0};
    uint32_t queued = 0;
    for (uint32_t node = 0; node < drawing->graph->count; node++)
        if (drawing->marks[node] == POSITIONED)
            queued = queue_neighbours(drawing, node, queued);
    for (uint32_t node = 0; queued > 0 && node < drawing->graph->count; node++)
        if (drawing->marks[node] == POSITIONED)
            drawing->failed |= !occupancy_add(&grid, drawing->positions[node]);
    for (uint32_t i = 0; i < queued; i++) {
        const uint32_t node = drawing->order[i];
        drawing->positions[node] = occupancy_find_room(&grid, mean_of_neighbours(drawing, node));
        drawing->marks[node] = POSITIONED;
        drawing->failed |= !occupancy_add(&grid, drawing->positions[node]);
        queued = queue_neighbours(drawing, node, queued);
    }
    occupancy_free(&grid);
}

/* A known shape with a few nodes hanging from it, such as a mesh and its root. */
static bool try_core(struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    uint32_t *degrees = drawing->marks, *order = drawing->order, peeled = 0, kept = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        degrees[node] = graph_degree(graph, node);
        if (degrees[node] == 1)
            order[peeled++] = node;
    }
    for (uint32_t i = 0; i < peeled; i++)
        for (uint32_t n = 0; n < graph_degree(graph, order[i]); n++) {
            const uint32_t next = graph_neighbour(graph, order[i], n);
            if (degrees[next] > 1 && --degrees[next] == 1)
                order[peeled++] = next;
        }
    if (peeled == 0 || peeled > MAX(FEW, graph->count / 2))
        return false;
    for (uint32_t node = 0; node < graph->count; node++) {
        drawing->marks[node] = degrees[node] > 1 ? POSITIONED : LOOSE;
        if (drawing->marks[node] == POSITIONED)
            order[kept++] = node;
    }
    if (!draw_part(drawing, order, kept, drawing_recognise, &(struct net_position){0}))
        return false;
    position_loose_nodes(drawing);
    return true;
}

static bool draw_connected(struct drawing *drawing)
{
    if (!drawing_try_buses(drawing) && !drawing_recognise(drawing) && !try_core(drawing))
        drawing->failed |= !drawing_minimise_stress(drawing);
    return true;
}

/* Block 0 is the nodes that had positions, and block 1 those that have no wires. */
enum { FIXED_BLOCK, UNWIRED_BLOCK };

struct picture {
    struct drawing drawing;
    uint32_t *blocks; /* each node's; NET_NONE if it goes beside a positioned node */
    ARRAY(struct net_position) sizes;
    uint32_t unwired;
};

static bool has_position(const struct net *net, uint32_t node)
{
    return node < net->nodes.count && net->nodes.items[node].has_position;
}

static bool goes_beside(const struct net *net, const struct graph *graph, const uint32_t *members,
                        uint32_t count)
{
    uint32_t anchors = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (members[i] >= graph->first_bus && count > 2) /* its nodes belong in rows */
            return false;
        for (uint32_t n = 0; n < graph_degree(graph, members[i]); n++)
            anchors += has_position(net, graph_neighbour(graph, members[i], n));
    }
    return anchors > 0 && count <= (uint64_t)FEW * FEW * anchors;
}

static void draw_blocks(struct picture *picture, const struct net *net)
{
    struct drawing *drawing = &picture->drawing;
    const struct graph *graph = drawing->graph;
    for (uint32_t node = 0; node < graph->count && !drawing->failed; node++) {
        if (drawing->marks[node] != NET_NONE)
            continue;
        const uint32_t count = graph_search(graph, node, drawing->order, drawing->marks);
        uint32_t block = (uint32_t)picture->sizes.count;
        struct net_position size;
        if (graph_degree(graph, node) == 0) {
            block = UNWIRED_BLOCK;
            picture->unwired++;
        } else if (goes_beside(net, graph, drawing->order, count)) {
            block = NET_NONE;
        } else if (draw_part(drawing, drawing->order, count, draw_connected, &size)) {
            drawing->failed |= !array_push(&picture->sizes, size);
        }
        for (uint32_t i = 0; i < count; i++)
            picture->blocks[drawing->order[i]] = block;
    }
}

static void draw_unwired(struct picture *picture)
{
    const uint32_t columns = positions_columns(picture->unwired);
    struct net_position *size = &picture->sizes.items[UNWIRED_BLOCK];
    for (uint32_t node = 0, i = 0; i < picture->unwired; node++) {
        if (picture->blocks[node] != UNWIRED_BLOCK)
            continue;
        picture->drawing.positions[node] = positions_cell(i % columns, i / columns);
        *size = positions_max(*size, picture->drawing.positions[node]);
        i++;
    }
}

/* Gives the corner of the fixed block, which the others must make way for. */
static struct net_position finish_fixed_block(struct picture *picture)
{
    struct drawing *drawing = &picture->drawing;
    for (uint32_t node = 0; node < drawing->graph->count; node++) {
        const uint32_t block = picture->blocks[node];
        drawing->marks[node] = block == FIXED_BLOCK ? POSITIONED
                               : block == NET_NONE  ? LOOSE
                                                    : QUEUED;
    }
    position_loose_nodes(drawing);
    struct net_position least = {0, 0}, most = {-LAYOUT_GAP, -LAYOUT_GAP};
    for (uint32_t node = 0, seen = 0; node < drawing->graph->count; node++) {
        if (drawing->marks[node] != POSITIONED)
            continue;
        picture->blocks[node] = FIXED_BLOCK;
        least = seen ? positions_min(least, drawing->positions[node]) : drawing->positions[node];
        most = seen++ ? positions_max(most, drawing->positions[node]) : drawing->positions[node];
    }
    picture->sizes.items[FIXED_BLOCK] = positions_difference(most, least);
    return least;
}

static bool compose(struct picture *picture, struct net *net)
{
    const struct net_position no_size = {-LAYOUT_GAP, -LAYOUT_GAP};
    struct drawing *drawing = &picture->drawing;
    struct net_node *nodes = net->nodes.items;
    if (!array_push(&picture->sizes, no_size) || !array_push(&picture->sizes, no_size))
        return false;
    for (uint32_t i = 0; i < drawing->graph->count; i++)
        drawing->marks[i] = has_position(net, i) ? 0 : NET_NONE;
    for (size_t i = 0; i < net->nodes.count; i++)
        drawing->positions[i] = nodes[i].position;
    draw_blocks(picture, net);
    if (drawing->failed)
        return false;
    draw_unwired(picture);
    const struct net_position origin = finish_fixed_block(picture);
    positions_pack(picture->sizes.items, picture->sizes.count);
    for (size_t i = 0; i < net->nodes.count; i++) {
        const struct net_position corner =
            positions_sum(origin, picture->sizes.items[picture->blocks[i]]);
        nodes[i].position = picture->blocks[i] == FIXED_BLOCK
                                ? drawing->positions[i]
                                : positions_sum(corner, drawing->positions[i]);
        nodes[i].has_position = true;
    }
    return !drawing->failed;
}

bool net_lay_out(struct net *net, struct error *error)
{
    size_t positioned = 0;
    while (positioned < net->nodes.count && net->nodes.items[positioned].has_position)
        positioned++;
    if (positioned >= net->nodes.count)
        return true;
    struct graph graph;
    struct picture picture = {.blocks =
                                  calloc(net->nodes.count + net->buses.count, sizeof(uint32_t))};
    const bool ok = graph_from_net(&graph, net) && picture.blocks &&
                    drawing_open(&picture.drawing, &graph, graph.count) && compose(&picture, net);
    drawing_close(&picture.drawing);
    graph_free(&graph);
    free(picture.blocks);
    free(picture.sizes.items);
    return ok || fail_memory(error);
}
