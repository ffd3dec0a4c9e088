#include "host/analysis/time/bins.h"

#include <stdlib.h>

/* On a node. Past this, bursts differ only by their task, and by whether they are on the path. */
#define MOST_BINS 192U

/* A burst that is this large a part of its node's work has samples enough for a bin of its own. */
#define LONG_BURST (1.0 / 64)

struct path_work {
    struct path_stretch stretch;
    int64_t before; /* the length of all that come earlier in the list */
};

struct sorter {
    struct bins *bins;
    const struct event_graph *graph;
    ARRAY(struct path_work) path; /* by node and time */
    struct id_map keys;           /* indexes of bursts */
    uint32_t *next_samples;       /* by node */
};

static bool add_period(struct bins *bins, int64_t end, const struct slice *slice, bool is_in_window)
{
    const size_t count = bins->periods.count;
    const int64_t start = count ? bins->periods.items[count - 1].time.end : 0;
    return array_push(&bins->periods,
                      (struct period){{start, MAX(end, start)}, slice, is_in_window});
}

static bool cut_into_periods(struct bins *bins, const struct event_graph *graph,
                             const struct overview *overview)
{
    const struct slice *slices = overview->slices.items;
    const struct interval window = graph->window;
    size_t i = 0;
    bool ok = window.start == 0 || add_period(bins, window.start, NULL, false);
    for (; ok && i < overview->slices.count && slices[i].time.end <= graph->detail.start; i++)
        ok =
            slice_length(&slices[i]) <= 0 || add_period(bins, slices[i].time.end, &slices[i], true);
    bins->detail = (uint32_t)bins->periods.count;
    ok = ok && add_period(bins, MIN(graph->detail.end, window.end), NULL, true);
    for (; ok && i < overview->slices.count; i++)
        ok =
            slice_length(&slices[i]) <= 0 || add_period(bins, slices[i].time.end, &slices[i], true);
    if (ok && bins->periods.items[bins->periods.count - 1].time.end < window.end)
        ok = add_period(bins, window.end, NULL, true);
    return ok && (window.end == graph->run->duration ||
                  add_period(bins, graph->run->duration, NULL, false));
}

size_t bins_find_period(const struct bins *bins, int64_t time)
{
    size_t index;
    array_bisect(index, 0, bins->periods.count - 1, bins->periods.items[index].time.end <= time);
    return index;
}

static int by_node_and_time(const void *first, const void *second)
{
    const struct path_stretch *a = first, *b = second;
    return a->node != b->node ? ORDER(a->node, b->node) : ORDER(a->time.start, b->time.start);
}

static bool list_path(struct sorter *sorter, const struct critical_path *path)
{
    for (size_t i = 0; i < path->stretches.count; i++)
        if (!array_push(&sorter->path, (struct path_work){.stretch = path->stretches.items[i]}))
            return false;
    /* One more, after every node's, has the sum of all. */
    if (!array_push(&sorter->path, (struct path_work){.stretch.node = NET_NONE}))
        return false;
    array_sort(&sorter->path, by_node_and_time);
    for (struct path_work *work = sorter->path.items; work->stretch.node != NET_NONE; work++)
        work[1].before = work->before + (work->stretch.time.end - work->stretch.time.start);
    return true;
}

/* The path's work on earlier nodes, and on that one up to the time. */
static int64_t path_work_until(const struct sorter *sorter, uint32_t node, int64_t time)
{
    const struct path_work *list = sorter->path.items;
    size_t index;
    array_bisect(index, 0, sorter->path.count - 1,
                 list[index].stretch.node < node ||
                     (list[index].stretch.node == node && list[index].stretch.time.end <= time));
    const struct path_stretch *next = &list[index].stretch;
    return list[index].before + (next->node == node ? MAX(time - next->time.start, 0) : 0);
}

static uint64_t mix(uint64_t key, uint64_t more)
{
    return (key ^ more) * 0x9E3779B97F4A7C15U + 1;
}

/* Its kind, and the task that ended it. */
static uint32_t looks_of_wait(const struct event_graph *graph, const struct step *step)
{
    return (step->cause ? graph->steps[step->cause].task + 1U : 0) << 4 | step->kind;
}

/* Until a step gets its bin, its place holds the looks of the step that follows it. */
static void note_successors(struct bins *bins, const struct event_graph *graph)
{
    for (uint32_t i = 1; i < graph->step_count; i++) {
        ((uint32_t *)bins->of_steps.data)[graph->steps[i].previous] =
            looks_of_wait(graph, &graph->steps[i]);
        if (graph_sets_aside(graph, i))
            spool_set_aside(&bins->of_steps);
    }
}

