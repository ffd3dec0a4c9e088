#include "host/collect/decode/summary.h"

#include "host/collect/decode/cursor.h"
#include "host/collect/region/tasks.h"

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
read_words(struct log_reader *shared, bool is_link, struct transfers *transfers, uint64_t *last)
{
    struct log_reader reader = *shared;
    uint32_t strides[VPMT_BANK_LANES] = {1, 1, 1, 1, 1, 1, 1, 1};
    uint64_t last_change = 0;
    reader.is_link = is_link;
    for (uint32_t old = reader.state; log_next(&reader); old = reader.state) {
        last_change = reader.time;
        for (uint32_t fell = transfers ? old & ~reader.state : 0; fell; fell &= fell - 1) {
            const int lane = __builtin_ctz(fell);
            if (!(++transfers[lane].count & (strides[lane] - 1)) &&
                !note_transfer(&transfers[lane], &strides[lane], reader.time))
                return false;
        }
    }
    *last = last_change;
    *shared = reader;
    return true;
}

/* Markers keep a log's time within a wrap of the node's, so nearly any wrong word shows here. */
static bool adds_up(const struct region_header *header, const struct region_log *log,
                    const struct log_reader *reader)
{
    const uint64_t end = region_clock(header);
    const uint64_t ahead = region_is_stamped(header) ? 0
                           : reader->has_long_pause  ? VPMT_TICK_LIMIT
                                                     : TORN_TICK;
    /* The last tick may lie up to a wrap before a freeze. */
    const uint32_t since_tick = (uint32_t)end - header->first_logs[VPMT_LINK_LOG(0)].since;
    const uint64_t behind =
        reader->is_link ? UINT64_C(1) << VPMT_LINK_CLOCK_BITS
                        : (UINT64_C(3) << VPMT_PROCESSOR_STEP_BITS) +
                              (region_can_miss_ticks(header) && header->frozen ? since_tick : 0);
    return end <= LOG_LATEST_TIME && reader->time <= end + ahead &&
           (log->is_full || reader->time + behind > end);
}

/* Finds where the log's words begin, and gives what came before them. */
static bool open_log(struct summary *summary, const struct region *region, uint32_t index,
                     struct region_log *log, struct checkpoint *cursor, struct error *error)
{
    *log = region_read_log(region, index);
    if (!log->lanes)
        return fail(error, "its region's header is damaged; " REGION_OVERWRITTEN);
    if (!log->cursor && !cursor_choose(region, log, &summary->damage, error))
        return false;
    if (!log_read_cursor(region, log, cursor))
        return fail(error, "its %s log is damaged", log->lanes > 1 ? "link" : "processor");
    overview checkpoints = {0};
    const bool is_sound = log_read_overview(region, log, 0, &checkpoints, &summary->damage, error);
    free(checkpoints.items);
    return is_sound;
}

static bool read_processor(struct summary *summary, const struct region *region,
                           struct error *error)
{
    struct region_log *log = &summary->processor.log;
    struct log_reader reader;
    if (!open_log(summary, region, VPMT_PROCESSOR_LOG, log, &(struct checkpoint){0}, error))
        return false;
    log_open(&reader, region, log);
    read_words(&reader, false, NULL, &summary->last_event);
    summary->end = reader.time;
    summary->is_running = log->is_full ? log->lanes_on : reader.state;
    return adds_up(&region->header, log, &reader) || log_fail_sum(log, error);
}

/* Link words alone have too few bits of the clock to outlast a tick that stops. */
static bool place_link_words(struct summary *summary, const struct region *region,
                             struct summary_log *links, const struct log_reader *reader)
{
    const struct region_header *header = &region->header;
    if (!region_can_miss_ticks(header)) {
        summary->end = MAX(summary->end, reader->time);
        return adds_up(header, &links->log, reader);
    }
    summary->end = MAX(summary->end, region_clock(header));
    /* Its words may have been read long after its time, which then tells nothing about them. */
    if (region->is_torn && !header->stands_still && header->longest_gap <= VPMT_TICK_LIMIT)
        return true;
    if (!header->frozen)
        summary->end = MAX(summary->end, MIN(region_now(region, reader->time), LOG_LATEST_TIME));
    if (!region_is_stamped(header) && reader->time <= summary->end + VPMT_TICK_LIMIT)
        summary->end = MAX(summary->end, reader->time);
    return tick_gaps_find_shift(region, &links->log, summary->end, reader->time, &links->shift);
}

/* The log of a bank's links, or of its buses. Gives the time that its words add up to. */
static bool read_lanes(struct summary *summary, const struct region *region, uint32_t index,
                       uint64_t *time, struct error *error)
{
    const uint32_t number = (index - VPMT_LINK_LOG(0)) / 2;
    struct summary_bank *bank = &summary->banks[number];
    const bool is_of_links = index == VPMT_LINK_LOG(number);
    struct transfers *transfers = is_of_links ? bank->transfers : NULL;
    struct summary_log *links = is_of_links ? &bank->links : &bank->buses;
    struct checkpoint cursor;
    uint64_t last_change;
    if (!open_log(summary, region, index, &links->log, &cursor, error)) {
        links->log = (struct region_log){0};
        summary->damage |= DAMAGED_LINKS;
        summary->lacks_transfers |= is_of_links;
        *time = MAX(summary->end, region_clock(&region->header));
        return region->header.format->has_checks; /* or else the rest cannot be trusted */
    }
    for (uint32_t lane = 0; transfers && lane < VPMT_BANK_LANES; lane++)
        transfers[lane].count = cursor.falls[lane];
    struct log_reader reader = log_reader_at(region, &links->log, &cursor);
    if (!read_words(&reader, true, transfers, &last_change))
        return fail_memory(error);
    if (!place_link_words(summary, region, links, &reader))
        return log_fail_sum(&links->log, error);
    *time = reader.time;
    summary->gaps.has_slipped |= links->shift != 0;
    if (!transfers)
        return true;
    for (uint32_t lane = 0; links->shift && lane < VPMT_BANK_LANES; lane++)
        transfers[lane].ends.count = 0;
    summary->last_link_change = MAX(summary->last_link_change, last_change);
    summary->lacks_transfers |= links->log.is_full;
    summary->link_lanes |= (uint64_t)(links->log.is_full ? links->log.lanes_on : reader.state)
                           << number * VPMT_BANK_LANES;
    return true;
}

