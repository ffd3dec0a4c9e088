#include "host/analysis/predicted/moved_node.h"

#include <stdlib.h>

void moved_node_read(struct moved_node *node, uint32_t id)
{
    const struct event_graph *graph = node->replayed->graph;
    node->id = id;
    node->calls.count = 0;
    node->chain_count =
        1 + (graph->nodes[id].is_shared ? graph->run->nodes.items[id].tasks.count : 0);
    for (uint32_t i = 0; i < node->chain_count; i++)
        node->failed |= !time_map_read(&node->chains[i], node->replayed,
                                       i ? graph_task_of(graph, id, i - 1) : id);
}

void moved_node_free(struct moved_node *node)
{
    for (size_t i = 0; i < COUNT_OF(node->chains); i++)
        free(node->chains[i].items);
    free(node->calls.items);
}

uint32_t moved_node_chain_at(const struct moved_node *node, uint32_t task, int64_t time)
{
    if (task < node->chain_count - 1 && node->chains[task + 1].count > 0)
        return task + 1;
    uint32_t best = 0;
    int64_t soonest = INT64_MAX;
    for (uint32_t i = 1; i < node->chain_count; i++) {
        const time_map *map = &node->chains[i];
        const size_t index = time_map_find(map, time);
        if (index == map->count)
            continue;
        if (map->items[index].step->kind == STEP_WORK)
            return i;
        if (map->items[index].before < soonest)
            best = i, soonest = map->items[index].before;
    }
    return best;
}

struct interval moved_node_move(const struct moved_node *node, uint32_t chain, struct interval was)
{
    const struct interval detail = node->replayed->detail;
    const time_map *map = &node->chains[chain];
    const int64_t start = CLAMP(time_map_start(map, was.start), detail.start, detail.end);
    const int64_t end = was.end >= node->replayed->graph->detail.end && was.start < was.end
                            ? detail.end
                            : time_map_end(map, was.end);
    return (struct interval){start, CLAMP(end, start, detail.end)};
}
