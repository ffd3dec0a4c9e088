#include "host/trace/footprint.h"

enum { BYTES_PER_SPAN = 32, BYTES_PER_CALL = 256 };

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
    size_t most_spans = 0;
    for (uint32_t node = 0; left >= 0 && node < run->nodes.count; node++) {
        trace_visit_events(trace, node, 0, run->duration, spend_on_call, &left);
        for_each_track (track, trace_tracks(trace, node))
            most_spans += trace_most_spans(trace, node, track);
    }
    if (left / BYTES_PER_SPAN >= (int64_t)most_spans)
        return true;
    for (uint32_t node = 0; left >= 0 && node < run->nodes.count; node++) {
        for_each_track (track, trace_tracks(trace, node)) {
            struct span_cursor cursor = trace_seek(trace, node, track, from);
            for (struct span span; left >= 0 && trace_next_span(&cursor, &span) && span.start < to;)
                left -= BYTES_PER_SPAN;
        }
    }
    return left >= 0;
}
