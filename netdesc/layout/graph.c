#include "netdesc/layout/graph.h"

#include <stdlib.h>
#include <string.h>

static int compare_nodes(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static const uint32_t *find(const uint32_t *nodes, uint32_t count, uint32_t node)
{
    return bsearch(&node, nodes, count, sizeof node, compare_nodes);
}

static bool allocate(struct graph *graph, size_t count, size_t ends)
{
    *graph = (struct graph){.count = (uint32_t)count,
                            .starts = calloc(count + 2, sizeof(uint32_t)),
                            .neighbours = calloc(ends + 1, sizeof(uint32_t))};
    return graph->starts && graph->neighbours;
}

static void simplify(struct graph *graph)
{
    uint32_t kept = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        uint32_t *list = &graph->neighbours[graph->starts[node]], previous = NET_NONE;
        const uint32_t degree = graph_degree(graph, node);
        array_qsort(list, degree, sizeof *list, compare_nodes);
        graph->starts[node] = kept;
        for (uint32_t i = 0; i < degree; i++)
            if (list[i] != node && list[i] != previous)
                previous = graph->neighbours[kept++] = list[i];
    }
    graph->starts[graph->count] = kept;
}

static uint32_t bus_at(const struct net *net, size_t index)
{
    const struct net_end end = net->bus_ends.items[index];
    return (uint32_t)net->nodes.count + link_index_get(&net->links, end.node, end.link, LINK_BUS);
}

static void join(struct graph *graph, uint32_t a, uint32_t b)
{
    graph->neighbours[graph->starts[a + 1]++] = b;
    graph->neighbours[graph->starts[b + 1]++] = a;
}

bool graph_from_net(struct graph *graph, const struct net *net)
{
    if (!allocate(graph, net->nodes.count + net->buses.count,
                  2 * (net->wires.count + net->bus_ends.count)))
        return false;
    graph->first_bus = (uint32_t)net->nodes.count;
    const struct net_wire *wires = net->wires.items;
    size_t alike = 0;
    /* Degrees are counted at index + 2, so that filling each list moves its start into position. */
    for (size_t i = 0; i < net->wires.count; i++) {
        graph->starts[wires[i].a.node + 2]++;
        graph->starts[wires[i].b.node + 2]++;
        alike += wires[i].a.link == wires[i].b.link && wires[i].a.link != NET_NONE;
    }
    for (size_t i = 0; i < net->bus_ends.count; i++) {
        graph->starts[net->bus_ends.items[i].node + 2]++;
        graph->starts[bus_at(net, i) + 2]++;
    }
    for (uint32_t node = 0; node < graph->count; node++)
        graph->starts[node + 2] += graph->starts[node + 1];
    for (size_t i = 0; i < net->wires.count; i++)
        join(graph, wires[i].a.node, wires[i].b.node);
    for (size_t i = 0; i < net->bus_ends.count; i++)
        join(graph, net->bus_ends.items[i].node, bus_at(net, i));
    graph->has_cube_links = 2 * alike > net->wires.count;
    simplify(graph);
    return true;
}

bool graph_part(struct graph *part, const struct graph *whole, uint32_t *members, uint32_t count)
{
    size_t ends = 0;
    for (uint32_t i = 0; i < count; i++)
        ends += graph_degree(whole, members[i]);
    if (!allocate(part, count, ends))
        return false;
    array_qsort(members, count, sizeof *members, compare_nodes);
    part->has_cube_links = whole->has_cube_links;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t n = 0; n < graph_degree(whole, members[i]); n++) {
            const uint32_t *member = find(members, count, graph_neighbour(whole, members[i], n));
            if (member)
                part->neighbours[kept++] = (uint32_t)(member - members);
        }
        part->starts[i + 1] = kept;
        part->first_bus += members[i] < whole->first_bus;
    }
    return true;
}

void graph_free(struct graph *graph)
{
    free(graph->starts);
    free(graph->neighbours);
    *graph = (struct graph){0};
}

bool graph_are_joined(const struct graph *graph, uint32_t a, uint32_t b)
{
    return find(&graph->neighbours[graph->starts[a]], graph_degree(graph, a), b) != NULL;
}

uint32_t graph_search(const struct graph *graph, uint32_t root, uint32_t *order,
                      uint32_t *distances)
{
    uint32_t reached = 1;
    order[0] = root;
    distances[root] = 0;
    for (uint32_t i = 0; i < reached; i++) {
        for (uint32_t n = 0; n < graph_degree(graph, order[i]); n++) {
            const uint32_t next = graph_neighbour(graph, order[i], n);
            if (distances[next] == NET_NONE) {
                distances[next] = distances[order[i]] + 1;
                order[reached++] = next;
            }
        }
    }
    return reached;
}

uint32_t graph_search_all(const struct graph *graph, uint32_t root, uint32_t *order,
                          uint32_t *distances)
{
    memset(distances, 0xFF, graph->count * sizeof *distances);
    return order[graph_search(graph, root, order, distances) - 1];
}

uint32_t graph_extreme_node(const struct graph *graph, int sign)
{
    uint32_t best = 0;
    for (uint32_t node = 1; node < graph->count; node++)
        if (ORDER(graph_degree(graph, node), graph_degree(graph, best)) == sign)
            best = node;
    return best;
}
