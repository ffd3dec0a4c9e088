#include "host/view/selection.h"

#include "netdesc/net.h"

#include <stdlib.h>

#define HASH_FACTOR UINT64_C(2654435761)

uint32_t node_set_at(struct node_set set, size_t index)
{
    return set.nodes ? set.nodes[index] : (uint32_t)index;
}

uint64_t node_set_hash(struct node_set set)
{
    uint64_t hash = set.count;
    for (size_t i = 0; set.nodes && i < set.count; i++)
        hash = hash * HASH_FACTOR + set.nodes[i] + 1;
    return hash;
}

bool selection_init(struct selection *selection, size_t node_count, struct error *error)
{
    *selection = (struct selection){.nodes = calloc(node_count, sizeof *selection->nodes),
                                    .has = calloc(node_count, sizeof *selection->has)};
    return (selection->nodes && selection->has) || fail_memory(error);
}

void selection_free(struct selection *selection)
{
    free(selection->nodes);
    free(selection->has);
}

void selection_add(struct selection *selection, uint32_t node)
{
    if (!selection->has[node])
        selection->nodes[selection->count++] = node;
    selection->has[node] = true;
}

void selection_toggle(struct selection *selection, uint32_t node)
{
    if (!selection->has[node]) {
        selection_add(selection, node);
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < selection->count; i++)
        if (selection->nodes[i] != node)
            selection->nodes[kept++] = selection->nodes[i];
    selection->count = kept;
    selection->has[node] = false;
}

void selection_clear(struct selection *selection)
{
    while (selection->count > 0)
        selection->has[selection->nodes[--selection->count]] = false;
}

struct node_set selection_nodes(const struct selection *selection)
{
    return (struct node_set){selection->nodes, selection->count};
}

uint32_t selection_latest(const struct selection *selection)
{
    return selection->count > 0 ? selection->nodes[selection->count - 1] : NET_NONE;
}

void selection_set(struct selection *selection, uint32_t node)
{
    selection_clear(selection);
    if (node != NET_NONE)
        selection_add(selection, node);
}
