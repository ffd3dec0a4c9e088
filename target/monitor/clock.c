/* The periodic call. It keeps 64-bit time and totals, measures the peak load, and puts markers in a
 * quiet log before its clock bits can wrap. Each of these takes the lock by itself. */
#include "internal.h"

/* Each lane has its turn once in half a wrap. */
#define LONGEST_STEP (VPMT_STEP_BACK / VPMT_BANK_LANES)

static VPMT_INLINE void mark_quiet_time(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t clock,
                                        uint32_t is_link)
{
    const uint32_t step_bits =
        VPMT_PROCESSOR_STEP_BITS - is_link * (VPMT_PROCESSOR_STEP_BITS - VPMT_LINK_STEP_BITS);
    const uint32_t since = log->since, steps = (clock - since) >> step_bits;
    if (steps == 0)
        return;
    log->since = since + (steps << step_bits);
    const uint32_t empty = is_link ? log->state : since + VPMT_STEP_BACK;
    uint32_t *last = (uint32_t *)vpmt_draft(monitor, log->head) - 1;
    /* A link's marker is full when its count would spill into the state. */
    if (log->marker == log->head && !((*last + steps - empty) >> 2 >> step_bits)) {
        *last += steps;
        return;
    }
    if (!is_link) /* a pair, since position gives the processor's state */
        vpmt_append(monitor, log, empty);
    log->marker = log->head + 4;
    vpmt_append(monitor, log, empty + steps);
}

/* Of one lane, since eight would take long. */
static VPMT_INLINE void raise_high(struct vpmt_log *log, uint32_t clock, uint32_t is_link)
{
    const uint32_t index = is_link ? log->turn++ % VPMT_BANK_LANES : 0;
    struct vpmt_lane *lane = vpmt_lanes_of(log) + index;
    const uint32_t on = is_link ? log->state >> VPMT_LINK_CLOCK_BITS >> index : log->head / 4;
    const uint32_t rise =
        (lane->sum + on % 2 * clock - (lane->high << VPMT_HIGH_SHIFT)) >> VPMT_HIGH_SHIFT;
    lane->high += rise;
    log->check += rise;
}

static VPMT_INLINE void measure_peak(struct vpmt_region *region, struct vpmt_log *log,
                                     uint32_t clock)
{
    const uint32_t period = vpmt_peak_period(region->config.clock_hz), start = region->period_start;
    uint32_t length = clock - start, total = vpmt_lanes_of(log)->sum;
    if (length < period)
        return;
    if (log->head & VPMT_HEAD_RUNNING)
        total += clock;
    else if (log->since - start < period) /* so a sleep with no ticks does not water it down */
        length = period;
    const uint32_t scale = (length >> 20) + 1; /* so that the product fits */
    const uint32_t load = (total - region->period_busy) / scale * VPMT_FULL_LOAD / (length / scale);
    const int is_sound = region->period_check == start + region->period_busy;
    vpmt_begin_period(region, clock, total);
    if (is_sound && log->peak < load * VPMT_BOTH_HALVES)
        log->peak = load * VPMT_BOTH_HALVES;
}

/* The time is about to get a new check, which would hide any damage to it. So that is passed on. */
static VPMT_INLINE void count_tick(struct vpmt_region *region)
{
    if (region->now_check.before != vpmt_sum(&region->now, VPMT_NOW_WORDS) && !region->frozen)
        region->facts_check = (struct vpmt_check){0, 0};
    vpmt_set_guarded(&region->now_check, &region->ticks, region->ticks + 1);
}

/* Takes the lock once for each log. `now` moves last, so that it is no earlier than anything that
 * this has logged. */
static VPMT_INLINE void advance(vpmt_monitor *monitor, const uint32_t *given)
{
    struct vpmt_region *region = vpmt_header(monitor);
    struct vpmt_log *log;
    uint32_t saved, clock,
        index = VPMT_LOGS > VPMT_FIRST_OTHER_LOG && region->more_logs ? VPMT_LOGS
                                                                      : VPMT_FIRST_OTHER_LOG;
    do {
        log = vpmt_find_log(monitor, --index);
        saved = vpmt_port_lock();
        if (!region->frozen && log) {
            clock = given ? *given : vpmt_port_clock(monitor);
            raise_high(log, clock, index > 0);
            mark_quiet_time(monitor, log, clock, index > 0);
        }
        vpmt_port_unlock(saved);
    } while (index > 0);
    saved = vpmt_port_lock();
    if (!given)
        count_tick(region);
    clock = given ? *given : vpmt_port_clock(monitor);
    if (!region->frozen) {
        measure_peak(region, log, clock);
        if (!given && region->longest_gap < clock - region->now.low)
            region->longest_gap = clock - region->now.low;
    }
    vpmt_set_now(monitor, clock);
    vpmt_port_unlock(saved);
}

void vpmt_monitor_tick(vpmt_monitor *monitor)
{
    advance(monitor, 0);
}

void vpmt_advance(vpmt_monitor *monitor, uint32_t clock)
{
    advance(monitor, &clock);
}

static uint64_t end_of_period(vpmt_monitor *monitor)
{
    if (monitor->frozen)
        return vpmt_wide_get(&monitor->now) + VPMT_TICK_LIMIT;
    const uint32_t end = monitor->period_start + vpmt_peak_period(monitor->config.clock_hz);
    return vpmt_wide_get(&monitor->now) + (end - monitor->now.low);
}

uint64_t vpmt_monitor_catch_up(vpmt_monitor *monitor, uint64_t now)
{
    const uint32_t saved = vpmt_port_lock();
    /* The open period ends on time. The later ones have one and the same load. */
    for (uint64_t at = end_of_period(monitor); vpmt_wide_get(&monitor->now) < now;
         at += LONGEST_STEP)
        vpmt_advance(monitor, (uint32_t)(at < now ? at : now));
    const uint64_t due = end_of_period(monitor);
    vpmt_port_unlock(saved);
    return due < now + VPMT_TICK_LIMIT ? due : now + VPMT_TICK_LIMIT;
}