static bool read_banks(struct summary *summary, const struct region *region, struct error *error)
{
    const uint32_t logs = region->header.logs, last = 31 - (uint32_t)__builtin_clz(logs);
    summary->banks = calloc((last + 1) / 2, sizeof *summary->banks);
    if (!summary->banks)
        return fail_memory(error);
    summary->bank_count = (last + 1) / 2;
    /* An idle processor of a torn region may only seem so, because its log was read first. */
    if (region_can_miss_ticks(&region->header) && !region->header.frozen &&
        (summary->is_running || !region->is_torn))
        summary->end = tick_gaps_last_hook(region, MAX(summary->end, region->header.now));
    uint64_t times[VPMT_MOST_LOGS] = {0};
    for (uint32_t index = VPMT_LINK_LOG(0); index <= last; index++)
        if (logs >> index & 1 && !read_lanes(summary, region, index, &times[index], error))
            return false;
    if (summary->gaps.has_slipped)
        summary->last_link_change = 0;
    return !region_can_miss_ticks(&region->header) ||
           tick_gaps_find(&summary->gaps, region, &summary->processor.log, summary->end,
                          times[VPMT_LINK_LOG(0)]) ||
           fail_memory(error);
}

/* When the header says it finished, halted or began to wait; 0 where the log shows that itself,
 * since the log is checked and the header is not. */
static uint64_t stated_last_event(const struct region_header *header)
{
    const bool has_last_word = !header->first_logs[VPMT_PROCESSOR_LOG].is_full;
    if (header->status == VPMT_FINISHED)
        return has_last_word && region_is_of_runtime(header) ? 0 : header->finished;
    if (header->status == VPMT_HALTED || header->frozen == VPMT_FROZEN_BY_RESET)
        return region_clock(header);
    return header->wait_count > 0 && !has_last_word ? header->waiting_since : 0;
}

/* Its log was frozen before then, so the time between is one more gap. */
static bool add_late_halt(struct summary *summary, const struct region_header *header)
{
    const uint64_t time = header->finished;
    const uint64_t now = MIN(header->now, LOG_LATEST_TIME);
    if (!region_halted_late(header) || time > now + UINT32_MAX)
        return true;
    const struct tick_gap gap = {summary->end, time, 0};
    summary->last_event = summary->end = time;
    return array_push(&summary->gaps.list, gap);
}

/* In a log that was not closed, the last sign of life may be a switch between tasks. */
static void add_last_switch(struct summary *summary, const struct region *region)
{
    struct region_tasks tasks;
    if (region_is_stamped(&region->header) || !region_read_tasks(region, &tasks, &(uint32_t){0}))
        return;
    const uint32_t later = tasks.head.logged_at - (uint32_t)summary->end;
    if (later > 0 && later <= VPMT_TICK_LIMIT && summary->is_running)
        summary->last_event = summary->end += later;
}

bool summary_make(struct summary *summary, const struct region *region, struct error *error)
{
    const struct region_header *header = &region->header;
    *summary = (struct summary){.damage = header->damage};
    if (!region_check_layout(header, error) || !read_processor(summary, region, error) ||
        !read_banks(summary, region, error))
        return false;

    summary->start = region_start(region, &summary->processor.log);
    summary->has_lost_cursor = log_cursor_is_lost(region, &summary->processor.log);
    summary->end = MAX(summary->end, region_clock(header));
    const uint64_t stated = MAX(summary->start, stated_last_event(header));
    const uint64_t slack = region_can_miss_ticks(header) ? VPMT_TICK_LIMIT : TORN_TICK;
    if (stated > summary->end + (region_is_stamped(header) ? 0 : slack))
        return fail(error, "the times in its header are damaged");
    summary->last_event = MAX(MAX(summary->last_event, summary->last_link_change), stated);
    summary->end = MAX(summary->end, summary->last_event);
    add_last_switch(summary, region);
    return add_late_halt(summary, header) || fail_memory(error);
}

const struct transfers *summary_transfers(const struct summary *summary,
                                          enum vpmt_direction direction, uint32_t link)
{
    static const struct transfers none;
    const uint32_t bank = link / VPMT_BANK_LINKS;
    return bank < summary->bank_count
               ? &summary->banks[bank].transfers[VPMT_LANE(direction, link % VPMT_BANK_LINKS)]
               : &none;
}

void summary_free(struct summary *summary)
{
    for (uint32_t bank = 0; bank < summary->bank_count; bank++)
        for (uint32_t lane = 0; lane < VPMT_BANK_LANES; lane++)
            free(summary->banks[bank].transfers[lane].ends.items);
    free(summary->banks);
    free(summary->gaps.list.items);
    *summary = (struct summary){0};
}
