/* Questions to an open trace. Indexes, spans and events are checked here, as they are read. */
#include "host/trace/decode.h"

/* Inlined, so that each track gets a loop of its own. */
HOT_INLINE struct totals totals_until(const struct trace *trace, uint32_t node, enum track track,
                                      int64_t time)
{
    const struct run *run = &trace->records.run;
    const struct series series = track_series(trace, node, track);
    const size_t found = find_piece(trace, series, time);
    struct totals totals = {0};
    if (found > series.first)
        totals = trace->pieces.items[found - 1].at_end;
    if (found == series.end || time <= trace->pieces.items[found].start)
        return totals;

    const struct piece *piece = &trace->pieces.items[found];
    const struct block block = find_block(piece, time, &totals);
    struct span span = {.end = block.start, .value = SPAN_UNKNOWN};
    struct input spans = block.spans;
    while (span.end < time) {
        const int64_t from = span.end;
        if (track == TRACK_PROCESSOR)
            pass_plain_spans(piece->code_bits, time, &spans, &span,
                             &totals.columns[COLUMN_FIRST_LANE]);
        totals.columns[COLUMN_KNOWN] += (uint64_t)(span.end - from);
        get_span(run, track, piece->code_bits, piece->end, &spans, &span);
        totals_add(&totals, run, track, &span, (uint64_t)(MIN(span.end, time) - span.start));
    }
    return totals;
}

HOT_INLINE struct link_usage usage_of(const struct trace *trace, uint32_t node, enum track track,
                                      int64_t from, int64_t to)
{
    const int64_t duration = trace->records.run.duration;
    from = CLAMP(from, 0, duration);
    to = CLAMP(to, from, duration);
    const struct totals before = totals_until(trace, node, track, from);
    const struct totals after = totals_until(trace, node, track, to);
    struct link_usage usage = {.known = difference_within(after.columns[COLUMN_KNOWN],
                                                          before.columns[COLUMN_KNOWN], to - from)};
    for (unsigned lane = 0; lane < track_lane_count(track); lane++)
        usage.busy[lane] = difference_within(after.columns[COLUMN_FIRST_LANE + lane],
                                             before.columns[COLUMN_FIRST_LANE + lane], usage.known);
    return usage;
}

struct usage trace_usage(const struct trace *trace, uint32_t node, int64_t from, int64_t to)
{
    const struct link_usage usage = usage_of(trace, node, TRACK_PROCESSOR, from, to);
    return (struct usage){usage.busy[0], usage.known};
}

struct link_usage trace_link_usage(const struct trace *trace, uint32_t node, enum track track,
                                   int64_t from, int64_t to)
{
    if (track == TRACK_PROCESSOR) /* this leaves the compiler one kind of span to read */
        return (struct link_usage){0};
    return usage_of(trace, node, track, from, to);
}

struct usage trace_lane_usage(const struct trace *trace, uint32_t node, enum track first,
                              uint32_t lane, int64_t from, int64_t to)
{
    const struct link_usage usage =
        trace_link_usage(trace, node, first + lane / TRACK_LANES, from, to);
    return (struct usage){usage.busy[lane % TRACK_LANES], usage.known};
}

uint32_t trace_tracks(const struct trace *trace, uint32_t node)
{
    const size_t *slots = &trace->first_pieces[slot_of(node, CHUNK_PROCESSOR)];
    uint32_t tracks = 0;
    for (enum track track = 0; track < FIRST_RARE_TRACK; track++)
        tracks |= (uint32_t)(slots[track] < slots[track + 1]) << track;
    for (size_t i = slots[SHARED_SLOT]; i < slots[SLOT_COUNT]; i++)
        tracks |= 1U << track_in_chunk(trace->pieces.items[i].kind);
    return tracks & ~(1U << TRACK_COUNT);
}

uint32_t trace_link_tracks(const struct trace *trace, uint32_t node)
{
    uint32_t tracks = trace_tracks(trace, node) & LINK_TRACKS;
    const uint32_t links = run_links_in_use(&trace->records.run, node);
    for (uint32_t rest = links, track = TRACK_LINKS; rest; rest >>= NET_BANK_LINKS, track++)
        tracks |= (uint32_t)(rest % (1U << NET_BANK_LINKS) != 0) << track;
    return tracks ? tracks : 1U << TRACK_LINKS;
}

