#include "host/view/timeline/band.h"

#include <string.h>

#include "host/trace/tally.h"
#include "host/view/moment.h"

/* With more spans than this in a column, the trace's sums are quicker than reading them. */
enum { MOST_SPANS_IN_COLUMN = 12 };

static uint32_t lane_value(struct lane lane, uint32_t value)
{
    return lane.track != TRACK_PROCESSOR && value < SPAN_OVERVIEW ? value >> lane.number & 1
                                                                  : value;
}

struct usage lane_usage(const struct trace *trace, struct lane lane, struct range range)
{
    if (lane.track == TRACK_PROCESSOR)
        return trace_usage(trace, lane.node, range.from, range.to);
    const struct link_usage usage =
        trace_link_usage(trace, lane.node, lane.track, range.from, range.to);
    return (struct usage){usage.busy[lane.number], usage.known};
}

static struct span span_at(const struct trace *trace, struct lane lane, int64_t time)
{
    struct span span = moment_span(trace, lane.node, lane.track, time);
    span.value = lane_value(lane, span.value);
    return span;
}

/* How far a link's lane keeps the span's value, going from `known` towards `limit`. The other lanes
 * may change millions of times meanwhile, so this is a binary search. */
static int64_t extend(const struct trace *trace, struct lane lane, uint32_t value, int64_t known,
                      int64_t limit)
{
    const bool is_forward = limit > known;
    while (known != limit) {
        const int64_t middle = limit - (limit - known) / 2;
        const struct range range = {MIN(known, middle), MAX(known, middle)};
        const struct usage usage = lane_usage(trace, lane, range);
        if (usage.known == range.to - range.from && usage.busy == (value ? usage.known : 0) &&
            span_at(trace, lane, is_forward ? middle - 1 : middle).value == value)
            known = middle;
        else
            limit = is_forward ? middle - 1 : middle + 1;
    }
    return known;
}

struct span lane_span(const struct trace *trace, struct lane lane, int64_t time)
{
    const int64_t end = trace_run(trace)->duration;
    struct span span = span_at(trace, lane, MAX(time, 0));
    if (span.value == SPAN_OVERVIEW)
        return span;
    if (lane.track != TRACK_PROCESSOR && span.value != SPAN_UNKNOWN) {
        span.start = extend(trace, lane, span.value, span.start, 0);
        span.end = extend(trace, lane, span.value, span.end, end);
        return span;
    }
    while (span.start > 0 && span_at(trace, lane, span.start - 1).value == span.value)
        span.start = span_at(trace, lane, span.start - 1).start;
    while (span.end < end && span_at(trace, lane, span.end).value == span.value)
        span.end = span_at(trace, lane, span.end).end;
    return span;
}

uint32_t band_category_colour(const struct theme *theme, size_t number)
{
    /* Colours that resemble a link, a halt or running time come last. */
    static const size_t order[THEME_SERIES] = {3, 5, 1, 0, 4, 2};
    return theme->series[order[number % THEME_SERIES]];
}

uint32_t band_state_colour(const struct theme *theme, const struct run *run, size_t state)
{
    const uint32_t own = run->states.items[state].colour;
    return own == NET_NONE ? band_category_colour(theme, state) : own & 0xFFFFFF;
}

uint32_t band_lane_colour(const struct theme *theme, struct lane lane)
{
    if (lane.track < TRACK_BUSES)
        return lane_is_input(lane.number) ? theme->receiving : theme->sending;
    return lane_is_input(lane.number) ? theme->transferring : theme->awaiting_bus;
}

static uint32_t shade(const struct band_source *source, double part)
{
    const struct theme *theme = source->theme;
    if (source->lane.track == TRACK_PROCESSOR)
        return theme_running(theme, part);
    /* A link that is used at all must not look like one that never is. */
    return colour_mix(theme->border, band_lane_colour(theme, source->lane),
                      part > 0 ? 0.15 + 0.85 * part : 0);
}

/* What the spans in one column add up to. Named states are mixed in by their share of the time. */
struct mixture {
    double plain, busy, named;
    uint32_t named_colour, commonest;
    int64_t commonest_length;
};

