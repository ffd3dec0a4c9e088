#include "host/collect/decode/log.h"

#include <string.h>

#define WRAP (UINT64_C(1) << 32)

uint64_t region_start(const struct region *region)
{
    const struct vpmt_region *header = &region->header;
    const uint64_t opened = vpmt_wide_get(&header->opened);
    if (header->status == VPMT_BOOTING && header->reset_count == 0)
        return opened;
    /* It began when it first ran, so no word is earlier. The runtime's first word is that moment.
     */
    const uint64_t started = MAX(opened, vpmt_wide_get(&header->started));
    struct log_reader reader;
    if (!log_open(&reader, region, VPMT_PROCESSOR_LOG))
        return started;
    if (reader.time != opened)
        return started <= reader.time ? started : opened;
    if (!log_next(&reader))
        return started;
    return region_is_of_runtime(header) ? reader.time : MIN(started, reader.time);
}

uint64_t region_now(const struct region *region, uint64_t link_time)
{
    const uint64_t now = vpmt_wide_get(&region->header.now), slack = 1U << VPMT_LINK_CLOCK_BITS;
    const bool is_torn = !region->header.frozen && link_time + slack - (now + WRAP) < 2 * slack;
    return is_torn ? now + WRAP : now;
}

bool log_cursor_is_lost(const struct region *region, enum vpmt_log_index log)
{
    return log == VPMT_PROCESSOR_LOG && region_can_miss_ticks(&region->header) &&
           log_read_cursor(region, log).time / WRAP > region_clock(&region->header) / WRAP + 1;
}

static struct checkpoint read_checkpoint(const struct region *region, uint32_t offset,
                                         uint32_t lane_count)
{
    const struct vpmt_checkpoint *stored = (const void *)(region->bytes + offset);
    const struct vpmt_lane *lanes = (const void *)(stored + 1);
    struct checkpoint checkpoint = {.time = vpmt_wide_get(&stored->time)};
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        const uint64_t sum = vpmt_wide_get(&lanes[lane].sum);
        checkpoint.totals[lane] = stored->state >> lane & 1 ? checkpoint.time - sum : sum;
        checkpoint.falls[lane] = lanes[lane].edges / 2;
    }
    return checkpoint;
}

struct checkpoint log_read_cursor(const struct region *region, enum vpmt_log_index log)
{
    return read_checkpoint(region, region->header.logs[log].cursor, log_lanes(log));
}

static int by_time(const void *a, const void *b)
{
    return ORDER(((const struct checkpoint *)a)->time, ((const struct checkpoint *)b)->time);
}

static bool follows(const struct checkpoint *before, const struct checkpoint *after)
{
    bool ok = after->time >= before->time && after->time <= LOG_LATEST_TIME;
    for (uint32_t lane = 0; lane < LOG_MOST_LANES; lane++)
        ok &= after->totals[lane] - before->totals[lane] <= after->time - before->time;
    return ok;
}

bool log_read_overview(const struct region *region, enum vpmt_log_index log, overview *checkpoints,
                       struct error *error)
{
    const struct vpmt_log *layout = &region->header.logs[log];
    const uint32_t lanes = log_lanes(log), used = log_slots_used(layout);
    const struct checkpoint cursor = log_read_cursor(region, log);
    const uint64_t opened = vpmt_wide_get(&region->header.opened);
    checkpoints->count = 0;
    if (cursor.time == opened && used == 0)
        return true;
    if (!array_reserve(checkpoints, (size_t)used + 2))
        return fail_memory(error);

    struct checkpoint *items = checkpoints->items;
    size_t count = 0;
    items[count++] = (struct checkpoint){.time = opened};
    for (uint32_t slot = 0; slot < used; slot++) {
        const uint32_t offset = layout->overview + slot * VPMT_CHECKPOINT_BYTES(lanes);
        if (region_word(region, offset))
            items[count++] = read_checkpoint(region, offset, lanes);
    }
    array_qsort(items + 1, count - 1, sizeof *items, by_time);
    items[count++] = cursor;
    if (log_cursor_is_lost(region, log))
        while (count > 1 && items[count - 1].time > region_clock(&region->header))
            count--;
    for (size_t i = 1; i < count; i++)
        if (!follows(&items[i - 1], &items[i]))
            return fail(error, "its overview is damaged");

    /* Nothing ran before the start, unless the firmware called its hooks early. */
    const struct checkpoint start = {.time = region_start(region)};
    if (count > 1 && follows(&start, &items[1]))
        items[0] = start;
    checkpoints->count = count;
    return true;
}

bool log_open(struct log_reader *reader, const struct region *region, enum vpmt_log_index log)
{
    const struct vpmt_log *layout = &region->header.logs[log];
    struct vpmt_checkpoint cursor;
    memcpy(&cursor, region->bytes + layout->cursor, sizeof cursor);
    *reader = (struct log_reader){.time = vpmt_wide_get(&cursor.time),
                                  .state = cursor.state,
                                  .bytes = region->bytes,
                                  .offset = cursor.tail,
                                  .start = layout->start,
                                  .end = layout->end,
                                  .is_link = log == VPMT_LINK_LOG,
                                  .is_in_marker =
                                      cursor.state != 0}; /* else a block ends between pairs */
    if (cursor.tail < layout->start || cursor.tail >= layout->end ||
        cursor.tail % VPMT_BLOCK_BYTES != 0 || cursor.state >> log_lanes(log) != 0)
        return false;
    reader->left = vpmt_log_used(layout, cursor.tail);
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
