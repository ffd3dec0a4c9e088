#include "host/trace/footprint.h"

enum { BYTES_PER_SPAN = 32, BYTES_PER_SPAN_ON_BUS = 80, BYTES_PER_CALL = 256 };

static int64_t bytes_per_span(const struct trace *trace, uint32_t node)
{
    const bool is_on_bus = link_index_used(&trace_run(trace)->links, node, LINK_BUS);
    return is_on_bus ? BYTES_PER_SPAN_ON_BUS : BYTES_PER_SPAN;
}

static bool spend_on_call(void *context, const struct event *event)
{
    int64_t *left = context;
    if (event_is_call(event))
        *left -= BYTES_PER_CALL;
    return *left >= 0;
}

bool footprint_fits(const struct trace *trace, int64_t from, int64_t to, int64_t limit)
{
    const struct run *run = trace_run(trace);
    int64_t left = limit;
    double most = 0;
    for (uint32_t node = 0; left >= 0 && node < run->nodes.count; node++) {
        trace_visit_events(trace, node, 0, run->duration, spend_on_call, &left);
        for_each_track (track, trace_tracks(trace, node))
            most +=
                (double)trace_most_spans(trace, node, track) * (double)bytes_per_span(trace, node);
    }
    if ((double)left >= most)
        return true;
    for (uint32_t node = 0; left >= 0 && node < run->nodes.count; node++) {
        for_each_track (track, trace_tracks(trace, node)) {
            const int64_t cost = bytes_per_span(trace, node);
            struct span_cursor cursor = trace_seek(trace, node, track, from);
            for (struct span span; left >= 0 && trace_next_span(&cursor, &span) && span.start < to;)
                left -= cost;
        }
    }
    return left >= 0;
}
