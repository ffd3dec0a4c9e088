#include "host/collect/decode/log.h"

#define WRAP (UINT64_C(1) << 32)

uint64_t region_start(const struct region *region, const struct region_log *processor)
{
    const struct region_header *header = &region->header;
    const uint64_t opened = header->opened;
    if (header->status == VPMT_BOOTING && header->reset_count == 0)
        return opened;
    /* It began when it first ran, so no word is earlier. The runtime's first word is that moment.
     */
    const uint64_t started = MAX(opened, header->started);
    struct log_reader reader;
    if (!log_open(&reader, region, processor))
        return started;
    if (reader.time != opened)
        return started <= reader.time ? started : opened;
    if (!log_next(&reader))
        return started;
    return region_is_of_runtime(header) ? reader.time : MIN(started, reader.time);
}

uint64_t region_now(const struct region *region, uint64_t link_time)
{
    const uint64_t now = region->header.now, slack = 1U << VPMT_LINK_CLOCK_BITS;
    const bool is_torn = !region->header.frozen && link_time + slack - (now + WRAP) < 2 * slack;
    return is_torn ? now + WRAP : now;
}

bool log_read_cursor(const struct region *region, const struct region_log *log,
                     struct checkpoint *cursor)
{
    if (!log->cursor) {
        *cursor = (struct checkpoint){.time = region->header.opened, .tail = log->start};
        return true;
    }
    return region->header.format->read_checkpoint(region, log, log->cursor, cursor) &&
           cursor->tail >= log->start && cursor->tail < log->end &&
           cursor->lanes_on >> log->lanes == 0;
}

bool log_cursor_is_lost(const struct region *region, const struct region_log *log)
{
    struct checkpoint cursor;
    return log->lanes == 1 && !region->header.format->has_checks &&
           region_can_miss_ticks(&region->header) && log_read_cursor(region, log, &cursor) &&
           cursor.time / WRAP > region_clock(&region->header) / WRAP + 1;
}

static int by_time(const void *first, const void *second)
{
    const struct checkpoint *a = first, *b = second;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->number, b->number);
}

bool checkpoint_follows(const struct checkpoint *before, const struct checkpoint *after)
{
    bool ok = after->time >= before->time && after->time <= LOG_LATEST_TIME;
    for (uint32_t lane = 0; lane < VPMT_BANK_LANES; lane++)
        ok &= after->totals[lane] - before->totals[lane] <= after->time - before->time;
    return ok;
}

/* Adds those of the overview that come before the cursor. False if one is damaged. */
static bool add_kept(const struct region *region, const struct region_log *log,
                     const struct checkpoint *cursor, overview *checkpoints)
{
    const struct region_header *header = &region->header;
    const bool has_checks = header->format->has_checks;
    const bool may_be_torn = !region_is_stamped(header) || header->reset_count > 0;
    bool is_whole = true;
    for (uint32_t at = 0; at < log->overview.size; at += log->checkpoint_bytes) {
        const uint32_t offset = log->overview.offset + at;
        struct checkpoint *next = &checkpoints->items[checkpoints->count];
        if (header->format->read_checkpoint(region, log, offset, next))
            checkpoints->count += !has_checks || by_time(next, cursor) < 0;
        else if (has_checks && !(may_be_torn && offset == log->next_slot && next->tail == 0))
            is_whole = false;
    }
    return is_whole;
}

bool log_read_overview(const struct region *region, const struct region_log *log, uint64_t start,
                       overview *checkpoints, uint32_t *damage, struct error *error)
{
    const struct region_header *header = &region->header;
    struct checkpoint cursor;
    log_read_cursor(region, log, &cursor);
    checkpoints->count = 0;
    if (!log->cursor || (cursor.time == header->opened && log->overview.size == 0))
        return true;
    if (!array_reserve(checkpoints, log->overview.size / log->checkpoint_bytes + 2))
        return fail_memory(error);

    struct checkpoint *items = checkpoints->items;
    items[checkpoints->count++] = (struct checkpoint){.time = header->opened};
    const bool is_whole = add_kept(region, log, &cursor, checkpoints);
    size_t count = checkpoints->count;
    array_qsort(items + 1, count - 1, sizeof *items, by_time);
    items[count++] = cursor;
    if (log_cursor_is_lost(region, log))
        while (count > 1 && items[count - 1].time > region_clock(header))
            count--;
    for (size_t i = 1; i < count; i++) {
        if (!header->format->has_checks && !checkpoint_follows(&items[i - 1], &items[i]))
            return fail(error, "its overview is damaged");
        if (!is_whole) /* any stretch may have taken in the one that is lost */
            items[i].peak = 0;
    }
    *damage |= is_whole ? 0 : DAMAGED_OVERVIEW;

    /* Nothing ran before the start, unless the firmware called its hooks early. */
    if (count > 1 && checkpoint_follows(&(struct checkpoint){.time = start}, &items[1]))
        items[0].time = start;
    checkpoints->count = count;
    return true;
}

struct log_reader log_reader_at(const struct region *region, const struct region_log *log,
                                const struct checkpoint *from)
{
    return (struct log_reader){.time = from->time,
                               .state = from->lanes_on,
                               .bytes = region->bytes,
                               .offset = from->tail,
                               .left = region_log_used(log, from->tail),
                               .start = log->start,
                               .end = log->end,
                               .is_link = log->lanes > 1,
                               .is_in_marker =
                                   from->lanes_on != 0}; /* else it lies between pairs */
}

bool log_open(struct log_reader *reader, const struct region *region, const struct region_log *log)
{
    struct checkpoint cursor;
    const bool is_sound = log_read_cursor(region, log, &cursor);
    *reader = log_reader_at(region, log, &cursor);
    if (!is_sound)
        return false;
    if (log_cursor_is_lost(region, log)) {
        reader->time %= WRAP;
        struct log_reader last = *reader;
        while (log_next(&last))
            continue;
        const uint64_t latest = region_clock(&region->header) + VPMT_TICK_LIMIT;
        reader->time += (latest - MIN(last.time, latest)) / WRAP * WRAP;
    }
    return true;
}
