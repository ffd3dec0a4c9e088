#include "host/collect/output/tracks.h"

#include "host/collect/output/calls.h"

#include <math.h>
#include <stdlib.h>

struct track_output {
    struct trace_writer *writer;
    uint32_t node;
    enum track track;
    const struct decoded_node *decoded;
    struct boot boots[VPMT_RESETS + 1]; /* the decoded's, cut to the part that is being written */
    uint32_t boot_count;
    struct span span;
    const struct call_reader *calls; /* that name the idle spans, or NULL */
    struct call_cursor next_call;
    struct call_steps steps; /* of a link track */
};

static void write_span(struct track_output *out, int64_t start, int64_t end, uint32_t value)
{
    out->span.start = start;
    out->span.end = end;
    out->span.value = value;
    trace_write_span(out->writer, out->node, out->track, &out->span);
}

static uint64_t overlap(const struct boot *boot, uint64_t from, uint64_t to)
{
    return MIN(to, boot->to) - MIN(MAX(from, boot->from), MIN(to, boot->to));
}

/* Moves `from` past any pause, and gives the end of the stretch before the next. */
static uint64_t skip_pause(const struct decoded_node *decoded, uint64_t *from, uint64_t to)
{
    const struct pause *pause = decoded_next_pause(decoded, *from);
    for (; pause && pause->from <= *from; pause = decoded_next_pause(decoded, *from))
        *from = pause->to;
    return pause ? MIN(pause->from, to) : to;
}

/* Time between two boots gets no span, so it is unknown. */
static void write_stretch(struct track_output *out, uint64_t from, uint64_t to, uint32_t value)
{
    for (uint32_t i = 0; i < out->boot_count; i++) {
        const struct boot *boot = &out->boots[i];
        if (overlap(boot, from, to) > 0)
            write_span(out, boot_time(boot, MAX(from, boot->from)),
                       boot_time(boot, MIN(to, boot->to)), value);
    }
}

/* Nor does a pause. */
static void write_ticks(struct track_output *out, uint64_t from, uint64_t to, uint32_t value)
{
    for (uint64_t end; end = skip_pause(out->decoded, &from, to), from < to; from = end)
        write_stretch(out, from, end, value);
}

/* The part from `first` to `last` of a stretch between checkpoints, of which `length` is known. */
static void write_share(struct track_output *out, const struct checkpoint *from,
                        const struct checkpoint *to, uint64_t first, uint64_t last, uint64_t length)
{
    for (const struct boot *boot = out->boots; boot < out->boots + out->boot_count; boot++) {
        if (overlap(boot, first, last) == 0)
            continue;
        const int64_t start = boot_time(boot, MAX(first, boot->from));
        const int64_t end = boot_time(boot, MIN(last, boot->to));
        for (uint32_t lane = 0; lane < VPMT_BANK_LANES; lane++) {
            const double share = (double)(to->totals[lane] - from->totals[lane]) / (double)length;
            out->span.totals[lane] = llround(fmin(share, 1) * (double)(end - start));
        }
        /* Periods do not end just where the stretch does. */
        const double mean = (double)out->span.totals[0] / (double)MAX(end - start, 1);
        out->span.peak = to->peak > 0 && out->track == TRACK_PROCESSOR ? fmax(to->peak, mean) : 0;
        write_span(out, start, end, SPAN_OVERVIEW);
    }
}

/* Boots, and the stretches between pauses, share the totals by their length. */
static void write_overview(struct track_output *out, const struct checkpoint *from,
                           const struct checkpoint *to)
{
    const struct decoded_node *decoded = out->decoded;
    if (from->time < out->boots->from || to->time > out->boots[out->boot_count - 1].to)
        return; /* some of the totals belong to a gap, or to boots that were forgotten */
    if (from->time < decoded->maybe_paused.to && to->time > decoded->maybe_paused.from)
        return; /* or to time that is left unknown */
    if (!checkpoint_follows(from, to))
        return; /* the tick stopped for so long that the totals lost a wrap */
    uint64_t length = 0;
    for (uint64_t at = from->time, end; end = skip_pause(decoded, &at, to->time), at < to->time;
         at = end)
        for (uint32_t i = 0; i < out->boot_count; i++)
            length += overlap(&out->boots[i], at, end);
    for (uint64_t at = from->time, end; end = skip_pause(decoded, &at, to->time), at < to->time;
         at = end)
        write_share(out, from, to, at, end, length);
}

