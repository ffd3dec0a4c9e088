/* The window is taken in slices of so many spans. Each is matched with a margin on both sides, and
 * gives the transfers whose middles it holds. */
#include "host/trace/bus_cursor.h"
#include "host/trace/time_queue.h"

#include <stdlib.h>

/* A step is the spans from one mark to the next, and a margin is one step at first. */
enum { FEWEST_IN_STEP = 4096, NODE_SPANS_IN_STEP = 4, STEPS_IN_SLICE = 16 };

/* Goes through the spans of all link tracks and bus tracks in order of time. */
static bool add_inner_marks(struct bus_cursor *cursor, int64_t from, int64_t to)
{
    const size_t node_count = trace_run(cursor->trace)->nodes.count;
    const size_t step = MAX(FEWEST_IN_STEP, NODE_SPANS_IN_STEP * node_count);
    ARRAY(struct span_cursor) tracks = {0};
    time_queue queue = {0};
    bool ok = true;
    for (uint32_t node = 0; node < node_count; node++)
        for_each_track (track, trace_tracks(cursor->trace, node) & ~(1U << TRACK_PROCESSOR))
            ok = ok && array_push(&tracks, trace_seek(cursor->trace, node, track, from)) &&
                 time_queue_add(&queue, (struct due){from, 0, tracks.count - 1});
    for (size_t count = 1; ok && queue.count > 0; count++) {
        const struct due due = queue.items[0];
        if (count % step == 0)
            ok = array_push(&cursor->marks, due.time);
        struct span span;
        if (trace_next_span(&tracks.items[due.what], &span) && span.end < to)
            time_queue_replace_first(&queue, (struct due){span.end, 0, due.what});
        else
            time_queue_remove_first(&queue);
    }
    free(tracks.items);
    free(queue.items);
    return ok;
}

/* The time of the slice that starts at that mark, with so many more steps on each side. */
static struct interval slice_at(const struct bus_cursor *cursor, size_t mark, size_t margin)
{
    const int64_t *marks = cursor->marks.items;
    return (struct interval){marks[mark - MIN(mark, margin)],
                             marks[MIN(mark + STEPS_IN_SLICE + margin, cursor->marks.count - 1)]};
}

/* So that every slice trusts the clocks as far as the whole window shows that it may. */
static bool survey_clocks(struct bus_cursor *cursor)
{
    cursor->clocks = calloc(trace_run(cursor->trace)->buses.count, sizeof *cursor->clocks);
    bool ok = cursor->clocks;
    for (size_t mark = 0; ok && mark + 1 < cursor->marks.count; mark += STEPS_IN_SLICE) {
        const struct interval window = slice_at(cursor, mark, 1);
        struct lanes lanes;
        ok = lanes_read(&lanes, cursor->trace, window.start, window.end) &&
             bus_match_survey(cursor->clocks, &lanes, slice_at(cursor, mark, 0));
        lanes_free(&lanes);
    }
    return ok;
}

void bus_cursor_open(struct bus_cursor *cursor, const struct trace *trace, int64_t from, int64_t to)
{
    *cursor = (struct bus_cursor){.trace = trace};
    if (trace_run(trace)->buses.count > 0)
        cursor->failed = !array_push(&cursor->marks, from) || !add_inner_marks(cursor, from, to) ||
                         !array_push(&cursor->marks, to) ||
                         (cursor->marks.count > STEPS_IN_SLICE + 1 && !survey_clocks(cursor));
}

/* Whether a transfer of the slice is cut by the margin's edge, or so near it that it may be
 * misjudged. */
static bool is_too_narrow(const struct bus_cursor *cursor, struct interval slice,
                          struct interval window)
{
    const bool is_cut_before = window.start > cursor->marks.items[0];
    const bool is_cut_after = window.end < cursor->marks.items[cursor->marks.count - 1];
    for (size_t i = 0; i < cursor->found.count; i++) {
        const struct bus_transfer *transfer = &cursor->found.items[i];
        const int64_t length = transfer->end - transfer->start;
        if (transfer->end >= slice.start && transfer->start <= slice.end &&
            ((is_cut_before && transfer->start - window.start <= length) ||
             (is_cut_after && window.end - transfer->end <= length)))
            return true;
    }
    return false;
}

/* A wait for the line may reach back beyond any margin. */
static void extend_wait(const struct bus_cursor *cursor, struct bus_transfer *transfer)
{
    const struct run *run = trace_run(cursor->trace);
    const uint32_t link = run_link_to_bus(run, transfer->sender, &run->buses.items[transfer->bus]);
    const int64_t from = cursor->marks.items[0];
    while (link != NET_NONE && transfer->ready > from) {
        struct span_cursor spans =
            trace_seek(cursor->trace, transfer->sender, bus_track(link), transfer->ready - 1);
        struct span span;
        if (!trace_next_span(&spans, &span) || span.value >= SPAN_OVERVIEW ||
            !lane_is_on(LANE_AWAITS_LINE(link), span.value))
            return;
        transfer->ready = MAX(span.start, from);
    }
}

static int by_middle(const void *first, const void *second)
{
    const struct bus_transfer *a = first, *b = second;
    if (bus_transfer_middle(a) != bus_transfer_middle(b))
        return ORDER(bus_transfer_middle(a), bus_transfer_middle(b));
    if (a->sender != b->sender)
        return ORDER(a->sender, b->sender);
    return a->bus != b->bus ? ORDER(a->bus, b->bus) : ORDER(a->end, b->end);
}

static void read_slice(struct bus_cursor *cursor)
{
    const struct interval slice = slice_at(cursor, cursor->next_mark, 0);
    struct interval window;
    size_t margin = 1;
    do {
        window = slice_at(cursor, cursor->next_mark, margin);
        margin *= 2;
        cursor->found.count = 0;
        struct lanes lanes;
        cursor->failed = !lanes_read(&lanes, cursor->trace, window.start, window.end) ||
                         !bus_match(&cursor->found, &lanes, cursor->clocks);
        lanes_free(&lanes);
    } while (!cursor->failed && is_too_narrow(cursor, slice, window));
    size_t kept = 0;
    for (size_t i = 0; i < cursor->found.count; i++) {
        struct bus_transfer transfer = cursor->found.items[i];
        const int64_t middle = bus_transfer_middle(&transfer);
        if (middle < slice.start || middle >= slice.end)
            continue;
        if (transfer.ready == window.start)
            extend_wait(cursor, &transfer);
        cursor->found.items[kept++] = transfer;
    }
    cursor->found.count = kept;
    array_sort(&cursor->found, by_middle);
    cursor->next = 0;
    cursor->next_mark += STEPS_IN_SLICE;
}

bool bus_cursor_next(struct bus_cursor *cursor, struct bus_transfer *transfer)
{
    while (!cursor->failed && cursor->next == cursor->found.count &&
           cursor->next_mark + 1 < cursor->marks.count)
        read_slice(cursor);
    if (cursor->failed || cursor->next == cursor->found.count)
        return false;
    *transfer = cursor->found.items[cursor->next++];
    return true;
}

void bus_cursor_close(struct bus_cursor *cursor)
{
    free(cursor->marks.items);
    free(cursor->clocks);
    free(cursor->found.items);
    *cursor = (struct bus_cursor){0};
}
