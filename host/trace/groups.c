#include "host/trace/groups.h"

#include <stdlib.h>

/* Of the distance between two groups, the part over which one is drawn. */
#define SPREAD 0.7F

uint32_t *groups_find_firsts(const struct run *run)
{
    const size_t count = run->nodes.count;
    uint32_t *firsts = calloc(count + run->groups.count + 1, sizeof *firsts);
    for (uint32_t node = 0; firsts && node < count; node++) {
        const uint32_t group = run->nodes.items[node].group;
        uint32_t *known = &firsts[count + group]; /* 1 + the node */
        if (!group || !*known)
            *known = node + 1;
        firsts[node] = *known - 1;
    }
    return firsts;
}

bool groups_spread(struct run *run)
{
    struct run_node *nodes = run->nodes.items;
    uint32_t *firsts = groups_find_firsts(run);
    uint32_t *sizes = calloc(run->nodes.count + 1, sizeof *sizes);
    const bool ok = firsts && sizes;
    uint32_t side = 1;
    for (size_t node = 0; ok && node < run->nodes.count; node++)
        side += ++sizes[firsts[node]] > side * side;
    const float scale = (float)side / SPREAD;
    for (size_t node = run->nodes.count; ok && side > 1 && node-- > 0;) {
        const struct net_position corner = nodes[firsts[node]].position;
        const uint32_t index = --sizes[firsts[node]], row = index / side, column = index % side;
        nodes[node].position =
            (struct net_position){corner.x * scale + (float)column, corner.y * scale + (float)row};
    }
    free(firsts);
    free(sizes);
    return ok;
}