static void mix_in(struct mixture *mixture, const struct band_source *source,
                   const struct span *span, struct range column)
{
    const int64_t length = MIN(span->end, column.to) - MAX(span->start, column.from);
    const uint32_t value = lane_value(source->lane, span->value);
    if (length > mixture->commonest_length) {
        mixture->commonest = value;
        mixture->commonest_length = length;
    }
    if (value == SPAN_OVERVIEW) {
        mixture->plain += (double)length;
        mixture->busy += (double)length * (double)span->totals[source->lane.number] /
                         (double)(span->end - span->start);
    } else if (value < SPAN_FIRST_STATE) {
        mixture->plain += (double)length;
        mixture->busy += (double)length * value;
    } else if (value != SPAN_UNKNOWN) {
        mixture->named += (double)length;
        mixture->named_colour = colour_mix(
            mixture->named_colour,
            band_state_colour(source->theme, trace_run(source->trace), value - SPAN_FIRST_STATE),
            (double)length / mixture->named);
    }
}

static struct column column_of(const struct band_source *source, struct mixture mixture,
                               struct range column)
{
    const double known = mixture.plain + mixture.named;
    if (2 * known < (double)(column.to - column.from))
        return (struct column){source->theme->unknown, SPAN_UNKNOWN};
    const uint32_t colour = shade(source, mixture.busy / MAX(mixture.plain, 1));
    const bool has_one_value = mixture.commonest >= SPAN_FIRST_STATE &&
                               2 * mixture.commonest_length > column.to - column.from;
    return (struct column){colour_mix(colour, mixture.named_colour, mixture.named / known),
                           has_one_value ? mixture.commonest : SPAN_IDLE};
}

static struct mixture mixture_of(struct usage usage)
{
    return (struct mixture){.plain = (double)usage.known, .busy = (double)usage.busy};
}

/* Goes through a lane column by column. */
struct reader {
    const struct band_source *source;
    struct span_cursor cursor;
    struct span span; /* the cursor's last; empty if it must seek again */
    struct tally tally;
};

/* False if the column has too many spans. */
static bool mix_spans(struct reader *reader, struct range column, struct mixture *mixture)
{
    const struct band_source *source = reader->source;
    struct span *span = &reader->span;
    if (span->end == 0)
        reader->cursor =
            trace_seek(source->trace, source->lane.node, source->lane.track, column.from);
    for (int count = 0; count < MOST_SPANS_IN_COLUMN; count++) {
        if (span->end > column.from)
            mix_in(mixture, source, span, column);
        if (span->end >= column.to || !trace_next_span(&reader->cursor, span))
            return true;
    }
    span->end = 0;
    return false;
}

static struct mixture read_link_column(struct reader *reader, struct range column)
{
    struct mixture mixture = {0};
    return mix_spans(reader, column, &mixture)
               ? mixture
               : mixture_of(lane_usage(reader->source->trace, reader->source->lane, column));
}

/* Uses the totals if the column has only idle and running time, or too many spans to read. */
static struct mixture read_processor_column(struct reader *reader, struct range column)
{
    const struct band_source *source = reader->source;
    struct tally *tally = &reader->tally;
    tally_move(tally, source->trace, source->lane.node, column.from);
    const struct usage before = tally_until(tally, column.from);
    const bool starts_plain = tally->value < SPAN_FIRST_STATE;
    const struct tally_step step = tally_move(tally, source->trace, source->lane.node, column.to);
    struct mixture mixture = {0};
    if ((starts_plain && step.is_plain) || step.is_far || step.spans > MOST_SPANS_IN_COLUMN + 1)
        reader->span.end = 0;
    else if (mix_spans(reader, column, &mixture))
        return mixture;
    return mixture_of(
        tally_between(before, tally_until(tally, column.to), column.to - column.from));
}

bool band_has_source(const struct band *band, const struct band_source *source)
{
    const struct band_source *a = &band->source, *b = source;
    return a->trace == b->trace && memcmp(&band->theme, b->theme, sizeof band->theme) == 0 &&
           a->lane.node == b->lane.node && a->lane.track == b->lane.track &&
           a->lane.number == b->lane.number && range_equals(a->range, b->range) &&
           a->width == b->width;
}

void band_update(struct band *band, struct band_source source)
{
    if (band_has_source(band, &source))
        return;
    band->source = source;
    band->theme = *source.theme;
    band->columns.count = array_reserve(&band->columns, source.width) ? source.width : 0;
    const struct box pixels = {.width = (double)source.width};
    struct reader reader = {.source = &source};
    int64_t edge = source.range.from;
    for (size_t x = 0; x < band->columns.count; x++) {
        struct range column = {.from = MIN(edge, source.range.to - 1)};
        edge = axis_time(source.range, pixels, (double)x + 1);
        column.to = MAX(edge, column.from + 1);
        const struct mixture mixture = source.lane.track == TRACK_PROCESSOR
                                           ? read_processor_column(&reader, column)
                                           : read_link_column(&reader, column);
        band->columns.items[x] = column_of(&source, mixture, column);
    }
}
