#include "host/collect/decode/summary.h"

#include <stdlib.h>

enum { MOST_TRANSFER_ENDS = 32 };

/* An unfrozen node may have stopped in the middle of a tick, with `now` half stored. */
#define TORN_TICK (UINT64_C(3) << 31)

static bool note_transfer(struct transfers *transfers, uint32_t *stride, uint64_t time)
{
    if (!array_push(&transfers->ends, (struct transfer_end){transfers->count, time}))
        return false;
    if (transfers->ends.count == MOST_TRANSFER_ENDS) {
        *stride *= 2;
        size_t kept = 0;
        for (size_t i = 0; i < transfers->ends.count; i++)
            if (!(transfers->ends.items[i].number & (*stride - 1)))
                transfers->ends.items[kept++] = transfers->ends.items[i];
        transfers->ends.count = kept;
    }
    return true;
}

/* It is inlined for each log, and reads a copy, so that the loop stays in registers. */
static inline __attribute__((always_inline)) bool
read_words(struct summary *summary, struct log_reader *shared, bool is_link)
{
    struct log_reader reader = *shared;
    uint32_t strides[LOG_MOST_LANES] = {1, 1, 1, 1, 1, 1, 1, 1};
    uint64_t last_change = 0;
    reader.is_link = is_link;
    for (uint32_t old = reader.state; log_next(&reader); old = reader.state) {
        last_change = reader.time;
        for (uint32_t fell = is_link ? old & ~reader.state : 0; fell; fell &= fell - 1) {
            const int lane = __builtin_ctz(fell);
            if (!(++summary->transfers[lane].count & (strides[lane] - 1)) &&
                !note_transfer(&summary->transfers[lane], &strides[lane], reader.time))
                return false;
        }
    }
    *(is_link ? &summary->last_link_change : &summary->last_event) = last_change;
    *shared = reader;
    return true;
}

/* Markers keep a log's time within a wrap of the node's, so nearly any wrong word shows here. */
static bool check_sum(const struct vpmt_region *header, const struct log_reader *reader,
                      struct error *error)
{
    const bool is_link = reader->is_link;
    const uint64_t end = region_clock(header);
    const uint64_t ahead = region_is_stamped(header) ? 0
                           : reader->has_long_pause  ? VPMT_TICK_LIMIT
                                                     : TORN_TICK;
    /* The last tick may lie up to a wrap before a freeze. */
    const uint32_t since_tick = (uint32_t)end - header->logs[VPMT_LINK_LOG].since;
    const uint64_t behind =
        is_link ? UINT64_C(1) << VPMT_LINK_CLOCK_BITS
                : (UINT64_C(3) << VPMT_PROCESSOR_STEP_BITS) +
                      (region_can_miss_ticks(header) && header->frozen ? since_tick : 0);
    return (end <= LOG_LATEST_TIME && reader->time <= end + ahead &&
            (header->logs[is_link ? VPMT_LINK_LOG : VPMT_PROCESSOR_LOG].full ||
             reader->time + behind > end)) ||
           fail(error,
                "its %s log does not add up to its clock; check that the program does not write "
                "into the reserve",
                is_link ? "link" : "processor");
}

/* The link words alone have too few bits of the clock to outlast a tick that stops. */
static bool allow_for_gaps(struct summary *summary, const struct region *region, uint64_t link_time,
                           struct error *error)
{
    summary->end = MAX(summary->end, region_clock(&region->header));
    if (!region->header.frozen)
        summary->end = MAX(summary->end, MIN(region_now(region, link_time), LOG_LATEST_TIME));
    if (!region_is_stamped(&region->header) && link_time <= summary->end + VPMT_TICK_LIMIT)
        summary->end = MAX(summary->end, link_time);
    if (!tick_gaps_find(&summary->gaps, region, summary->end, link_time, error))
        return false;
    if (summary->gaps.link_shift == 0)
        return true;
    for (uint32_t lane = 0; lane < LOG_MOST_LANES; lane++)
        summary->transfers[lane].ends.count = 0;
    summary->last_link_change = 0;
    return true;
}

