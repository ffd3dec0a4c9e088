#include "host/analysis/graph/ports.h"

#include "host/analysis/graph/actors.h"

#include <stdlib.h>

struct lane *port_find(const struct node *node, uint32_t number)
{
    for (uint32_t i = 0; i < node->bank_count; i++)
        if (number - node->banks[i].first_lane < TRACK_LANES)
            return node->banks[i].lanes[number % TRACK_LANES];
    return NULL;
}

struct lane *port_get(struct builder *builder, struct node *node, struct bank_reader *bank,
                      uint32_t bit)
{
    if (bank->lanes[bit])
        return bank->lanes[bit];
    const struct run *run = builder->graph->run;
    const uint32_t number = bank->first_lane + bit, link = lane_link(number);
    struct lane *lane = bank->lanes[bit] = malloc(sizeof *lane);
    builder_check_memory(builder, lane);
    if (lane)
        *lane = (struct lane){.number = number,
                              .far = lanes_far_end(run, node->id, link),
                              .wire = run_wire_on(run, node->id, link),
                              .bus = link_index_get(&run->links, node->id, link, LINK_BUS)};
    return lane;
}

struct lane *port_facing(const struct builder *builder, const struct lane *lane)
{
    return port_find(&builder->nodes[lane->far.node], lane_facing(lane->number, lane->far));
}

uint64_t ports_open(const struct node *node)
{
    uint64_t lanes = 0;
    for_each_port(lane, node) lanes |= (uint64_t)lane->is_open << lane->number;
    return lanes;
}

/* Of those that ever use it, one that is in no other call, and has run last. */
struct actor *port_user(const struct builder *builder, const struct node *node, uint32_t number)
{
    const struct lane *lane = node->is_split ? port_find(node, number) : NULL;
    if (lane && lane->caller)
        return lane->caller;
    struct actor *best = &builder->actors[node->id];
    int64_t best_rank = -1;
    for (uint32_t i = 0; node->is_split && i < node->facts->tasks.count; i++) {
        struct actor *actor = node_actor(builder, node, i);
        if (actor->task == node->id ||
            !(graph_run_task(builder->graph, actor->task)->lanes >> number & 1))
            continue;
        const int64_t rank = actor->open_calls > 0    ? 0
                             : actor == node->running ? NEVER
                                                      : 1 + (int64_t)actor->last;
        if (rank > best_rank)
            best = actor, best_rank = rank;
    }
    return best_rank < 0 && node->is_split && node->last_runner ? node->last_runner : best;
}
