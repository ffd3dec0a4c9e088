/* Continues a log after a reset. That may have come between any two stores, so this trusts only
 * what the collector would: the log's newest checkpoint, and the words after it. */
#include "internal.h"

struct replay {
    uint64_t time;
    uint32_t state, tail;
    uint32_t damage; /* by which the check is out, and must stay so */
    uint64_t totals[VPMT_BANK_LANES];
};

static const struct vpmt_checkpoint *find_newest(vpmt_monitor *monitor, const struct vpmt_log *log)
{
    for (uint32_t slot = 0; slot < log->layout.segments + log->layout.slots; slot++) {
        const struct vpmt_checkpoint *checkpoint = vpmt_checkpoint_at(monitor, log, slot);
        if (checkpoint->number == log->count && checkpoint->tail &&
            checkpoint->seal ==
                vpmt_checkpoint_seal(checkpoint, checkpoint->tail, log->layout.salt))
            return checkpoint;
    }
    return 0;
}

static uint32_t check_of(const struct vpmt_log *log, uint32_t state, const struct vpmt_lane *lanes)
{
    return vpmt_totals_check(log->layout.salt, state, lanes, vpmt_lane_count(log));
}

static void begin_replay(struct replay *replay, vpmt_monitor *monitor, struct vpmt_log *log)
{
    const struct vpmt_checkpoint *newest = find_newest(monitor, log);
    const struct vpmt_lane *lanes = newest ? (const struct vpmt_lane *)(newest + 1) : 0;
    replay->time = vpmt_wide_get(newest ? &newest->time : &monitor->opened);
    replay->state = newest ? newest->state >> VPMT_LINK_CLOCK_BITS : 0;
    replay->tail = newest ? newest->tail : log->layout.start;
    replay->damage = newest ? newest->check - check_of(log, newest->state, lanes) : 0;
    for (uint32_t lane = 0; lane < VPMT_BANK_LANES; lane++)
        replay->totals[lane] = 0;
    for (uint32_t lane = 0; lane < vpmt_lane_count(log); lane++) {
        const uint32_t clock = (replay->state >> lane & 1) * (uint32_t)replay->time;
        replay->totals[lane] = newest ? vpmt_lane_total(&lanes[lane], clock) : 0;
        vpmt_lanes_of(log)[lane].falls = newest ? lanes[lane].falls : 0;
    }
}

static void replay_word(struct replay *replay, vpmt_monitor *monitor, struct vpmt_log *log)
{
    const uint64_t before = replay->time;
    const uint32_t old = replay->state, tail = replay->tail;
    replay->state =
        vpmt_read_word(vpmt_is_link_log(log), tail, *vpmt_word(monitor, tail), old, &replay->time);
    replay->tail = tail + 4 == log->layout.end ? log->layout.start : tail + 4;
    for (uint32_t lane = 0; lane < vpmt_lane_count(log); lane++) {
        if (old >> lane & 1)
            replay->totals[lane] += replay->time - before;
        if (vpmt_is_link_log(log))
            vpmt_lanes_of(log)[lane].falls += (old & ~replay->state) >> lane & 1;
    }
}

/* Makes the log ready for more words, and returns the time that they add up to. */
static uint64_t reopen(vpmt_monitor *monitor, struct vpmt_log *log)
{
    log->head &= ~VPMT_HEAD_FROZEN;
    vpmt_wrap(monitor, log);
    const int is_full = log->laps && monitor->config.options & VPMT_MODE_STOP;
    const uint32_t last = is_full ? log->layout.end - VPMT_SCRATCH_BYTES : log->head;
    struct replay replay;
    begin_replay(&replay, monitor, log);
    for (uint32_t at = log->layout.start; at < log->layout.end && replay.tail != last; at += 4)
        replay_word(&replay, monitor, log);
    if (!vpmt_is_link_log(log) && !is_full && vpmt_lanes_on(log) != replay.state)
        vpmt_append(monitor, log,
                    (uint32_t)replay.time + VPMT_STEP_BACK); /* ends a pair of markers */
    struct vpmt_lane *lanes = vpmt_lanes_of(log);
    for (uint32_t lane = 0; lane < vpmt_lane_count(log); lane++) {
        lanes[lane].sum =
            (uint32_t)(replay.totals[lane] - (replay.state >> lane & 1) * replay.time);
        lanes[lane].high = (uint32_t)(replay.totals[lane] >> VPMT_HIGH_SHIFT);
    }
    log->state = vpmt_is_link_log(log) ? replay.state << VPMT_LINK_CLOCK_BITS : 0;
    log->check = check_of(log, log->state, lanes) + replay.damage;
    log->since = (uint32_t)replay.time;
    log->marker = 0;
    return replay.time;
}