/* The waits on either side of a burst, its phase, and its length to within a factor of 1.5. */
static uint64_t looks_of(const struct sorter *sorter, uint32_t index, int64_t length)
{
    const struct event_graph *graph = sorter->graph;
    const struct step *step = &graph->steps[index];
    const uint32_t node = graph_node_of(graph, step);
    if ((double)length >= LONG_BURST * (double)graph->nodes[node].totals[TIME_WORK])
        return mix(1, index);
    const int bits = 63 - __builtin_clzll((uint64_t)length);
    const uint64_t size = 2 * (uint64_t)bits + (bits > 0 && length >> (bits - 1) & 1);
    return mix(
        mix(mix(mix(2, size), step->argument), looks_of_wait(graph, &graph->steps[step->previous])),
        bins_of_step(sorter->bins, index));
}

/* Its index, or ID_ABSENT if memory runs out. */
static uint32_t find_burst_bin(struct sorter *sorter, uint32_t index, struct interval time,
                               bool is_on_path)
{
    struct bins *bins = sorter->bins;
    const struct graph_task *task = &sorter->graph->tasks[sorter->graph->steps[index].task];
    const uint32_t last = bins->last_bursts[task->node];
    const uint32_t count = last ? bins->bursts.items[last - 1].rank + 1 : 0;
    const uint64_t plain = (uint64_t)sorter->graph->steps[index].task << 1 | is_on_path;
    uint64_t key = plain | looks_of(sorter, index, time.end - time.start) >> 28 << 28;
    uint32_t found = id_map_get(&sorter->keys, key);
    if (found == ID_ABSENT && count >= MOST_BINS)
        found = id_map_get(&sorter->keys, key = plain);
    if (found != ID_ABSENT)
        return found;
    found = (uint32_t)bins->bursts.count;
    if (!id_map_set(&sorter->keys, key, found) ||
        !array_push(&bins->bursts,
                    (struct burst_bin){task->node, task->index, last, count, .span = time}))
        return ID_ABSENT;
    bins->last_bursts[task->node] = found + 1;
    return found;
}

static void take_samples(struct sorter *sorter, uint32_t node, struct interval time, uint32_t bin)
{
    const struct profile *profile = &sorter->graph->run->profile;
    const struct node_profile *own = &profile->nodes[node];
    for (uint32_t *next = &sorter->next_samples[node]; *next < own->sample_count; ++*next) {
        const int64_t taken = profile->samples.items[own->first_sample + *next].time;
        if (taken >= time.end)
            return;
        if (taken >= time.start)
            sorter->bins->of_samples[own->first_sample + *next] = bin;
    }
}

static bool sort_step(struct sorter *sorter, uint32_t index)
{
    struct bins *bins = sorter->bins;
    const struct step *step = &sorter->graph->steps[index];
    const uint32_t node = graph_node_of(sorter->graph, step);
    const struct interval time =
        interval_meet((struct interval){sorter->graph->steps[step->previous].end, step->end},
                      bins->periods.items[bins->detail].time);
    uint32_t *bin = (uint32_t *)bins->of_steps.data + index;
    if (time.start >= time.end || !sorter->graph->run->profile.nodes[node].entry_count) {
        *bin = bins_of_period(bins, node, bins_find_period(bins, step->end - 1));
        return true;
    }
    const int64_t length = time.end - time.start;
    const int64_t critical =
        path_work_until(sorter, node, time.end) - path_work_until(sorter, node, time.start);
    const uint32_t found = find_burst_bin(sorter, index, time, critical > length / 2);
    if (found == ID_ABSENT)
        return false;
    struct burst_bin *burst = &bins->bursts.items[found];
    burst->span.end = MAX(burst->span.end, time.end);
    burst->work += (double)length;
    burst->critical += (double)critical;
    take_samples(sorter, node, time, *bin = bins->first_burst + found);
    return true;
}

bool bins_fill(struct bins *bins, const struct event_graph *graph, const struct critical_path *path,
               const struct overview *overview, struct error *error)
{
    const struct run *run = graph->run;
    *bins = (struct bins){.last_bursts = calloc(run->nodes.count, sizeof(uint32_t)),
                          .of_samples = calloc(run->profile.samples.count + 1, sizeof(uint32_t))};
    if (!spool_grow(&bins->of_steps, graph->step_count * sizeof(uint32_t), error))
        return false;
    struct sorter sorter = {bins, graph,
                            .next_samples = calloc(run->nodes.count, sizeof(uint32_t))};
    bool ok = bins->last_bursts && bins->of_samples && sorter.next_samples &&
              cut_into_periods(bins, graph, overview) && list_path(&sorter, path);
    bins->first_burst = bins_of_period(bins, (uint32_t)run->nodes.count, 0);
    note_successors(bins, graph);
    for (uint32_t i = 1; ok && i < graph->step_count; i++) {
        ok = graph->steps[i].kind != STEP_WORK || sort_step(&sorter, i);
        if (graph_sets_aside(graph, i))
            spool_set_aside(&bins->of_steps);
    }
    free(sorter.path.items);
    free(sorter.next_samples);
    id_map_free(&sorter.keys);
    return ok || fail_memory(error);
}

void bins_free(struct bins *bins)
{
    free(bins->periods.items);
    free(bins->bursts.items);
    free(bins->last_bursts);
    free(bins->of_samples);
    spool_free(&bins->of_steps);
    *bins = (struct bins){0};
}
