#include "host/collect/decode/tick_gaps.h"

#include "host/collect/region/tasks.h"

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
    int64_t end, last_tick;
    bool is_silent; /* no tick came for long before the end */

    /* For a region with tasks: */
    bool has_tasks;
    int64_t last_task_word;
    int64_t served_since; /* by the interrupt that had not returned at the end, or else `end` */
    int64_t last_wake;    /* from a sleep in which a tick would have come */
    int64_t longest_idle, longest_run;
    struct slips pauses; /* round the stretches that may have had no tick, and have words after */
};

static const struct slips anywhere = {0, UINT64_MAX};

/* It starts as zeros, and is widened in order of time. A log's last marker is within a step. */
static void widen(struct slips *slips, int64_t from, int64_t to)
{
    if (!slips->to)
        slips->from = (uint64_t)MAX(from - LINK_STEP, 0);
    slips->to = (uint64_t)to;
}

static void note_sleep(struct finder *finder, struct stretch stretch)
{
    const int64_t end = stretch.start + stretch.length;
    const bool may_lack_ticks = finder->region->header.longest_gap > VPMT_TICK_LIMIT ||
                                (finder->is_silent && end > finder->last_tick);
    if (may_lack_ticks && stretch.length > VPMT_TICK_LIMIT &&
        finder->last_task_word > stretch.start + VPMT_TICK_LIMIT &&
        !(stretch.is_running && stretch.start + VPMT_TICK_LIMIT > finder->last_tick))
        widen(&finder->pauses, stretch.start, MIN(end, finder->last_task_word));
    int64_t *longest = stretch.is_running ? &finder->longest_run : &finder->longest_idle;
    *longest = MAX(*longest, stretch.length);
    if (!stretch.is_running &&
        stretch.length > (finder->period ? 2 * finder->period : finder->least / 64))
        finder->last_wake = MIN(end, finder->served_since);
}

/* Such a kernel ticks twice a sleep, and wakes once a step of the link log. With tasks, it need
 * not.
 */
