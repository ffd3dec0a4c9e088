#include "host/analysis/replay/run_end.h"

/* When the tasks that it keeps company have done. */
static int64_t find_flag_time(const struct event_graph *graph, const int64_t *times, uint32_t node)
{
    int64_t flag = 0;
    for (uint32_t i = 0; i < graph->run->nodes.items[node].tasks.count; i++) {
        const struct graph_task *other = &graph->tasks[graph_task_of(graph, node, i)];
        flag = other->sets_end ? MAX(flag, times[other->last]) : flag;
    }
    return flag;
}

/* From the start of its last sleep; 0 if it has none. */
static int64_t last_round(const struct event_graph *graph, const int64_t *times, uint32_t last)
{
    uint32_t sleep = last, count = 0;
    for (; sleep && (graph->steps[sleep].kind != STEP_SLEEP ||
                     graph->steps[sleep].argument >= SLEEP_IF_EARLY);
         sleep = graph->steps[sleep].previous)
        graph_sets_aside(graph, ++count);
    return sleep ? MAX(times[last] - times[graph->steps[sleep].previous], 0) : 0;
}

/* It stops as it next comes round, for which it may have to go round more often than it did. */
static int64_t find_stop(const struct event_graph *graph, const int64_t *times, uint32_t last,
                         int64_t flag, int64_t round)
{
    if (times[last] < flag)
        return round > 0 ? time_after(flag, round - 1 - (flag - times[last] - 1) % round) : flag;
    int64_t stop = flag;
    for (uint32_t i = last, count = 0; i && times[i] >= flag; i = graph->steps[i].previous) {
        stop = graph->steps[i].kind == STEP_WORK ? stop : times[i];
        graph_sets_aside(graph, ++count);
    }
    return stop;
}

int64_t run_end_find(const struct event_graph *graph, const int64_t *times,
                     struct interval *possible)
{
    int64_t end = graph->window.start;
    *possible = (struct interval){end, end};
    for (const struct graph_task *task = graph->tasks; task < graph->tasks + graph->task_count;
         task++) {
        if (!task->sets_end && !task->follows)
            continue;
        const int64_t flag =
            task->sets_end ? times[task->last] : find_flag_time(graph, times, task->node);
        const int64_t round = task->sets_end ? 0 : last_round(graph, times, task->last);
        end = MAX(end, task->sets_end ? flag : find_stop(graph, times, task->last, flag, round));
        possible->start = MAX(possible->start, flag);
        possible->end = MAX(MAX(possible->end, end), time_after(flag, round));
    }
    return end;
}
