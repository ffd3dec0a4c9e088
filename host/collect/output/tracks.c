#include "host/collect/output/tracks.h"

#include "host/collect/decode/mpi/calls.h"
#include "host/trace/file/steps.h"

#include <math.h>
#include <stdlib.h>

struct pen {
    struct trace_writer *writer;
    uint32_t node;
    enum track track;
    const struct member *member;
    struct boot boots[VPMT_RESETS + 1]; /* the member's, cut to the part that is being drawn */
    uint32_t boot_count;
    struct span span;
    struct state_finder states;
};

static void draw(struct pen *pen, int64_t start, int64_t end, uint32_t value)
{
    pen->span.start = start;
    pen->span.end = end;
    pen->span.value = value;
    trace_write_span(pen->writer, pen->node, pen->track, &pen->span);
}

static uint64_t overlap(const struct boot *boot, uint64_t from, uint64_t to)
{
    return MIN(to, boot->to) - MIN(MAX(from, boot->from), MIN(to, boot->to));
}

/* Time between two boots gets no span, so it is unknown. */
static void draw_ticks(struct pen *pen, uint64_t from, uint64_t to, uint32_t value)
{
    for (uint32_t i = 0; i < pen->boot_count; i++) {
        const struct boot *boot = &pen->boots[i];
        if (overlap(boot, from, to) > 0)
            draw(pen, boot_time(boot, MAX(from, boot->from)), boot_time(boot, MIN(to, boot->to)),
                 value);
    }
}

/* Boots share the totals by their length. */
static void draw_overview(struct pen *pen, const struct checkpoint *from,
                          const struct checkpoint *to)
{
    if (from->time < pen->boots->from || to->time > pen->boots[pen->boot_count - 1].to)
        return; /* some of the totals belong to a gap, or to boots that were forgotten */
    uint64_t length = 0;
    for (uint32_t i = 0; i < pen->boot_count; i++)
        length += overlap(&pen->boots[i], from->time, to->time);
    for (const struct boot *boot = pen->boots; boot < pen->boots + pen->boot_count; boot++) {
        if (overlap(boot, from->time, to->time) == 0)
            continue;
        const int64_t start = boot_time(boot, MAX(from->time, boot->from));
        const int64_t end = boot_time(boot, MIN(to->time, boot->to));
        for (uint32_t lane = 0; lane < LOG_MOST_LANES; lane++) {
            const double share = (double)(to->totals[lane] - from->totals[lane]) / (double)length;
            pen->span.totals[lane] = llround(fmin(share, 1) * (double)(end - start));
        }
        draw(pen, start, end, SPAN_OVERVIEW);
    }
}

/* Between the changes that the reader has left. Gives the time of the last. */
static inline __attribute__((always_inline)) uint64_t
draw_changes(struct pen *pen, struct log_reader *shared, bool is_link)
{
    const struct boot boot = pen->boots[0];
    const bool has_one_boot = pen->boot_count == 1;
    struct log_reader reader = *shared; /* a copy stays in registers */
    reader.is_link = is_link;
    uint64_t time = reader.time;
    struct steps steps = {.writer = pen->writer, .node = pen->node, .track = pen->track};
    steps.times[0] = boot_time(&boot, CLAMP(time, boot.from, boot.to));
    for (uint32_t state = reader.state; log_next(&reader); state = reader.state) {
        const uint32_t value =
            state || !pen->states.rank ? state : calls_state_until(&pen->states, reader.time);
        if (has_one_boot)
            steps_add(&steps, boot_time(&boot, CLAMP(reader.time, boot.from, boot.to)), value);
        else
            draw_ticks(pen, time, reader.time, value);
        time = reader.time;
    }
    steps_write(&steps);
    *shared = reader;
    return time;
}

/* Keeps the pen to from..to on the node's clock, where the log's own times are `shift` less. */
static bool choose_part(struct pen *pen, uint64_t from, uint64_t to, int64_t shift)
{
    from = MAX(from, (uint64_t)MAX(shift, 0));
    pen->boot_count = 0;
    for (uint32_t i = 0; i < pen->member->boot_count; i++) {
        const struct boot *whole = &pen->member->boots[i];
        struct boot part = *whole;
        part.from = MAX(from, whole->from);
        part.to = MIN(to, whole->to);
        if (part.from > part.to)
            continue;
        part.origin += (double)(part.from - whole->from) * whole->rate;
        part.from -= (uint64_t)shift;
        part.to -= (uint64_t)shift;
        pen->boots[pen->boot_count++] = part;
    }
    return pen->boot_count > 0;
}

/* Gives the last state. */
static uint32_t draw_part(struct pen *pen, enum vpmt_log_index log, const overview *checkpoints,
                          uint64_t end)
{
    const struct region *region = pen->member->region;
    if (checkpoints->count > 0)
        draw_ticks(pen, 0, checkpoints->items[0].time, 0);
    for (size_t i = 1; i < checkpoints->count; i++)
        draw_overview(pen, &checkpoints->items[i - 1], &checkpoints->items[i]);

    struct log_reader reader;
    log_open(&reader, region, log);
    const uint64_t time =
        reader.is_link ? draw_changes(pen, &reader, true) : draw_changes(pen, &reader, false);
    const uint32_t state = reader.state ? reader.state : calls_last_state(&pen->states);
    draw_ticks(pen, time, region->header.logs[log].full ? reader.time : end, state);
    return state;
}

static bool draw_log(struct pen *pen, enum vpmt_log_index log, int64_t duration, int64_t slack,
                     struct error *error)
{
    const struct member *member = pen->member;
    const bool has_stopped = member_has_stopped(member);
    const uint64_t end = has_stopped ? member->summary.last_event : member->summary.end;
    overview checkpoints = {0};
    const bool ok = log_read_overview(member->region, log, &checkpoints, error);
    struct known_part part;
    uint32_t state = SPAN_UNKNOWN;
    for (size_t i = 0; tick_gaps_known_part(&member->summary.gaps, log, i, &part); i++) {
        const bool has_length = part.from < MIN(part.to, end) || part.from == 0;
        state = has_length && choose_part(pen, part.from, part.to, part.shift)
                    ? draw_part(pen, log, &checkpoints, end - (uint64_t)part.shift)
                    : SPAN_UNKNOWN;
    }
    free(checkpoints.items);

    const int64_t end_time = member_time(member, end);
    if (has_stopped)
        draw(pen, end_time, duration, 0);
    else if (!member->region->header.logs[log].full && duration - end_time <= slack)
        draw(pen, end_time, duration, state);
    return ok;
}

bool tracks_write(struct trace_writer *writer, uint32_t node, const struct member *member,
                  const struct rank *rank, int64_t duration, int64_t slack, struct error *error)
{
    struct pen processor = {writer, node, TRACK_PROCESSOR, member, .states = {rank, 0}};
    struct pen links = {writer, node, TRACK_LINKS, member, .states = {NULL, 0}};
    return draw_log(&processor, VPMT_PROCESSOR_LOG, duration, slack, error) &&
           draw_log(&links, VPMT_LINK_LOG, duration, slack, error);
}