static void set_wide(vpmt_monitor *monitor, volatile struct vpmt_wide *fact, uint64_t value)
{
    vpmt_set_fact(monitor, &fact->low, (uint32_t)value);
    vpmt_set_fact(monitor, &fact->high, (uint32_t)(value >> 32));
}

/* Logs that the node came up idle, with no link in use. A node that is reset over and over may call
 * no hook at all, so this also takes any checkpoint that is due. */
static void end_activity(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t clock)
{
    if (vpmt_lanes_on(log))
        vpmt_append(monitor, log, vpmt_is_link_log(log) ? clock & VPMT_LINK_CLOCK_MASK : clock);
    const uint64_t time = reopen(monitor, log);
    if (log->head >= log->limit) {
        vpmt_wide_set(&monitor->now, time);
        vpmt_end_segment(monitor, log, vpmt_port_lock());
    }
}

/* Damage must not decide where the next words go, nor how much time there is to catch up on. */
static int is_sound(vpmt_monitor *monitor)
{
    const uint32_t facts = vpmt_sum(&monitor->wait_count, VPMT_FACTS_WORDS);
    if ((facts != monitor->facts_check.before && facts != monitor->facts_check.after) ||
        monitor->now.high >> 30)
        return 0;
    for (uint32_t index = 0; index < VPMT_LOGS; index++) {
        const struct vpmt_log *log = vpmt_find_log(monitor, index);
        if (log &&
            (log->layout.seal != vpmt_layout_seal(&log->layout) || log->head < log->layout.start ||
             (log->head & ~VPMT_HEAD_FROZEN) > log->layout.end))
            return 0;
    }
    return 1;
}

void vpmt_monitor_continue(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    if (monitor->frozen && monitor->reset_count && is_sound(monitor)) {
        uint64_t down = vpmt_wide_get(&monitor->frozen_at), up = vpmt_wide_get(&monitor->now);
        for (uint32_t index = 0; index < VPMT_LOGS; index++) {
            struct vpmt_log *log = vpmt_find_log(monitor, index);
            const uint64_t last_word = log ? reopen(monitor, log) : 0;
            down = last_word > down ? last_word : down;
        }
        while (up <= down)
            up += UINT64_C(1) << 32;
        volatile struct vpmt_reset *reset =
            &monitor->resets[(monitor->reset_count - 1) % VPMT_RESETS];
        set_wide(monitor, &reset->down, down);
        set_wide(monitor, &reset->up, up);
        /* A halt's reason and place stay, until another halt or the program's freeze. */
        if (monitor->frozen == VPMT_FROZEN_BY_PROGRAM && monitor->status != VPMT_HALTED)
            monitor->reason[0] = '\0';
        vpmt_set_fact(monitor, &monitor->status, VPMT_BOOTING);
        vpmt_set_fact(monitor, &monitor->wait_count, 0);
        vpmt_set_fact(monitor, &monitor->frozen, VPMT_NOT_FROZEN);
        monitor->period_start = (uint32_t)down;
        vpmt_advance(monitor, (uint32_t)down);
        for (uint32_t index = 0; index < VPMT_LOGS; index++)
            if (vpmt_find_log(monitor, index))
                end_activity(monitor, vpmt_find_log(monitor, index), (uint32_t)down);
        vpmt_begin_period(vpmt_header(monitor), (uint32_t)down, monitor->processor.lane.sum);
        vpmt_wide_set(&monitor->now, down);
        vpmt_monitor_catch_up(monitor, up);
    }
    vpmt_port_unlock(saved);
}
