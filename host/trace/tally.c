#include "host/trace/tally.h"

#include "host/trace/decode.h"

/* Leaves it on an empty span at the start of the block that holds `time`, or on the gap between
 * pieces that does. */
static void jump(struct tally *tally, const struct trace *trace, uint32_t node, int64_t time)
{
    const struct series series = track_series(trace, node, TRACK_PROCESSOR);
    const size_t found = find_piece(trace, series, time);
    const struct piece *pieces = trace->pieces.items;
    *tally = (struct tally){.value = SPAN_UNKNOWN};
    if (found > series.first) {
        tally->start = pieces[found - 1].end;
        tally->known_before = pieces[found - 1].at_end.columns[COLUMN_KNOWN];
        tally->busy_before = pieces[found - 1].at_end.columns[COLUMN_FIRST_LANE];
    }
    if (found == series.end || time < pieces[found].start) {
        tally->end = tally->block_end =
            found == series.end ? MAX(trace->records.run.duration, 1) : pieces[found].start;
        return;
    }
    struct totals totals = {0};
    const struct block block = find_block(&pieces[found], time, &totals);
    tally->start = tally->end = block.start;
    tally->block_end = block.end;
    tally->next = block.spans.next;
    tally->left = input_left(&block.spans) & 0xFFFFFF; /* as large as a chunk can be */
    tally->code_bits = pieces[found].code_bits;
    tally->known_before += totals.columns[COLUMN_KNOWN];
    tally->busy_before += totals.columns[COLUMN_FIRST_LANE];
}

struct tally_step tally_seek(struct tally *tally, const struct trace *trace, uint32_t node,
                             int64_t time)
{
    const struct run *run = &trace->records.run;
    time = MAX(MIN(time, run->duration - 1), 0);
    struct tally_step step = {.has_jumped = time < tally->start || time >= tally->block_end};
    step.is_plain = !step.has_jumped;
    if (step.has_jumped) {
        const struct tally old = *tally;
        jump(tally, trace, node, time);
        /* Only then is it one piece, with no gap that could pass for a block. */
        step.is_far = old.next && tally->next && tally->start > old.block_end &&
                      old.next + old.left == tally->next + tally->left;
    }
    if (time < tally->end)
        return step;

    struct input spans = {tally->next, tally->next + tally->left, false};
    struct span span;
    span.start = tally->start;
    span.end = tally->end;
    span.value = tally->value;
    int64_t busy = tally->busy;
    uint64_t known_before = tally->known_before, busy_before = tally->busy_before;
    do {
        const int64_t from = span.end;
        known_before += span.value == SPAN_UNKNOWN ? 0 : (uint64_t)(span.end - span.start);
        busy_before += (uint64_t)busy;
        step.spans += 1 + pass_plain_spans(tally->code_bits, time, &spans, &span, &busy_before);
        known_before += (uint64_t)(span.end - from);
        get_span(run, TRACK_PROCESSOR, tally->code_bits, tally->block_end, &spans, &span);
        step.is_plain &= span.value < SPAN_FIRST_STATE;
        busy = span.value == SPAN_UNKNOWN ? 0
               : span.value == SPAN_OVERVIEW
                   ? span.totals[0]
                   : (span.end - span.start) * track_lanes_on(run, TRACK_PROCESSOR, span.value);
    } while (span.end <= time);
    tally->start = span.start;
    tally->end = span.end;
    tally->value = span.value;
    tally->next = spans.next;
    tally->left = input_left(&spans) & 0xFFFFFF;
    tally->busy = busy;
    tally->busy_before = busy_before;
    tally->known_before = known_before;
    return step;
}
