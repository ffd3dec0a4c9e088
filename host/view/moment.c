#include "host/view/moment.h"

#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { NODES_PER_BATCH = 4096, NODES_AHEAD = 8 };

static int64_t live_until(const struct run *run, uint32_t node)
{
    const int64_t since = run->nodes.items[node].since;
    return since == RUN_UNKNOWN ? run->duration : MIN(since, run->duration);
}

bool moment_init(struct moment *moment, const struct trace *trace, struct error *error)
{
    const size_t count = trace_run(trace)->nodes.count;
    *moment = (struct moment){.trace = trace,
                              .time = RUN_UNKNOWN,
                              .readings = calloc(count, sizeof *moment->readings),
                              .ends = calloc(count, sizeof *moment->ends)};
    for (uint32_t node = 0; moment->ends && node < count; node++)
        moment->ends[node].live_until = live_until(trace_run(trace), node);
    return (moment->readings && moment->ends) || fail_memory(error);
}

void moment_free(struct moment *moment)
{
    free(moment->readings);
    free(moment->ends);
}

struct range moment_window(int64_t time, int64_t window_length)
{
    return (struct range){MAX(time - window_length, 0), MAX(time, window_length)};
}

struct span moment_span(const struct trace *trace, uint32_t node, enum track track, int64_t time)
{
    time = MIN(time, MAX(trace_run(trace)->duration - 1, 0));
    struct span_cursor cursor = trace_seek(trace, node, track, time);
    struct span span;
    return trace_next_span(&cursor, &span) ? span
                                           : (struct span){time, time, .value = SPAN_UNKNOWN};
}

enum condition node_condition(const struct run *run, uint32_t node, int64_t time)
{
    const struct run_node *record = &run->nodes.items[node];
    if (time < live_until(run, node) || run_waits_for(run, record, WAIT_TIMER))
        return CONDITION_LIVE;
    return record->status == NODE_FINISHED  ? CONDITION_FINISHED
           : record->status == NODE_HALTED  ? CONDITION_HALTED
           : record->status == NODE_BLOCKED ? CONDITION_BLOCKED
                                            : CONDITION_LIVE;
}

int64_t node_stop_time(const struct run *run, uint32_t node)
{
    const bool stops = node_condition(run, node, run->duration) != CONDITION_LIVE;
    return stops ? live_until(run, node) : run->duration;
}

struct last_state node_last_state(const struct run *run, const struct run_node *node)
{
    if (run_node_is_frozen(node))
        return (struct last_state){"froze its log", node->since};
    if (node->status == NODE_RUNNING)
        return (struct last_state){"still running at the end", RUN_UNKNOWN};
    /* Its last stop may be only a heartbeat's, long after its other tasks hung. */
    if (node->status == NODE_BLOCKED && run_waits_for(run, node, WAIT_TIMER))
        return (struct last_state){"waiting on a timer at the end", RUN_UNKNOWN};
    return (struct last_state){node_status_name(node->status), node->since};
}

static struct reading read_node(const struct moment *moment, const struct run *run, uint32_t node)
{
    const struct trace *trace = moment->trace;
    const struct range window = moment_window(moment->time, moment->window_length);
    struct window_ends *ends = &moment->ends[node];
    tally_move(&ends->tail, trace, node, window.from);
    tally_move(&ends->head, trace, node, window.to);
    const struct usage usage =
        tally_between(tally_until(&ends->tail, window.from), tally_until(&ends->head, window.to),
                      window.to - window.from);
    const enum condition condition =
        moment->time < ends->live_until ? CONDITION_LIVE : node_condition(run, node, moment->time);
    const bool is_known =
        usage.known == window.to - window.from ||
        (usage.known > 0 &&
         moment_span(trace, node, TRACK_PROCESSOR, moment->time).value != SPAN_UNKNOWN);
    if (!is_known)
        return (struct reading){NAN, condition == CONDITION_LIVE ? CONDITION_UNKNOWN : condition};
    return (struct reading){(float)usage_efficiency(usage), condition};
}

static void read_batch(void *context, size_t batch)
{
    const struct moment *moment = context;
    const struct run *run = trace_run(moment->trace);
    const size_t first = batch * NODES_PER_BATCH,
                 end = MIN(first + NODES_PER_BATCH, run->nodes.count);
    for (size_t node = first; node < end; node++) {
        const struct window_ends *soon = &moment->ends[MIN(node + NODES_AHEAD, end - 1)];
        tally_prepare(&soon->tail);
        tally_prepare(&soon->head);
        moment->readings[node] = read_node(moment, run, (uint32_t)node);
    }
}

void moment_move(struct moment *moment, int64_t time, int64_t window_length)
{
    if (time == moment->time && window_length == moment->window_length)
        return;
    moment->time = time;
    moment->window_length = window_length;
    memset(moment->counts, 0, sizeof moment->counts);
    const size_t count = trace_run(moment->trace)->nodes.count;
    parallel_for((count + NODES_PER_BATCH - 1) / NODES_PER_BATCH, read_batch, moment);
    double sum = 0, known = 0;
    for (uint32_t node = 0; node < count; node++) {
        const struct reading reading = moment->readings[node];
        moment->counts[reading.condition]++;
        if (!isnan(reading.efficiency) && !trace_run(moment->trace)->nodes.items[node].only_listens)
            sum += reading.efficiency, known++;
    }
    moment->mean = known > 0 ? sum / known : NAN;
}

/* Scores a time for a picture: more live nodes, further from the mean, score higher. */
static double contrast(const struct moment *moment)
{
    double sum = 0;
    for (size_t i = 0; i < trace_run(moment->trace)->nodes.count; i++)
        if (moment->readings[i].condition == CONDITION_LIVE)
            sum += fabs(moment->readings[i].efficiency - moment->mean) + 0.5;
    return sum;
}

/* For a record that covers only the start, as with mode=stop. */
static int64_t known_time_before(struct moment *moment, int64_t from, int64_t window_length)
{
    for (int64_t time = from; time > 0; time /= 2) {
        moment_move(moment, time, window_length);
        if (!isnan(moment->mean))
            return time;
    }
    return from;
}

void moment_find_interesting(struct moment *moment, int64_t window_length)
{
    static const int tenths[] = {5, 6, 4, 7, 3, 8, 2}; /* the middle wins a tie */
    const int64_t duration = trace_run(moment->trace)->duration;
    moment_move(moment, duration, window_length);
    const size_t *counts = moment->counts;
    if (counts[CONDITION_HALTED] > 0 || (counts[CONDITION_BLOCKED] > 0 && !counts[CONDITION_LIVE]))
        return;
    int64_t best_time = duration / 2;
    double best = 0;
    for (size_t i = 0; i < COUNT_OF(tenths); i++) {
        moment_move(moment, duration / 10 * tenths[i], window_length);
        if (contrast(moment) > best * 1.02)
            best = contrast(moment), best_time = moment->time;
    }
    moment_move(moment, known_time_before(moment, best_time, window_length), window_length);
}

const char *condition_name(enum condition condition)
{
    static const char *const names[] = {"live", "blocked", "finished", "halted", "no record"};
    return names[condition];
}

const char *span_state_name(const struct run *run, uint32_t value)
{
    if (value >= SPAN_OVERVIEW)
        return value == SPAN_OVERVIEW ? "overview only" : condition_name(CONDITION_UNKNOWN);
    if (value >= SPAN_FIRST_STATE && value - SPAN_FIRST_STATE < run->states.count)
        return run->states.items[value - SPAN_FIRST_STATE].name;
    return value == SPAN_RUNNING ? "running" : "idle";
}
