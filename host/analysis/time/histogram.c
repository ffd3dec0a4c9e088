#include "host/analysis/time/histogram.h"

int64_t histogram_bin_start(size_t bin)
{
    static const int64_t digits[] = {1, 2, 5};
    if (bin >= HISTOGRAM_BINS)
        return INT64_MAX;
    int64_t start = digits[bin % 3];
    for (; bin >= 3; bin -= 3)
        start *= 10;
    return start;
}

static void add(struct histogram *histogram, bool is_running, int64_t length)
{
    if (length <= 0)
        return;
    size_t bin = 0;
    int64_t digit = length;
    for (; digit >= 10; digit /= 10)
        bin += 3;
    bin += (size_t)(digit >= 2) + (digit >= 5);
    struct histogram_bin *counted = &(is_running ? histogram->running : histogram->waiting)[bin];
    counted->count++;
    counted->time += (double)length;
    histogram->first = histogram->end ? MIN(histogram->first, bin) : bin;
    histogram->end = MAX(histogram->end, bin + 1);
}

struct histogram histogram_count(const struct trace *trace, const struct filter *filter)
{
    const struct run *run = trace_run(trace);
    struct histogram histogram = {.first = 0};
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        if (!filter_takes_node(filter, node))
            continue;
        const struct run_node *facts = &run->nodes.items[node];
        const bool has_stopped = run_node_has_stopped(facts) && facts->since != RUN_UNKNOWN;
        struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, filter->from);
        for (struct span span; trace_next_span(&cursor, &span) && span.start < filter->to;) {
            const bool is_running = trace_is_running(trace, span.value);
            const bool is_after_stop = has_stopped && !is_running && span.end > facts->since;
            if (span.start >= filter->from && span.value != SPAN_UNKNOWN &&
                span.value != SPAN_OVERVIEW &&
                !(is_after_stop && (double)(facts->since - span.start) <= 2 * (double)facts->tick))
                add(&histogram, is_running, (is_after_stop ? facts->since : span.end) - span.start);
        }
    }
    return histogram;
}