/* Between the changes that the reader has left. Gives the time of the last. */
static inline __attribute__((always_inline)) uint64_t
write_changes(struct track_output *out, struct log_reader *shared, bool is_link)
{
    const struct boot boot = out->boots[0];
    const bool is_unbroken = out->boot_count == 1 && out->decoded->pauses.count == 0;
    struct log_reader reader = *shared; /* a copy stays in registers */
    reader.is_link = is_link;
    uint64_t time = reader.time;
    struct steps steps = {.writer = out->writer, .node = out->node, .track = out->track};
    steps.times[0] = boot_time(&boot, CLAMP(time, boot.from, boot.to));
    for (uint32_t state = reader.state; log_next(&reader); state = reader.state) {
        const uint32_t value =
            state || !out->calls
                ? state
                : out->calls->idle_state(out->calls, out->node, &out->next_call, time, reader.time);
        if (is_unbroken)
            steps_add(&steps, boot_time(&boot, CLAMP(reader.time, boot.from, boot.to)), value);
        else
            write_ticks(out, time, reader.time, value);
        time = reader.time;
    }
    steps_write(&steps);
    *shared = reader;
    return time;
}

/* A link log, up to `end`. Gives its last state. */
static uint32_t write_calls(struct track_output *out, struct log_reader reader, bool is_full,
                            uint64_t end)
{
    struct call_steps *steps = &out->steps;
    reader.is_link = true;
    const uint64_t first = reader.time;
    uint32_t state = reader.state;
    bool has_more = log_next(&reader);
    for (uint32_t i = 0; i < out->boot_count; i++) {
        const struct boot boot = out->boots[i];
        if (first > boot.to)
            continue;
        for (; has_more && (reader.time < boot.from || boot_time(&boot, reader.time) < 0);
             has_more = log_next(&reader))
            state = reader.state;
        call_steps_begin(steps, boot_time(&boot, MAX(first, boot.from)), state);
        for (; has_more && reader.time <= boot.to; has_more = log_next(&reader)) {
            const int64_t time = boot_time(&boot, reader.time);
            state = reader.state;
            if (time <= steps->duration)
                call_steps_add(steps, time, state, reader.left / 4);
        }
        const uint64_t last = has_more || is_full ? reader.time : end;
        call_steps_end(steps, boot_time(&boot, CLAMP(last, boot.from, boot.to)));
    }
    while (log_next(&reader))
        continue;
    return reader.state;
}

/* Keeps the output to from..to on the node's clock, where the log's own times are `shift` less. */
static bool choose_part(struct track_output *out, uint64_t from, uint64_t to, int64_t shift)
{
    from = MAX(from, (uint64_t)MAX(shift, 0));
    out->boot_count = 0;
    for (uint32_t i = 0; i < out->decoded->boot_count; i++) {
        const struct boot *whole = &out->decoded->boots[i];
        struct boot part = *whole;
        part.from = MAX(from, whole->from);
        part.to = MIN(to, whole->to);
        if (part.from > part.to)
            continue;
        part.origin += (double)(part.from - whole->from) * whole->rate;
        part.from -= (uint64_t)shift;
        part.to -= (uint64_t)shift;
        out->boots[out->boot_count++] = part;
    }
    return out->boot_count > 0;
}