static bool summary_log(struct summary *summary, const struct region *region,
                        enum vpmt_log_index log, struct error *error)
{
    const char *name = log == VPMT_LINK_LOG ? "link" : "processor";
    const struct vpmt_log *layout = &region->header.logs[log];
    struct log_reader reader;
    if (!log_open(&reader, region, log))
        return fail(error, "its %s log is damaged", name);

    overview checkpoints = {0};
    const bool is_sound = log_read_overview(region, log, &checkpoints, error);
    for (uint32_t lane = 0; reader.is_link && checkpoints.count && lane < LOG_MOST_LANES; lane++)
        summary->transfers[lane].count = checkpoints.items[checkpoints.count - 1].falls[lane];
    free(checkpoints.items);
    if (!is_sound)
        return false;

    if (!(reader.is_link ? read_words(summary, &reader, true)
                         : read_words(summary, &reader, false)))
        return fail_memory(error);
    if (reader.is_link && region_can_miss_ticks(&region->header)) {
        if (!allow_for_gaps(summary, region, reader.time, error))
            return false;
    } else if (check_sum(&region->header, &reader, error)) {
        summary->end = MAX(summary->end, reader.time);
    } else {
        return false;
    }
    if (reader.is_link)
        summary->link_lanes = layout->full ? layout->state >> VPMT_LINK_CLOCK_BITS : reader.state;
    else
        summary->is_running = layout->full ? layout->head & VPMT_HEAD_RUNNING : reader.state;
    return true;
}

/* When the header says it finished, halted or began to wait; 0 where the log shows that itself,
 * since the log is checked and the header is not. */
static uint64_t stated_last_event(const struct vpmt_region *header)
{
    const bool has_last_word = !header->logs[VPMT_PROCESSOR_LOG].full;
    if (header->status == VPMT_FINISHED)
        return has_last_word && region_is_of_runtime(header) ? 0 : vpmt_wide_get(&header->finished);
    if (header->status == VPMT_HALTED || header->frozen == VPMT_FROZEN_BY_RESET)
        return region_clock(header);
    return header->wait_count > 0 && !has_last_word ? vpmt_wide_get(&header->waiting_since) : 0;
}

/* Its log was frozen before then, so the time between is one more gap. */
static bool add_late_halt(struct summary *summary, const struct vpmt_region *header)
{
    const uint64_t time = vpmt_wide_get(&header->finished);
    const uint64_t now = MIN(vpmt_wide_get(&header->now), LOG_LATEST_TIME);
    if (!region_halted_late(header) || time > now + UINT32_MAX)
        return true;
    const struct tick_gap gap = {summary->end, time, 0};
    summary->last_event = summary->end = time;
    return array_push(&summary->gaps.list, gap);
}

bool summary_make(struct summary *summary, const struct region *region, struct error *error)
{
    const struct vpmt_region *header = &region->header;
    *summary = (struct summary){0};
    if (!region_check_layout(header, error) ||
        !summary_log(summary, region, VPMT_PROCESSOR_LOG, error) ||
        !summary_log(summary, region, VPMT_LINK_LOG, error))
        return false;

    summary->start = region_start(region);
    summary->has_lost_cursor = log_cursor_is_lost(region, VPMT_PROCESSOR_LOG);
    summary->end = MAX(summary->end, region_clock(header));
    const uint64_t stated = MAX(summary->start, stated_last_event(header));
    const uint64_t slack = region_can_miss_ticks(header) ? VPMT_TICK_LIMIT : TORN_TICK;
    if (stated > summary->end + (region_is_stamped(header) ? 0 : slack))
        return fail(error, "the times in its header are damaged");
    summary->last_event = MAX(MAX(summary->last_event, summary->last_link_change), stated);
    summary->end = MAX(summary->end, summary->last_event);
    return add_late_halt(summary, header) || fail_memory(error);
}

void summary_free(struct summary *summary)
{
    for (uint32_t lane = 0; lane < LOG_MOST_LANES; lane++)
        free(summary->transfers[lane].ends.items);
    free(summary->gaps.list.items);
    *summary = (struct summary){0};
}