bool trace_is_running(const struct trace *trace, uint32_t value)
{
    const struct run *run = &trace->records.run;
    return value < track_value_limit(run, TRACK_PROCESSOR) &&
           track_lanes_on(run, TRACK_PROCESSOR, value);
}

/* The cursor's `chunk` is the piece that holds its time or, if `next` is NULL, the one to come. */
struct span_cursor trace_seek(const struct trace *trace, uint32_t node, enum track track,
                              int64_t time)
{
    const struct run *run = &trace->records.run;
    const struct series series = track_series(trace, node, track);
    time = MAX(time, 0);
    struct span_cursor cursor = {.trace = trace, .node = node, .track = track};
    cursor.chunk = find_piece(trace, series, time);
    if (cursor.chunk == series.end || time < trace->pieces.items[cursor.chunk].start) {
        if (time >= run->duration)
            cursor.time = run->duration;
        else if (cursor.chunk > series.first)
            cursor.time = trace->pieces.items[cursor.chunk - 1].end;
        return cursor;
    }
    const struct piece *piece = &trace->pieces.items[cursor.chunk];
    const struct block block = find_block(piece, time, &(struct totals){0});
    struct span span = {.end = block.start, .value = SPAN_UNKNOWN};
    struct input spans = block.spans;
    cursor.end = spans.end;
    do {
        if (track == TRACK_PROCESSOR)
            pass_plain_spans(piece->code_bits, time, &spans, &span, &(uint64_t){0});
        cursor.next = spans.next;
        cursor.time = span.end;
        cursor.value = span.value;
        get_span(run, track, piece->code_bits, piece->end, &spans, &span);
    } while (span.end <= time);
    return cursor;
}

struct stored_peak {
    int64_t start;
    double load;
};

/* The first whose span starts at `time` or later, in the chunk that holds that time or else in the
 * next. Failing that, one with no load at that chunk's end, or at the end of time. */
static struct stored_peak find_peak(const struct trace *trace, uint32_t node, int64_t time)
{
    const struct series series = series_of(trace, node, CHUNK_PEAKS);
    const size_t found = find_piece(trace, series, time);
    if (found == series.end)
        return (struct stored_peak){INT64_MAX, 0};
    const struct piece *piece = &trace->pieces.items[found];
    size_t i;
    array_bisect(i, 0, piece->size / PEAK_SIZE,
                 load_fixed(piece->data + i * PEAK_SIZE, PEAK_TIME_SIZE) < (uint64_t)time);
    if (i == piece->size / PEAK_SIZE)
        return (struct stored_peak){piece->end, 0};
    const uint8_t *entry = piece->data + i * PEAK_SIZE;
    const double load = (double)load_fixed(entry + PEAK_TIME_SIZE, PEAK_LOAD_SIZE) / PEAK_FULL_LOAD;
    return (struct stored_peak){(int64_t)MIN(load_fixed(entry, PEAK_TIME_SIZE), INT64_MAX),
                                fmin(load, 1)};
}

static double peak_of(const struct span_cursor *cursor, const struct span *span)
{
    if (cursor->track != TRACK_PROCESSOR)
        return 0;
    const struct stored_peak peak = find_peak(cursor->trace, cursor->node, span->start);
    return peak.start == span->start ? peak.load : 0;
}

