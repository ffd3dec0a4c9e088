/* Which of a node's tasks ran when. */
#ifndef HOST_TRACE_TASKS_H
#define HOST_TRACE_TASKS_H

#include "host/trace/trace.h"

/* From `start` to `end`, whatever running time the node had was this task's. */
struct task_turn {
    int64_t start, end;
    uint32_t task; /* its index in the node, or SPAN_UNKNOWN */
};

/* Turns in order, from the one that holds `time` to the run's end, with no gaps between them.
 * Seeking costs O(log n). The fields are private. */
struct turn_cursor {
    const struct trace *trace;
    uint32_t node;
    size_t chunk, last_chunk;
    const uint8_t *next;
    int64_t time;
};

struct turn_cursor trace_seek_turn(const struct trace *trace, uint32_t node, int64_t time);
bool trace_next_turn(struct turn_cursor *cursor, struct task_turn *turn);

/* A stretch in which one task ran with no break, or SPAN_UNKNOWN if its turn is not known. Where
 * only the overview survives, `busy` may be less than all, and is a task's only if one turn holds
 * that whole span. */
struct task_span {
    int64_t start, end, busy;
    uint32_t task;
};

/* Task spans in order, from `time` on. It may be copied. The fields are private. */
struct task_cursor {
    struct span_cursor spans;
    struct turn_cursor turns;
    struct task_turn turn;
    int64_t time, span_start, span_end;
    uint32_t span_value;
};

struct task_cursor trace_seek_task_span(const struct trace *trace, uint32_t node, int64_t time);

/* The span is cut at `to`. False once none begins before then. */
bool trace_next_task_span(struct task_cursor *cursor, int64_t to, struct task_span *span);

/* Calls `visit` for each one, cut to from..to, until it returns false; then so does this. */
bool trace_visit_task_spans(const struct trace *trace, uint32_t node, int64_t from, int64_t to,
                            bool (*visit)(void *context, struct task_span span), void *context);

/* Fills `busy` with each task's running time in the window, and one more item with the running time
 * that cannot be split. The whole run comes from exact totals; any other window costs its spans.
 * Gives the time that they are parts of. That is the node's known time, unless the totals went on
 * where its log did not. */
int64_t trace_task_usage(const struct trace *trace, uint32_t node, int64_t from, int64_t to,
                         int64_t *busy);

/* If not, as in a run that was cut, the whole run costs its spans too. */
bool trace_has_task_totals(const struct trace *trace, uint32_t node);

/* "other" is of no interest unless it has some time, here `busy`, or stands for unlisted tasks. */
static inline bool task_is_worth_showing(const struct run_task *task, int64_t busy)
{
    return task->kind != TASK_OTHERS || task->lives > 0 || busy != 0;
}

/* Those that are worth showing for the whole run, which come first. 0 if none has a name. */
uint32_t task_count_shown(const struct run *run, uint32_t node);

/* How long it had waited for a link, an object or a task when its node's record ended, retries
 * included. RUN_UNKNOWN if it was not waiting, or was only asleep. */
int64_t task_open_wait(const struct run *run, uint32_t node, uint32_t task);

/* How long it had been ready by then, and not running; else RUN_UNKNOWN. */
int64_t task_open_delay(const struct run *run, uint32_t node, uint32_t task);

/* In the whole run, the open one included. RUN_UNKNOWN for what cannot wait, or be delayed. */
int64_t task_longest_wait(const struct run *run, uint32_t node, uint32_t task);
int64_t task_longest_delay(const struct run *run, uint32_t node, uint32_t task);

#endif
