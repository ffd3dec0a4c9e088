#include "host/trace/tasks.h"

#include "host/trace/decode.h"

static uint32_t task_count_of(const struct trace *trace, uint32_t node)
{
    return trace->records.run.nodes.items[node].tasks.count;
}

bool trace_next_turn(struct turn_cursor *cursor, struct task_turn *turn)
{
    const struct trace *trace = cursor->trace;
    const uint32_t count = task_count_of(trace, cursor->node);
    const struct piece *piece =
        cursor->chunk < cursor->last_chunk ? &trace->pieces.items[cursor->chunk] : NULL;
    *turn = (struct task_turn){cursor->time, piece ? piece->start : trace->records.run.duration,
                               count == 1 ? 0 : SPAN_UNKNOWN};
    if (piece && piece->start <= cursor->time) {
        struct input turns = {cursor->next ? cursor->next : piece->data, piece->data + piece->size,
                              false};
        const uint64_t length = get_bounded(&turns, (uint64_t)(piece->end - cursor->time));
        const uint32_t task = (uint32_t)get_bounded(&turns, count) - 1;
        const bool is_sound = !turns.failed && length > 0;
        turn->end = is_sound ? cursor->time + (int64_t)length : piece->end;
        turn->task = is_sound ? task : SPAN_UNKNOWN;
        cursor->next = turn->end < piece->end ? turns.next : NULL;
        cursor->chunk += !cursor->next;
    }
    cursor->time = turn->end;
    return turn->start < trace->records.run.duration;
}

struct turn_cursor trace_seek_turn(const struct trace *trace, uint32_t node, int64_t time)
{
    const struct series series = series_of(trace, node, CHUNK_TURNS);
    const size_t found = find_piece(trace, series, time);
    struct turn_cursor cursor = {trace, node, found, series.end,
                                 .time =
                                     found > series.first ? trace->pieces.items[found - 1].end : 0};
    struct task_turn turn;
    for (struct turn_cursor ahead = cursor; trace_next_turn(&ahead, &turn) && turn.end <= time;)
        cursor = ahead;
    return cursor;
}

struct task_cursor trace_seek_task_span(const struct trace *trace, uint32_t node, int64_t time)
{
    return (struct task_cursor){trace_seek(trace, node, TRACK_PROCESSOR, time),
                                trace_seek_turn(trace, node, time), .time = MAX(time, 0)};
}

/* An overview span, or a time with no record, may hold any number of turns. */
static void catch_up_turns(struct task_cursor *cursor)
{
    struct turn_cursor *turns = &cursor->turns;
    if (turns->chunk < turns->last_chunk &&
        turns->trace->pieces.items[turns->chunk].end < cursor->time)
        *turns = trace_seek_turn(turns->trace, turns->node, cursor->time);
    while (cursor->turn.end <= cursor->time && trace_next_turn(turns, &cursor->turn))
        continue;
}

/* Moves to a span of the processor that may have running time. */
static bool find_running(struct task_cursor *cursor, int64_t to)
{
    for (struct span span; cursor->time < to;) {
        if (cursor->time >= cursor->span_end) {
            if (!trace_next_span(&cursor->spans, &span))
                return false;
            cursor->span_start = span.start;
            cursor->span_end = span.end;
            cursor->span_value = span.value;
        }
        if (cursor->span_value == SPAN_OVERVIEW ||
            trace_is_running(cursor->turns.trace, cursor->span_value))
            return true;
        cursor->time = cursor->span_end;
    }
    return false;
}

bool trace_next_task_span(struct task_cursor *cursor, int64_t to, struct task_span *span)
{
    const struct task_turn *turn = &cursor->turn;
    while (find_running(cursor, to)) {
        catch_up_turns(cursor);
        *span = (struct task_span){cursor->time, MIN(cursor->span_end, to), .task = turn->task};
        if (cursor->span_value == SPAN_OVERVIEW) {
            span->busy =
                trace_usage(cursor->turns.trace, cursor->turns.node, span->start, span->end).busy;
            if (turn->start > cursor->span_start || turn->end < cursor->span_end)
                span->task = SPAN_UNKNOWN;
        } else {
            span->end = MIN(span->end, turn->end);
            span->busy = span->end - span->start;
        }
        cursor->time = span->end;
        if (span->busy > 0)
            return true;
    }
    return false;
}

bool trace_visit_task_spans(const struct trace *trace, uint32_t node, int64_t from, int64_t to,
                            bool (*visit)(void *context, struct task_span span), void *context)
{
    struct task_cursor cursor = trace_seek_task_span(trace, node, from);
    for (struct task_span span; trace_next_task_span(&cursor, to, &span);)
        if (!visit(context, span))
            return false;
    return true;
}

static int64_t record_end(const struct run *run, uint32_t node)
{
    const struct run_node *ended = &run->nodes.items[node];
    const int64_t end =
        run_node_has_stopped(ended) || run_node_is_frozen(ended) ? ended->since : ended->log_end;
    return end == RUN_UNKNOWN ? run->duration : MIN(end, run->duration);
}