static __attribute__((noinline)) bool next_span_of_any_kind(struct span_cursor *cursor,
                                                            struct span *span)
{
    const struct trace *trace = cursor->trace;
    const struct run *run = &trace->records.run;
    if (cursor->time >= run->duration)
        return false;
    if (!cursor->next) {
        const bool has_more = cursor->chunk < track_series(trace, cursor->node, cursor->track).end;
        const int64_t resumes = has_more ? trace->pieces.items[cursor->chunk].start : run->duration;
        if (cursor->time < resumes) {
            *span = (struct span){cursor->time, resumes, .value = SPAN_UNKNOWN};
            cursor->time = resumes;
            return true;
        }
        cursor->next = trace->pieces.items[cursor->chunk].data;
        cursor->end = cursor->next + trace->pieces.items[cursor->chunk].size;
        cursor->value = SPAN_UNKNOWN;
    }
    const struct piece *piece = &trace->pieces.items[cursor->chunk];
    struct input spans = {cursor->next, cursor->end, false};
    span->end = cursor->time;
    span->value = cursor->value;
    get_span(run, cursor->track, piece->code_bits, piece->end, &spans, span);
    if (span->value == SPAN_OVERVIEW)
        span->peak = peak_of(cursor, span);
    cursor->time = span->end;
    cursor->value = span->value;
    cursor->next = span->end < piece->end ? spans.next : NULL;
    cursor->chunk += !cursor->next;
    return true;
}

/* Nearly all flip one lane, or are in a state of the processor, and are not their piece's last. */
bool trace_next_span(struct span_cursor *cursor, struct span *span)
{
    if (!cursor->next)
        return next_span_of_any_kind(cursor, span);
    const struct piece *piece = &cursor->trace->pieces.items[cursor->chunk];
    struct input spans = {cursor->next, cursor->end, false};
    const uint64_t head = get_varint(&spans), length = head >> piece->code_bits;
    const uint64_t code = head ^ length << piece->code_bits;
    uint64_t value = code - CODE_STATE;
    bool is_plain = value < track_value_limit(&cursor->trace->records.run, TRACK_PROCESSOR);
    if (cursor->track != TRACK_PROCESSOR) {
        is_plain = code >= CODE_TOGGLE && code <= CODE_LANES && cursor->value < SPAN_OVERVIEW;
        value = is_plain ? get_link_value(&spans, code, cursor->value) : 0;
    }
    if (!is_plain || spans.failed || length == 0 || length >= (uint64_t)(piece->end - cursor->time))
        return next_span_of_any_kind(cursor, span);
    cursor->next = spans.next;
    span->start = cursor->time;
    span->end = cursor->time += (int64_t)length;
    span->value = cursor->value = (uint32_t)value;
    return true;
}

bool trace_next_peak(const struct trace *trace, uint32_t node, int64_t time, struct span *span)
{
    const struct series series = series_of(trace, node, CHUNK_PEAKS);
    while (find_piece(trace, series, time) < series.end) {
        struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, time);
        if (!trace_next_span(&cursor, span))
            return false;
        if (span->value == SPAN_OVERVIEW && span->peak > 0)
            return true;
        time = MAX(span->end, find_peak(trace, node, span->end).start);
    }
    return false;
}

static uint32_t text_in_run(const struct text_numbers *texts, uint32_t number)
{
    return number > 0 && number <= texts->in_run.count ? texts->in_run.items[number - 1] : 0;
}

/* False if the event's times are impossible. */
static bool resolve_event(const struct records *records, const struct piece *piece,
                          struct event *event)
{
    event->name = text_in_run(&records->texts, event->name);
    event->source = text_in_run(&records->texts, event->source);
    if (event->peer >= records->run.nodes.count && event->peer != NET_HOST)
        event->peer = NET_NONE;
    return piece->start <= event->start && event->start <= event->end && event->end <= piece->end;
}

bool piece_next_event(const struct trace *trace, struct event_reader *reader, int64_t from,
                      int64_t to, struct event *event)
{
    while (input_left(&reader->events) > 0)
        if (get_event(&reader->events, &reader->history, event) && event->end >= from &&
            event->start <= to && resolve_event(&trace->records, reader->piece, event))
            return true;
    return false;
}

bool trace_visit_events(const struct trace *trace, uint32_t node, int64_t from, int64_t to,
                        bool (*visit)(void *context, const struct event *event), void *context)
{
    const struct series series = series_of(trace, node, CHUNK_EVENTS);
    for (size_t i = series.first; i < series.end; i++) {
        const struct piece *piece = &trace->pieces.items[i];
        if (piece->end < from || piece->start > to)
            continue;
        struct event_reader reader = piece_read_events(piece);
        for (struct event event; piece_next_event(trace, &reader, from, to, &event);)
            if (!visit(context, &event))
                return false;
    }
    return true;
}
