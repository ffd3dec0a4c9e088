#include "host/collect/decode/tick_gaps.h"

#include <stdlib.h>

enum { MOST_GAPS = 16 };

#define LINK_WRAP (INT64_C(1) << VPMT_LINK_CLOCK_BITS)
#define LINK_STEP (INT64_C(1) << VPMT_LINK_STEP_BITS)

/* A time in which the processor did not switch. */
struct stretch {
    int64_t start, length;
    bool is_running;
};

struct finder {
    const struct region *region;
    const struct region_log *processor;
    int64_t period;                        /* of the tick; 0 if it has none */
    int64_t least;                         /* a shorter gap is taken for a tick that came late */
    struct stretch longest[MOST_GAPS + 1]; /* the longest first */
    int64_t skippable; /* the idle time that a tickless kernel might have slept through */
    int64_t last_switch;
};

/* Such a kernel ticks twice a sleep, and wakes once a step of the link log. */
static int64_t skippable_in(const struct finder *finder, struct stretch stretch)
{
    const int64_t sleeps = 1 + stretch.length / LINK_STEP;
    return stretch.is_running ? 0 : MAX(stretch.length - 2 * sleeps * finder->period, 0);
}

static void add_stretch(struct finder *finder, struct stretch stretch)
{
    finder->skippable += skippable_in(finder, stretch);
    size_t i = COUNT_OF(finder->longest);
    for (; i > 0 && finder->longest[i - 1].length < stretch.length; i--)
        if (i < COUNT_OF(finder->longest))
            finder->longest[i] = finder->longest[i - 1];
    if (i < COUNT_OF(finder->longest))
        finder->longest[i] = stretch;
}

static void read_stretches(struct finder *finder, int64_t last_tick)
{
    const struct region_header *header = &finder->region->header;
    struct log_reader reader;
    log_open(&reader, finder->region, finder->processor);
    int64_t start = (int64_t)reader.time;
    struct checkpoint cursor;
    log_read_cursor(finder->region, finder->processor, &cursor);
    const double folded_idle =
        (double)cursor.time - (double)header->opened - (double)cursor.totals[0];
    finder->skippable = (int64_t)CLAMP(folded_idle - 2.0 * cursor.falls[0] * (double)finder->period,
                                       0, (double)LOG_LATEST_TIME);
    for (bool has_more = true; has_more;) {
        const bool is_running = reader.state;
        has_more = log_next(&reader);
        const int64_t end = has_more ? MIN((int64_t)reader.time, last_tick) : last_tick;
        if (has_more || !finder->processor->is_full)
            add_stretch(finder, (struct stretch){start, end - start, is_running});
        start = has_more ? (int64_t)reader.time : start;
    }
    finder->last_switch = start;
}

/* How many of the longest stretches stand out from the rest by just the time that was missed. */
static size_t count_matching(const struct finder *finder, int64_t missed)
{
    const int64_t rounding = 2 * finder->period;
    int64_t sum = 0, skippable = 0;
    for (size_t count = 1; count <= MOST_GAPS; count++) {
        const struct stretch last = finder->longest[count - 1];
        const int64_t usual = finder->longest[count].length;
        if (last.length < finder->least)
            return 0;
        sum += last.length;
        skippable += skippable_in(finder, last);
        /* Idle time with few ticks is no fault, unless the rest of it had them all. */
        const int64_t other_idle = finder->skippable - skippable;
        const int64_t fewest_ticked = sum / VPMT_TICK_LIMIT * finder->period;
        const bool may_be_tickless =
            skippable > 0 && missed <= sum + other_idle - fewest_ticked + rounding &&
            (other_idle < 4 * (usual + rounding) || missed > sum + other_idle / 2);
        if (last.length > usual + rounding && missed <= sum + missed / 10 + rounding &&
            sum <= missed + MIN((int64_t)count * usual, missed / 2) + rounding && !may_be_tickless)
            return count;
    }
    return 0;
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct tick_gap *)a)->from, ((const struct tick_gap *)b)->from);
}

/* The ticks that were missed before the last one number from `least` to `most`, in time. The two
 * differ by the time since the freeze, in which there may or may not have been any. */
static bool place_missed(struct tick_gaps *gaps, const struct finder *finder, int64_t least,
                         int64_t most)
{
    int64_t missed = most;
    size_t count = most >= finder->least ? count_matching(finder, most) : 0;
    if (count == 0 && least >= finder->least)
        count = count_matching(finder, missed = least);
    if (count > 0 || least >= finder->skippable + finder->least)
        gaps->missed = (uint64_t)missed;
    gaps->missed_count = count;
    int64_t ticked = -missed;
    for (size_t i = 0; i < count; i++)
        ticked += finder->longest[i].length;
    bool ok = true;
    for (const struct stretch *at = finder->longest; ok && at < finder->longest + count; at++)
        ok = array_push(&gaps->list,
                        (struct tick_gap){(uint64_t)at->start, (uint64_t)(at->start + at->length),
                                          (uint64_t)CLAMP(ticked / (int64_t)count, 0, at->length)});
    array_sort(&gaps->list, by_start);
    return ok;
}