static int64_t skippable_in(const struct finder *finder, struct stretch stretch)
{
    const bool may_be_deep = finder->has_tasks && stretch.length >= finder->least;
    const int64_t sleeps = may_be_deep ? 0 : 1 + stretch.length / LINK_STEP;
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

static void read_stretches(struct finder *finder)
{
    const int64_t last_tick = finder->is_silent ? finder->last_tick : finder->end;
    const struct region_header *header = &finder->region->header;
    struct log_reader reader;
    log_open(&reader, finder->region, finder->processor);
    int64_t start = (int64_t)reader.time;
    struct checkpoint cursor;
    log_read_cursor(finder->region, finder->processor, &cursor);
    const double folded_idle =
        (double)cursor.time - (double)header->opened - (double)cursor.totals[0];
    const double ticked = finder->has_tasks ? 0 : 2.0 * cursor.falls[0] * (double)finder->period;
    finder->skippable = (int64_t)CLAMP(folded_idle - ticked, 0, (double)LOG_LATEST_TIME);
    for (bool has_more = true; has_more;) {
        const bool is_running = reader.state;
        has_more = log_next(&reader);
        const int64_t end = has_more ? (int64_t)reader.time : finder->end;
        if (!has_more && finder->processor->is_full)
            break;
        add_stretch(finder, (struct stretch){start, MIN(end, last_tick) - start, is_running});
        if (finder->has_tasks)
            note_sleep(finder, (struct stretch){start, end - start, is_running});
        start = has_more ? end : start;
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
    return ORDER(((const struct stretch *)a)->start, ((const struct stretch *)b)->start);
}

/* The first `count` of the longest stretches are where `missed` went. */
static bool add_placed(struct tick_gaps *gaps, struct finder *finder, size_t count, int64_t missed)
{
    int64_t ticked = -missed;
    for (size_t i = 0; i < count; i++)
        ticked += finder->longest[i].length;
    qsort(finder->longest, count, sizeof *finder->longest, by_start);
    gaps->link_slips = (struct slips){0};
    for (const struct stretch *at = finder->longest; at < finder->longest + count; at++) {
        const struct tick_gap gap = {(uint64_t)at->start, (uint64_t)(at->start + at->length),
                                     (uint64_t)CLAMP(ticked / (int64_t)count, 0, at->length)};
        widen(&gaps->link_slips, at->start, at->start + at->length + finder->period);
        if (finder->has_tasks && !at->is_running)
            missed -= at->length - (int64_t)gap.ticked;
        else if (!array_push(&gaps->list, gap))
            return false;
    }
    gaps->missed_count = gaps->list.count;
    gaps->missed = gaps->list.count > 0 ? (uint64_t)MAX(missed, 1) : 0;
    return true;
}

/* The longest gap between two ticks has no place. With tasks, the words may yet show it. */
static void explain_late_tick(struct tick_gaps *gaps, const struct finder *finder)
{
    const uint32_t gap = finder->region->header.longest_gap;
    const int64_t nearly = gap - gap / 16;
    if (finder->has_tasks && MAX(finder->longest_idle, finder->longest_run) >= nearly &&
        finder->pauses.to)
        gaps->link_slips =
            (struct slips){finder->pauses.from, finder->pauses.to + (uint64_t)finder->period};
    const bool may_hide = finder->longest_run >= nearly || finder->processor->cursor;
    if (!gaps->missed && (!finder->has_tasks || (finder->longest_idle < nearly && may_hide)))
        gaps->missed = gap;
}

/* The ticks that were missed before the last one number from `least` to `most`, in time. The two
 * differ by the time since the freeze, in which there may or may not have been any. */
static bool place_missed(struct tick_gaps *gaps, struct finder *finder, int64_t least, int64_t most,
                         bool was_late)
{
    int64_t missed = most;
    size_t count = most >= finder->least ? count_matching(finder, most) : 0;
    if (count == 0 && least >= finder->least)
        count = count_matching(finder, missed = least);
    if (count > 0)
        return add_placed(gaps, finder, count, missed);
    if (least >= finder->skippable + finder->least)
        gaps->missed = (uint64_t)missed;
    if (was_late)
        explain_late_tick(gaps, finder);
    else if (finder->is_silent && !gaps->missed)
        gaps->link_slips.from = (uint64_t)MAX(finder->last_tick - LINK_STEP, 0);
    return true;
}

/* No tick came at the end. Only the time since the last sleep counts, and of that only the time
 * since the last word is unknown. */
static bool place_end(struct tick_gaps *gaps, const struct finder *finder)
{
    const int64_t from = MAX(finder->last_tick + finder->period, finder->last_wake);
    if (!finder->is_silent || finder->end - from < finder->least)
        return true;
    const int64_t last_word = MAX(MAX(from, finder->last_switch), finder->last_task_word);
    gaps->at_end = (uint64_t)(finder->end - from);
    gaps->is_lost = true;
    gaps->is_end_logged = finder->has_tasks && finder->end - last_word < finder->least;
    return gaps->is_end_logged || last_word >= finder->end ||
           array_push(&gaps->list,
                      (struct tick_gap){(uint64_t)last_word, (uint64_t)finder->end, 0});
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

/* A clock that reads nearly a wrap after the last tick was in truth read just before it. */
static uint64_t extend_to(uint64_t end, uint32_t clock, uint32_t last_tick)
{
    const int32_t ahead = (int32_t)(clock - (uint32_t)end);
    return ahead > 0 && last_tick - clock > VPMT_TICK_LIMIT ? end + (uint32_t)ahead : end;
}

uint64_t tick_gaps_last_hook(const struct region *region, uint64_t end)
{
    const uint32_t now = (uint32_t)region->header.now;
    struct region_tasks tasks;
    if (!region_read_tasks(region, &tasks, &(uint32_t){0}))
        return end;
    end = extend_to(end, tasks.head.logged_at, now);
    return tasks.head.interrupt ? extend_to(end, tasks.head.interrupt_since, now) : end;
}

/* In a torn region, it may have come after the end. */
static int64_t time_of_hook(const struct finder *finder, uint32_t clock)
{
    const uint32_t age = (uint32_t)finder->end - clock;
    return finder->region->is_torn && age > INT32_MAX ? finder->end : finder->end - age;
}

/* Whether a node whose tick stands still was at work, or else slept for longer than it may. The
 * interrupt that was being served as the agent read it may be the agent's own. */
static bool read_tasks(struct finder *finder)
{
    const struct region *region = finder->region;
    struct region_tasks tasks;
    finder->has_tasks = region_read_tasks(region, &tasks, &(uint32_t){0});
    finder->served_since = finder->end;
    if (!finder->has_tasks)
        return finder->processor->lanes_on || region->header.config.clock_hz > VPMT_TICK_LIMIT;
    finder->last_task_word = time_of_hook(finder, tasks.head.logged_at);
    if (tasks.head.interrupt)
        finder->served_since = time_of_hook(finder, tasks.head.interrupt_since);
    return finder->processor->lanes_on || (tasks.head.interrupt && !region->is_torn);
}

bool tick_gaps_find(struct tick_gaps *gaps, const struct region *region,
                    const struct region_log *processor, uint64_t log_end, uint64_t link_time)
{
    const struct region_header *header = &region->header;
    const struct vpmt_config *config = &header->config;
    const struct region_log *links = &header->first_logs[VPMT_LINK_LOG(0)];
    const int64_t end = (int64_t)log_end;
    /* Where the tick's rate does not divide the clock's, its period may well be rounded up. */
    struct finder finder = {region, processor,
                            config->tick_hz ? (config->clock_hz - 1) / config->tick_hz + 1 : 0,
                            .least = VPMT_TICK_LIMIT, .end = end};
    if (finder.period)
        finder.least = MAX(MIN(finder.least, config->clock_hz / 2), 4 * finder.period);
    gaps->period = (uint64_t)finder.period;
    gaps->link_slips = anywhere;
    gaps->is_lost = read_tasks(&finder) && header->stands_still;
    const bool counts_ticks = finder.period && !header->reset_count;
    const uint64_t ticked = MIN(header->ticks * gaps->period, LOG_LATEST_TIME);
    const int64_t counted =
        counts_ticks ? (int64_t)MIN(header->opened + ticked, LOG_LATEST_TIME) : 0;

    const int64_t now = (int64_t)MIN(region_now(region, link_time), LOG_LATEST_TIME);
    const int64_t since = since_of(links, end);
    const bool is_now_last_tick = now <= end && !header->reset_count;
    finder.last_tick = is_now_last_tick ? now : find_last_tick(&finder, end, since, counted);
    const int64_t silence = end - finder.last_tick - finder.period;
    /* The words of a torn region may have been read long after its last tick was. */
    finder.is_silent = silence >= finder.least && (!region->is_torn || header->stands_still);

    const int64_t missed =
        counts_ticks ? MAX(now, end) - counted - (silence >= finder.least ? silence : 0) : 0;
    const bool was_late =
        header->longest_gap > (uint64_t)MAX(finder.least, VPMT_TICK_LIMIT) + gaps->period;
    if (adds_up(links, end, link_time) && missed < finder.least && !finder.is_silent && !was_late)
        return true;
    read_stretches(&finder);
    gaps->task_slips = finder.pauses;
    if (finder.longest_idle > VPMT_TICK_LIMIT &&
        (was_late || (finder.is_silent && finder.last_wake > finder.last_tick + VPMT_TICK_LIMIT)))
        gaps->slept = (uint64_t)finder.longest_idle;
    const bool ok = place_missed(gaps, &finder, missed - MAX(now - end, 0), missed, was_late) &&
                    place_end(gaps, &finder);
    if (finder.is_silent && since > finder.last_tick + finder.period)
        gaps->link_slips.to = UINT64_MAX;
    return ok;
}

bool tick_gaps_known_part(const struct tick_gaps *gaps, bool is_link, int64_t shift, size_t index,
                          struct known_part *part)
{
    const struct tick_gap *items = gaps->list.items;
    const size_t count = gaps->list.count;
    /* A log that has slipped is gone through twice: up to the slips, and on from them. */
    const bool is_shifted = index > count;
    index -= is_shifted ? count + 1 : 0;
    if (index > count || (is_shifted && shift == 0))
        return false;
    *part = (struct known_part){index > 0 ? items[index - 1].to : 0,
                                index < count ? items[index].from : UINT64_MAX, 0};
    if (!is_link)
        part->to += index < count ? items[index].ticked : 0;
    else if (index > 0) /* the tick came back within a period */
        part->from += gaps->period;
    if (is_shifted) {
        part->from = MAX(part->from, gaps->link_slips.to);
        part->shift = shift;
    } else if (shift != 0) {
        part->to = MIN(part->to, gaps->link_slips.from);
    }
    return true;
}
