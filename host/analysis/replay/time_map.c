#include "host/analysis/replay/time_map.h"

#define NEAR 64

bool time_map_read(time_map *map, const struct event_graph *graph, uint32_t task,
                   const int64_t *times, const struct speeds *speeds)
{
    bool ok = true;
    map->count = 0;
    for (uint32_t i = graph->tasks[task].left_in; ok && i; i = graph->steps[i].previous) {
        const struct step *step = &graph->steps[i];
        const int64_t start = graph->steps[step->previous].end;
        graph_sets_aside(graph, map->count + 1);
        ok = array_push(map, (struct time_point){step->end, times[i]});
        if (ok && step->kind == STEP_WORK) { /* it may have had to wait for the processor */
            const int64_t length =
                scale_time(step->end - start, speeds_factor(speeds, graph, step));
            ok = array_push(
                map, (struct time_point){start, MAX(times[i] - length, times[step->previous])});
        }
    }
    for (size_t i = 0; i < map->count / 2; i++) {
        const struct time_point later = map->items[i];
        map->items[i] = map->items[map->count - 1 - i];
        map->items[map->count - 1 - i] = later;
    }
    return ok;
}

/* `next` is the first point that is not before the time. */
static int64_t stretch(const time_map *map, size_t next, int64_t time)
{
    if (map->count == 0)
        return time;
    const struct time_point a = map->items[MAX(next, 1) - 1],
                            b = map->items[MIN(next, map->count - 1)];
    if (a.before == b.before)
        return time_after(a.after, time - a.before);
    return a.after + llround((double)(time - a.before) / (double)(b.before - a.before) *
                             (double)(b.after - a.after));
}

static size_t count_until(const time_map *map, int64_t time)
{
    size_t count;
    array_bisect(count, 0, map->count, map->items[count].before <= time);
    return count;
}

int64_t time_map_start(const time_map *map, int64_t time)
{
    return stretch(map, count_until(map, time), time);
}

int64_t time_map_end(const time_map *map, int64_t time)
{
    return stretch(map, count_until(map, time - 1), time);
}

bool time_map_has(const time_map *map, int64_t time)
{
    const size_t count = count_until(map, time);
    return count > 0 && time - map->items[count - 1].before <= NEAR;
}