/* Gives the last state. */
static uint32_t write_part(struct track_output *out, const struct region_log *log,
                           const overview *checkpoints, uint64_t end)
{
    const struct region *region = out->decoded->region;
    if (checkpoints->count > 0)
        write_ticks(out, 0, checkpoints->items[0].time, 0);
    for (size_t i = 1; i < checkpoints->count; i++)
        write_overview(out, &checkpoints->items[i - 1], &checkpoints->items[i]);

    struct log_reader reader;
    log_open(&reader, region, log);
    if (out->track != TRACK_PROCESSOR)
        return write_calls(out, reader, log->is_full, end);
    const uint64_t time =
        reader.is_link ? write_changes(out, &reader, true) : write_changes(out, &reader, false);
    const uint32_t state = reader.state || reader.is_link ? reader.state : out->decoded->idle_state;
    write_ticks(out, time, log->is_full ? reader.time : end, state);
    return state;
}

static bool write_log(struct track_output *out, const struct summary_log *summary, int64_t duration,
                      int64_t slack, struct error *error)
{
    const struct decoded_node *decoded = out->decoded;
    const bool has_stopped = decoded_has_stopped(decoded);
    const uint64_t last = has_stopped ? decoded->since : decoded->summary.end;
    const uint64_t end = MIN(last, decoded->busy_from);
    overview checkpoints = {0};
    const struct region_log *log = &summary->log;
    if (!log->lanes)
        return true;
    const bool ok = log_read_overview(decoded->region, log, decoded->summary.start, &checkpoints,
                                      &(uint32_t){0}, error);
    out->steps = (struct call_steps){out->writer, out->node, out->track, .duration = duration};
    struct known_part part;
    uint32_t state = SPAN_UNKNOWN;
    for (size_t i = 0;
         tick_gaps_known_part(&decoded->summary.gaps, log->lanes > 1, summary->shift, i, &part);
         i++) {
        const bool has_length = part.from < MIN(part.to, end) || part.from == 0;
        state = has_length && choose_part(out, part.from, part.to, part.shift)
                    ? write_part(out, log, &checkpoints, end - (uint64_t)part.shift)
                    : SPAN_UNKNOWN;
    }
    free(checkpoints.items);

    const int64_t end_time = decoded_time(decoded, last);
    if (end < last && !log->is_full) {
        const uint32_t links =
            region_is_of_rank(decoded->region) ? 0 : SPAN_UNKNOWN; /* it has none */
        state = out->track == TRACK_PROCESSOR ? SPAN_RUNNING : links;
        write_span(out, decoded_time(decoded, end), end_time, state);
    }
    /* A node that stopped while it held a bus may have gone on holding it. */
    const bool holds_line = out->track >= TRACK_BUSES && log->lanes_on >> LANE_HOLDS_LINE(0);
    if (has_stopped && !holds_line)
        write_span(out, end_time, duration, 0);
    else if (!has_stopped && !log->is_full && !decoded_next_pause(decoded, last) &&
             duration - end_time <= slack)
        write_span(out, end_time, duration, state);
    const bool had_memory = call_steps_free(&out->steps);
    return ok && (had_memory || fail_memory(error));
}

bool tracks_write(struct trace_writer *writer, const struct node_table *table, uint32_t node,
                  int64_t duration, int64_t slack, struct error *error)
{
    const struct decoded_node *decoded = &table->nodes.items[node];
    struct track_output processor = {writer, node, TRACK_PROCESSOR, decoded, .calls = table->calls};
    bool ok = write_log(&processor, &decoded->summary.processor, duration, slack, error);
    for (uint32_t bank = 0; ok && bank < decoded->summary.bank_count; bank++) {
        struct track_output links = {writer, node, TRACK_LINKS + bank, decoded, .calls = NULL};
        struct track_output buses = {writer, node, TRACK_BUSES + bank, decoded, .calls = NULL};
        ok = write_log(&links, &decoded->summary.banks[bank].links, duration, slack, error) &&
             write_log(&buses, &decoded->summary.banks[bank].buses, duration, slack, error);
    }
    return ok;
}