bool trace_has_task_totals(const struct trace *trace, uint32_t node)
{
    for (uint32_t task = 0; task < task_count_of(trace, node); task++)
        if (run_task_of(trace_run(trace), node, task)->busy == RUN_UNKNOWN)
            return false;
    return task_count_of(trace, node) > 0;
}

/* The totals lack what ran before a reset, or before the tasks were first recorded. */
static int64_t use_totals(const struct run *run, uint32_t node, struct usage usage, int64_t *busy)
{
    const struct run_node *ended = &run->nodes.items[node];
    const int64_t rounding = MAX(usage.busy / 10000, MAX(ended->tick, 0));
    int64_t sum = 0;
    for (uint32_t task = 0; task < ended->tasks.count; task++)
        sum += busy[task] = run_task_of(run, node, task)->busy;
    busy[ended->tasks.count] = usage.busy - sum > rounding ? usage.busy - sum : 0;
    if (sum - usage.busy <= MAX(usage.known / 1000, rounding))
        return usage.known;
    return run_node_has_stopped(ended) ? run->duration : MAX(record_end(run, node), usage.known);
}

int64_t trace_task_usage(const struct trace *trace, uint32_t node, int64_t from, int64_t to,
                         int64_t *busy)
{
    const uint32_t count = task_count_of(trace, node);
    const struct usage usage = trace_usage(trace, node, from, to);
    if (from <= 0 && to >= trace_run(trace)->duration && trace_has_task_totals(trace, node))
        return use_totals(trace_run(trace), node, usage, busy);
    memset(busy, 0, (count + 1) * sizeof *busy);
    if (count <= 1) {
        busy[0] = usage.busy;
        return usage.known;
    }
    struct task_cursor cursor = trace_seek_task_span(trace, node, from);
    for (struct task_span span; trace_next_task_span(&cursor, to, &span);)
        busy[MIN(span.task, count)] += span.busy;
    return usage.known;
}

uint32_t task_count_shown(const struct run *run, uint32_t node)
{
    const uint32_t count = run->nodes.items[node].tasks.count;
    if (count == 0)
        return 0;
    const struct run_task *last = run_task_of(run, node, count - 1);
    return count - !task_is_worth_showing(last, count > 1 ? last->busy : 0);
}

static int64_t time_until_record_ends(const struct run *run, uint32_t node, int64_t since)
{
    return since == RUN_UNKNOWN ? RUN_UNKNOWN : MAX(record_end(run, node) - since, 0);
}

int64_t task_open_wait(const struct run *run, uint32_t node, uint32_t task)
{
    const struct wait_list waits = run_waits_of(run, node, task);
    for (size_t i = 0; i < waits.count; i++)
        if (waits.items[i].kind != WAIT_TIMER && waits.items[i].kind != WAIT_FOREVER)
            return time_until_record_ends(run, node,
                                          task_waiting_since(run_task_of(run, node, task)));
    return RUN_UNKNOWN;
}

int64_t task_open_delay(const struct run *run, uint32_t node, uint32_t task)
{
    const struct run_task *ready = run_task_of(run, node, task);
    return ready->status == TASK_READY ? time_until_record_ends(run, node, ready->ready_since)
                                       : RUN_UNKNOWN;
}

int64_t task_longest_wait(const struct run *run, uint32_t node, uint32_t task)
{
    const struct run_task *waiter = run_task_of(run, node, task);
    /* A cut run, which has no count of switches, keeps the longest wait only for the verdict. */
    if (waiter->kind == TASK_INTERRUPT || waiter->kind == TASK_OTHERS ||
        waiter->switches == RUN_UNKNOWN)
        return RUN_UNKNOWN;
    const int64_t open = task_open_wait(run, node, task);
    return MAX(waiter->longest_wait, open);
}

/* Nothing looks at a process's timer until the running one yields, so it may have run out. */
static bool may_be_overdue(const struct run *run, uint32_t node, uint32_t task)
{
    const struct run_task *sleeper = run_task_of(run, node, task);
    return sleeper->kind == TASK_PROCESS && sleeper->status == TASK_BLOCKED &&
           run->nodes.items[node].status == NODE_RUNNING &&
           wait_list_has(run_waits_of(run, node, task), WAIT_TIMER) &&
           time_until_record_ends(run, node, sleeper->since) >
               sleeper->longest_sleep + sleeper->longest_delay;
}

int64_t task_longest_delay(const struct run *run, uint32_t node, uint32_t task)
{
    const int64_t ended = run_task_of(run, node, task)->longest_delay;
    const int64_t open = task_open_delay(run, node, task);
    return ended == RUN_UNKNOWN || may_be_overdue(run, node, task) ? RUN_UNKNOWN : MAX(ended, open);
}
