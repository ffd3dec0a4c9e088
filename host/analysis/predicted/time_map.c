#include "host/analysis/predicted/time_map.h"

#define NEAR 64

void replayed_place(struct replayed *replayed, struct interval detail)
{
    const struct event_graph *graph = replayed->graph;
    int64_t length = 0;
    for (const struct graph_task *task = graph->tasks; task < graph->tasks + graph->task_count;
         task++)
        if (task->sets_end && graph->steps[task->last].end <= graph->detail.end)
            length = MAX(length, replayed->times[task->last] - graph->detail.start);
    replayed->detail = detail;
    replayed->squeeze = length > detail.end - detail.start
                            ? (double)(detail.end - detail.start) / (double)length
                            : 1;
}

int64_t replayed_end(const struct replayed *replayed, uint32_t step)
{
    const int64_t length = MAX(replayed->times[step] - replayed->graph->detail.start, 0);
    return MIN(time_after(replayed->detail.start, scale_time(length, replayed->squeeze)),
               replayed->detail.end);
}

/* One that only goes on until the others of its node have done stops as it next comes round. */
int64_t replayed_task_end(const struct replayed *replayed, uint32_t task)
{
    const struct event_graph *graph = replayed->graph;
    const struct graph_task *own = &graph->tasks[task];
    int64_t end = replayed_end(replayed, own->last), flag = -1;
    for (uint32_t i = 0; own->follows && i < graph->run->nodes.items[own->node].tasks.count; i++) {
        const struct graph_task *other = &graph->tasks[graph_task_of(graph, own->node, i)];
        flag = other->sets_end ? MAX(flag, replayed->times[other->last]) : flag;
    }
    for (uint32_t i = own->last; i && flag >= 0 && replayed->times[i] >= flag;
         i = graph->steps[i].previous)
        end = graph->steps[i].kind == STEP_SLEEP ? replayed_end(replayed, i) : end;
    return end;
}

struct poll_try replayed_try(const struct replayed *replayed, const struct step *poll)
{
    const int64_t length = (int64_t)poll->flight, before = MIN(poll->argument, length);
    const int64_t after = scale_time(before, replayed->speeds->tasks[poll->task]);
    return (struct poll_try){MAX(time_after(length - before, after), 1), after};
}

static struct time_point point_of(const struct replayed *replayed, uint32_t index, int64_t limit)
{
    const struct event_graph *graph = replayed->graph;
    const struct interval detail = graph->detail;
    const struct step *step = &graph->steps[index];
    struct time_point point = {CLAMP(step->end, detail.start, detail.end),
                               .start = MIN(replayed_end(replayed, step->previous), limit), step};
    point.after = CLAMP(replayed_end(replayed, index), point.start, limit);
    if (step->kind == STEP_WORK && graph->nodes[graph_node_of(graph, step)].is_shared) {
        const int64_t length = point.before - MAX(graph->steps[step->previous].end, detail.start);
        const double factor = speeds_factor(replayed->speeds, graph, step);
        point.start = MAX(point.start, point.after - scale_time(MAX(length, 0), factor));
    }
    return point;
}

bool time_map_read(time_map *map, const struct replayed *replayed, uint32_t task)
{
    const struct event_graph *graph = replayed->graph;
    const int64_t limit =
        graph->tasks[task].follows ? replayed_task_end(replayed, task) : INT64_MAX;
    bool ok = true;
    uint64_t count = 0;
    map->count = 0;
    for (uint32_t i = graph->tasks[task].left_in; ok && i; i = graph->steps[i].previous) {
        graph_sets_aside(graph, ++count);
        if (graph->steps[graph->steps[i].previous].end <= graph->detail.end)
            ok = array_push(map, point_of(replayed, i, limit));
        if (graph->steps[i].end < graph->detail.start)
            break;
    }
    for (size_t i = 0; i < map->count / 2; i++) {
        const struct time_point later = map->items[i];
        map->items[i] = map->items[map->count - 1 - i];
        map->items[map->count - 1 - i] = later;
    }
    return ok;
}

size_t time_map_find(const time_map *map, int64_t time)
{
    size_t count;
    array_bisect(count, 0, map->count, map->items[count].before <= time);
    return count;
}

struct moment time_map_moment(const time_map *map, int64_t time)
{
    const size_t end = time_map_find(map, time);
    if (end == 0 || time - map->items[end - 1].before > NEAR)
        return (struct moment){end, end};
    return (struct moment){time_map_find(map, map->items[end - 1].before - 1), end};
}

int64_t time_map_stretch(const time_map *map, size_t index, int64_t time)
{
    const struct time_point *point = &map->items[MIN(index, map->count - 1)];
    if (index == 0 || index == map->count)
        return time_after(point->after, time - point->before);
    const double part =
        (double)(time - point[-1].before) / (double)MAX(point->before - point[-1].before, 1);
    return point->start + llround(part * (double)(point->after - point->start));
}

int64_t time_map_start(const time_map *map, int64_t time)
{
    return map->count > 0 ? time_map_stretch(map, time_map_find(map, time), time) : time;
}

int64_t time_map_end(const time_map *map, int64_t time)
{
    return map->count > 0 ? time_map_stretch(map, time_map_find(map, time - 1), time) : time;
}
