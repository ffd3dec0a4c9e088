#include "host/trace/task_sums.h"

#include <stdlib.h>
#include <string.h>

/* Marks are further apart by one span for each task, so that none costs over 12 bytes a span. */
enum { LEAST_SPANS_BETWEEN_MARKS = 16 };

static bool add_mark(struct task_sums *sums, const struct task_cursor *cursor, const int64_t *busy)
{
    bool ok = array_push(&sums->marks, *cursor);
    for (uint32_t task = 0; ok && task <= sums->count; task++)
        ok = array_push(&sums->totals, busy[task]);
    return ok;
}

bool task_sums_build(struct task_sums *sums, const struct trace *trace, uint32_t node)
{
    *sums = (struct task_sums){.count = trace_run(trace)->nodes.items[node].tasks.count};
    int64_t busy[RUN_MOST_TASKS + 1] = {0};
    struct task_cursor cursor = trace_seek_task_span(trace, node, 0);
    struct task_span span;
    while (add_mark(sums, &cursor, busy)) {
        for (uint32_t i = 0; i < LEAST_SPANS_BETWEEN_MARKS + sums->count; i++) {
            if (!trace_next_task_span(&cursor, INT64_MAX, &span))
                return true;
            busy[MIN(span.task, sums->count)] += span.busy;
        }
    }
    return false;
}

void task_sums_free(struct task_sums *sums)
{
    free(sums->marks.items);
    free(sums->totals.items);
    *sums = (struct task_sums){0};
}

void task_sums_until(const struct task_sums *sums, int64_t time, int64_t *busy)
{
    size_t next;
    array_bisect(next, 1, sums->marks.count, sums->marks.items[next].time <= time);
    memcpy(busy, &sums->totals.items[(next - 1) * (sums->count + 1)],
           (sums->count + 1) * sizeof *busy);
    struct task_cursor cursor = sums->marks.items[next - 1];
    for (struct task_span span; trace_next_task_span(&cursor, time, &span);)
        busy[MIN(span.task, sums->count)] += span.busy;
}

void task_sums_between(const struct task_sums *sums, int64_t from, int64_t to, int64_t *busy)
{
    int64_t before[RUN_MOST_TASKS + 1];
    task_sums_until(sums, from, before);
    task_sums_until(sums, to, busy);
    for (uint32_t task = 0; task <= sums->count; task++)
        busy[task] -= before[task];
}
