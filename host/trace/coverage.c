#include "host/trace/coverage.h"

static bool is_stateless(const struct trace *trace, uint32_t node)
{
    const struct run *run = trace_run(trace);
    return run->nodes.items[node].status == NODE_FINISHED && !trace_is_damaged(trace) &&
           run->duration > 0 && trace_usage(trace, node, 0, run->duration).known == 0;
}

uint32_t coverage_find_unknown(const struct trace *trace, int64_t from, int64_t to, int64_t length)
{
    const struct run *run = trace_run(trace);
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (trace_usage(trace, node, from, to).known < length / 2 &&
            run_node_is_monitored(&run->nodes.items[node]) && !is_stateless(trace, node))
            return node;
    return NET_NONE;
}

int64_t coverage_end_of_loading(const struct trace *trace)
{
    const struct run *run = trace_run(trace);
    int64_t end = 0;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, 0);
        struct span first;
        if (run_node_runs_processes(run, node) && trace_next_span(&cursor, &first) &&
            first.value == SPAN_UNKNOWN && first.end < run->duration)
            end = MAX(end, first.end);
    }
    return end;
}

size_t coverage_count_stateless(const struct trace *trace)
{
    size_t count = 0;
    for (uint32_t node = 0; node < trace_run(trace)->nodes.count; node++)
        count += is_stateless(trace, node);
    return count;
}

struct coverage coverage_measure(const struct trace *trace, int64_t from, int64_t to)
{
    struct coverage coverage = {{0, to, from}, {0, to, from}};
    for (uint32_t node = 0; node < trace_run(trace)->nodes.count; node++) {
        if (is_stateless(trace, node))
            continue;
        bool has_overview = false, has_unknown = false;
        struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, from);
        for (struct span span; trace_next_span(&cursor, &span) && span.start < to;) {
            if (span.value < SPAN_OVERVIEW)
                continue;
            const bool is_unknown = span.value == SPAN_UNKNOWN;
            has_unknown |= is_unknown;
            has_overview |= !is_unknown;
            struct shortfall *shortfall = is_unknown ? &coverage.unknown : &coverage.overview;
            shortfall->from = CLAMP(span.start, from, shortfall->from);
            shortfall->to = CLAMP(span.end, shortfall->to, to);
        }
        coverage.overview.node_count += has_overview;
        coverage.unknown.node_count += has_unknown;
    }
    return coverage;
}

enum event_coverage coverage_of_events(const struct run *run, int64_t from, int64_t to)
{
    bool has_events = false, is_covered = true;
    for (size_t i = 0; i < run->nodes.count; i++) {
        const struct run_node *node = &run->nodes.items[i];
        has_events |= node->events_from < node->events_to;
        is_covered &= node->events_from <= from && node->events_to >= MIN(to, run->duration);
    }
    return !has_events ? EVENTS_NONE : is_covered ? EVENTS_WHOLE : EVENTS_PARTIAL;
}
