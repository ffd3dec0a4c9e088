/* An index of one node's task spans, for questions whose cost must not follow their number. */
#ifndef HOST_TRACE_TASK_SUMS_H
#define HOST_TRACE_TASK_SUMS_H

#include "host/trace/tasks.h"

/* The fields are private, but for the count. */
struct task_sums {
    uint32_t count; /* of the node's tasks */
    ARRAY(struct task_cursor) marks;
    ARRAY(int64_t) totals; /* up to each mark */
};

/* Reads every span once. False if memory runs out; call task_sums_free() either way. */
bool task_sums_build(struct task_sums *sums, const struct trace *trace, uint32_t node);
void task_sums_free(struct task_sums *sums);

/* Fills `busy` as trace_task_usage() does, from the spans up to `time`, in O(log n + tasks). */
void task_sums_until(const struct task_sums *sums, int64_t time, int64_t *busy);

/* The same for the spans in a window. */
void task_sums_between(const struct task_sums *sums, int64_t from, int64_t to, int64_t *busy);

#endif
