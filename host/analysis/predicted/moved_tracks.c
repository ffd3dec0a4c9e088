#include "host/analysis/predicted/moved_tracks.h"

#include <stdlib.h>

struct use {
    struct interval time;
    uint32_t bit;
    size_t order;
};

struct edge {
    int64_t time;
    uint32_t bit;
};

typedef ARRAY(struct use) use_list;
typedef ARRAY(struct edge) edge_list;

static bool add_use(use_list *uses, enum track track, uint32_t lane, int64_t start, int64_t end)
{
    return lane / TRACK_LANES != track_bank(track) ||
           array_push(uses, (struct use){{start, end}, lane % TRACK_LANES, uses->count});
}

static bool add_calls(use_list *uses, const struct moved_node *node, enum track track)
{
    bool ok = true;
    for (size_t i = 0; ok && i < node->calls.count; i++) {
        const struct moved_call *call = &node->calls.items[i];
        ok = add_use(uses, track, call->lane, call->slot.start, call->slot.end);
    }
    return ok;
}

/* From the steps, since a sender may now queue for a line that it had got at once. */
static bool add_holds(use_list *uses, const struct moved_node *node, enum track track,
                      uint32_t chain)
{
    const struct event_graph *graph = node->replayed->graph;
    const time_map *map = &node->chains[chain];
    bool ok = true;
    for (size_t i = 1; ok && i + 1 < map->count; i++) {
        const struct time_point *point = &map->items[i];
        if (!step_takes_bus(graph, point->step))
            continue;
        const uint32_t link =
            run_link_to_bus(graph->run, node->id, &graph->run->buses.items[point->step->argument]);
        const int64_t ready = point[-1].step->kind == STEP_QUEUE ? point[-1].start : point->start;
        ok = (ready == point->after ||
              add_use(uses, track, LANE_AWAITS_LINE(link), ready, point->after)) &&
             add_use(uses, track, LANE_HOLDS_LINE(link), point->after, point[1].after);
    }
    return ok;
}

static int by_start(const void *first, const void *second)
{
    const struct use *a = first, *b = second;
    return a->time.start != b->time.start ? ORDER(a->time.start, b->time.start)
           : a->time.end != b->time.end   ? ORDER(a->time.end, b->time.end)
                                          : ORDER(a->order, b->order);
}

/* As in a log, a use that takes no time gets a nanosecond, and so does the gap before the next. */
static bool find_edges(edge_list *edges, use_list *uses)
{
    int64_t free_from[TRACK_LANES] = {0}, brief_end = 0;
    bool ok = true;
    array_sort(uses, by_start);
    for (size_t i = 0; ok && i < uses->count; i++) {
        const struct use *use = &uses->items[i];
        const int64_t start = MAX(use->time.start, MAX(free_from[use->bit], brief_end));
        const int64_t end = MAX(use->time.end, time_after(start, 1));
        free_from[use->bit] = time_after(end, 1);
        brief_end = end > use->time.end ? end : brief_end;
        ok = array_push(edges, (struct edge){start, use->bit}) &&
             array_push(edges, (struct edge){end, use->bit});
    }
    return ok;
}

static int by_time(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    return ORDER(a->time, b->time);
}

void moved_track_write(struct moved_node *node, enum track track)
{
    const struct interval detail = node->replayed->detail;
    use_list uses = {0};
    edge_list edges = {0};
    bool ok = track >= TRACK_BUSES || add_calls(&uses, node, track);
    for (uint32_t chain = 0; ok && track >= TRACK_BUSES && chain < node->chain_count; chain++)
        ok = add_holds(&uses, node, track, chain);
    node->failed |= !ok || !find_edges(&edges, &uses);
    array_sort(&edges, by_time);
    uint32_t on = 0;
    for (size_t i = 0; i <= edges.count; i++) {
        const int64_t end = i < edges.count ? MIN(edges.items[i].time, detail.end) : detail.end;
        trace_write_span(node->writer, node->id, track,
                         &(struct span){detail.start, end, .value = on});
        on ^= i < edges.count ? 1U << edges.items[i].bit : 0;
    }
    free(uses.items);
    free(edges.items);
}
