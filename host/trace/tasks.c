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

bool trace_visit_task_spans(const struct trace *trace, uint32_t node, int64_t from, int64_t to,
                            bool (*visit)(void *context, struct task_span span), void *context)
{
    struct span_cursor spans = trace_seek(trace, node, TRACK_PROCESSOR, from);
    struct turn_cursor turns = trace_seek_turn(trace, node, from);
    struct task_turn turn = {0};
    for (struct span span; trace_next_span(&spans, &span) && span.start < to;) {
        int64_t start = MAX(span.start, from);
        const int64_t end = MIN(span.end, to);
        if (span.value == SPAN_OVERVIEW) {
            const struct task_span whole = {start, end, trace_usage(trace, node, start, end).busy,
                                            task_count_of(trace, node) == 1 ? 0 : SPAN_UNKNOWN};
            if (whole.busy > 0 && !visit(context, whole))
                return false;
        }
        for (; trace_is_running(trace, span.value) && start < end; start = turn.end) {
            while (turn.end <= start && trace_next_turn(&turns, &turn))
                continue;
            const int64_t stop = MIN(turn.end, end);
            if (!visit(context, (struct task_span){start, stop, stop - start, turn.task}))
                return false;
        }
    }
    return true;
}

struct tally {
    int64_t *busy;
    uint32_t count;
};

static bool add_span(void *context, struct task_span span)
{
    const struct tally *tally = context;
    tally->busy[MIN(span.task, tally->count)] += span.busy;
    return true;
}

void trace_task_usage(const struct trace *trace, uint32_t node, int64_t from, int64_t to,
                      int64_t *busy)
{
    const struct run *run = trace_run(trace);
    const uint32_t count = task_count_of(trace, node);
    bool has_totals = count > 0 && from <= 0 && to >= run->duration;
    for (uint32_t task = 0; has_totals && task < count; task++)
        has_totals = run_task_of(run, node, task)->busy != RUN_UNKNOWN;
    for (uint32_t task = 0; task <= count; task++)
        busy[task] = has_totals && task < count ? run_task_of(run, node, task)->busy : 0;
    if (count <= 1 && !has_totals)
        busy[0] = trace_usage(trace, node, from, to).busy;
    else if (!has_totals)
        trace_visit_task_spans(trace, node, from, to, add_span, &(struct tally){busy, count});
}

static int64_t time_until_record_ends(const struct run *run, uint32_t node, int64_t since)
{
    const struct run_node *ended = &run->nodes.items[node];
    int64_t end =
        run_node_has_stopped(ended) || run_node_is_frozen(ended) ? ended->since : ended->log_end;
    end = end == RUN_UNKNOWN ? run->duration : MIN(end, run->duration);
    return since == RUN_UNKNOWN ? RUN_UNKNOWN : MAX(end - since, 0);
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
    if (waiter->kind == TASK_INTERRUPT || waiter->kind == TASK_OTHERS)
        return RUN_UNKNOWN;
    const int64_t open = task_open_wait(run, node, task);
    return MAX(waiter->longest_wait, open);
}

int64_t task_longest_delay(const struct run *run, uint32_t node, uint32_t task)
{
    const int64_t ended = run_task_of(run, node, task)->longest_delay;
    const int64_t open = task_open_delay(run, node, task);
    return ended == RUN_UNKNOWN ? RUN_UNKNOWN : MAX(ended, open);
}