/* Each tick leaves the link log's `since` less than a step behind it. That outlasts a freeze, after
 * which `now` may move on. `counted` is where the count of ticks puts the last one. */
static int64_t find_last_tick(const struct finder *finder, int64_t end, int64_t since,
                              int64_t counted)
{
    const int64_t latest = MIN(end, since + LINK_STEP);
    return latest < end - finder->period && counted > 0 ? CLAMP(counted, since, latest) : latest;
}

static int64_t since_of(const struct region_log *log, int64_t end)
{
    return end - (uint32_t)((uint32_t)end - log->since);
}

static bool adds_up(const struct region_log *log, int64_t end, uint64_t link_time)
{
    const int64_t lag = end - (int64_t)link_time;
    return lag >= 0 && (lag < LINK_WRAP || log->is_full);
}

bool tick_gaps_find_shift(const struct region *region, const struct region_log *log,
                          uint64_t log_end, uint64_t link_time, int64_t *shift)
{
    const int64_t end = (int64_t)log_end, since = since_of(log, end);
    *shift = 0;
    if (adds_up(log, end, link_time))
        return true;
    /* The last word belongs within a wrap after `since`. */
    *shift = (since - (int64_t)link_time + LINK_WRAP - 1) & ~(LINK_WRAP - 1);
    const int64_t now = (int64_t)MIN(region_now(region, link_time), LOG_LATEST_TIME);
    const bool is_now_last_tick = now <= end && !region->header.reset_count;
    return !(is_now_last_tick && now - since >= LINK_STEP && now - since <= INT32_MAX) &&
           (int64_t)link_time + *shift <= end + VPMT_TICK_LIMIT;
}

bool tick_gaps_find(struct tick_gaps *gaps, const struct region *region,
                    const struct region_log *processor, uint64_t log_end, uint64_t link_time)
{
    const struct region_header *header = &region->header;
    const struct vpmt_config *config = &header->config;
    const struct region_log *links = &header->first_logs[VPMT_LINK_LOG(0)];
    /* Where the tick's rate does not divide the clock's, its period may well be rounded up. */
    struct finder finder = {region, processor,
                            config->tick_hz ? (config->clock_hz - 1) / config->tick_hz + 1 : 0,
                            .least = VPMT_TICK_LIMIT};
    if (finder.period)
        finder.least = MAX(MIN(finder.least, config->clock_hz / 2), 4 * finder.period);
    gaps->period = (uint64_t)finder.period;
    const bool counts_ticks = finder.period && !header->reset_count;
    const uint64_t ticked = MIN(header->ticks * gaps->period, LOG_LATEST_TIME);
    const int64_t counted =
        counts_ticks ? (int64_t)MIN(header->opened + ticked, LOG_LATEST_TIME) : 0;

    const int64_t end = (int64_t)log_end;
    const int64_t now = (int64_t)MIN(region_now(region, link_time), LOG_LATEST_TIME);
    const int64_t since = since_of(links, end);
    const bool is_now_last_tick = now <= end && !header->reset_count;
    const int64_t last_tick = is_now_last_tick ? now : find_last_tick(&finder, end, since, counted);
    const int64_t at_end = end - last_tick - finder.period;
    gaps->at_end = at_end >= finder.least ? (uint64_t)at_end : 0;

    const int64_t missed = counts_ticks ? MAX(now, end) - counted - (int64_t)gaps->at_end : 0;
    const bool was_late =
        header->longest_gap > (uint64_t)MAX(finder.least, VPMT_TICK_LIMIT) + gaps->period;
    gaps->is_long = header->longest_gap > VPMT_TICK_LIMIT;
    if (adds_up(links, end, link_time) && missed < finder.least && !gaps->at_end && !was_late)
        return true;
    read_stretches(&finder, gaps->at_end ? last_tick : end);
    const struct tick_gap last = {(uint64_t)MAX(end - at_end, finder.last_switch), log_end, 0};
    if (!place_missed(gaps, &finder, missed - MAX(now - end, 0), missed))
        return false;
    if (was_late && !gaps->missed)
        gaps->missed = header->longest_gap;
    return !gaps->at_end || last.from >= last.to || array_push(&gaps->list, last);
}

bool tick_gaps_known_part(const struct tick_gaps *gaps, bool is_link, int64_t shift, size_t index,
                          struct known_part *part)
{
    const struct tick_gap *items = gaps->list.items;
    if (index > gaps->list.count)
        return false;
    *part = (struct known_part){index > 0 ? items[index - 1].to : 0,
                                index < gaps->list.count ? items[index].from : UINT64_MAX, 0};
    if (!is_link) {
        part->to += index < gaps->list.count ? items[index].ticked : 0;
        return true;
    }
    if (index > 0) /* the tick came back within a period */
        part->from += gaps->period;
    if (shift == 0)
        return true;
    /* It may have slipped in any of the gaps, and back to before the one in which it did. */
    if (index > 0 && index >= gaps->missed_count && gaps->missed_count > 0)
        part->shift = shift;
    else if (index == 0 && gaps->missed_count > 0 && part->to > LINK_STEP)
        part->to -= LINK_STEP;
    else
        part->from = UINT64_MAX;
    return true;
}
