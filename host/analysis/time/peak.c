#include "host/analysis/time/peak.h"

#include "host/trace/tally.h"

struct search {
    struct peak *peak;
    const struct trace *trace;
    uint32_t node;
    int64_t from, to;
};

static void offer(struct peak *peak, double load, int64_t from, int64_t to)
{
    peak->most = fmax(peak->most, load);
    if (isnan(peak->load) || load > peak->load)
        *peak = (struct peak){load, peak->most, peak->period, from, to};
}

/* Extremes occur only where an end of the sliding period meets the end of a span. A stretch of
 * detail that is shorter than the period still shows the least that one had. */
static void search_detail(const struct search *search, int64_t from, int64_t to)
{
    const int64_t period = search->peak->period;
    if (from >= to || search->to - search->from < period)
        return;
    struct tally tail = {0}, head = {0};
    for (int64_t time = from + MIN(period, to - from);;) {
        const int64_t start = MAX(time - period, from);
        tally_move(&tail, search->trace, search->node, start);
        tally_move(&head, search->trace, search->node, time);
        const struct usage usage =
            tally_between(tally_until(&tail, start), tally_until(&head, time), period);
        offer(search->peak, (double)usage.busy / (double)period, time, time);
        if (time == to)
            return;
        time += MAX(MIN(MIN(head.end, to) - time, tail.end - start), 1);
    }
}

/* A peak counts only if every period that ended in its span lies in the window. */
static void add_overview(const struct search *search, const struct span *span)
{
    struct peak *peak = search->peak;
    const bool is_inside = span->end <= search->to &&
                           (search->from == 0 || span->start - search->from >= peak->period);
    if (is_inside && (span->peak > 0 || span->totals[0] == 0))
        offer(peak, span->peak, span->start, span->end);
    else if (span->peak > 0)
        peak->most = fmax(peak->most, span->peak);
    else
        peak->most = fmax(peak->most, fmin((double)span->totals[0] / (double)peak->period, 1));
}

bool peak_find(struct peak *peak, const struct trace *trace, uint32_t node, int64_t from,
               int64_t to)
{
    *peak = (struct peak){NAN, NAN, trace_run(trace)->nodes.items[node].peak_period, from, to};
    const struct search search = {peak, trace, node, from, to};
    struct span span;
    if (peak->period == 0 || !trace_next_peak(trace, node, 0, &span))
        return false;
    bool has_overview = false;
    int64_t detail_from = from;
    struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, from);
    while (trace_next_span(&cursor, &span) && span.start < to) {
        if (span.value < SPAN_OVERVIEW)
            continue;
        search_detail(&search, detail_from, span.start);
        detail_from = span.end;
        has_overview |= span.value == SPAN_OVERVIEW;
        if (span.value == SPAN_OVERVIEW)
            add_overview(&search, &span);
    }
    if (has_overview)
        search_detail(&search, detail_from, to);
    return has_overview;
}
