/* The hot path: lock, guard against a repeat, store the word, add it to the totals, and check for
 * the end of a segment. The clock is read inside the lock, so that words are in order of time. */
#include "internal.h"

#define FIRST_BANK ((vpmt_lanes)0xFF << VPMT_FIRST_LANE_BIT)

/* `from` is the running bit that the head must have. Adding is the quickest way to flip it. */
static VPMT_SHARED void switch_processor(vpmt_monitor *monitor, uint32_t from)
{
    struct vpmt_log *log = &vpmt_header(monitor)->processor.log;
    if (VPMT_IS_SMALL_BUILD)
        VPMT_HOLD(log);
    const uint32_t saved = vpmt_port_lock();
    if (__builtin_expect(((log->head + from) & VPMT_HEAD_GUARD) == 0, 1)) {
        const uint32_t head = vpmt_store_switch(monitor, log, vpmt_port_clock(monitor), from != 0);
        /* A segment holds an even number of words, so only going idle can end one. */
        if (__builtin_expect(from && head >= log->limit, 0)) {
            vpmt_end_segment(monitor, log, saved);
            return;
        }
    }
    vpmt_port_unlock(saved);
}

void vpmt_monitor_running(vpmt_monitor *monitor)
{
    switch_processor(monitor, 0);
}

void vpmt_monitor_idle(vpmt_monitor *monitor)
{
    switch_processor(monitor, VPMT_HEAD_RUNNING);
}

void vpmt_monitor_woke(vpmt_monitor *monitor, uint32_t clock)
{
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_log *log = &vpmt_header(monitor)->processor.log;
    /* The interrupt may have been the tick, or have logged its own time. No word may be older. */
    clock = vpmt_later(vpmt_later(clock, monitor->now.low), log->since);
    if ((log->head & VPMT_HEAD_GUARD) == 0)
        vpmt_store_switch(monitor, log, clock, 0);
    vpmt_port_unlock(saved);
}

static VPMT_INLINE struct vpmt_lane *lane_of(struct vpmt_log *log, uint32_t bit)
{
    return vpmt_lanes_of(log) + (VPMT_BANK_LANES - 1) - __builtin_clz(bit);
}

/* `bit` is one lane as it stands in a word, or none. */
static VPMT_INLINE void change_lane(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t bit,
                                    uint32_t falls)
{
    const uint32_t saved = vpmt_port_lock();
    const uint32_t old = log->state, check = log->check, state = old ^ bit;
    if (__builtin_expect((falls ? old : state) & bit && !monitor->frozen, 1)) {
        const uint32_t clock = vpmt_port_clock(monitor), limit = log->limit;
        const uint32_t head =
            vpmt_store_word(monitor, log, log->head, state | (clock & VPMT_LINK_CLOCK_MASK), clock);
        const uint32_t change = falls ? clock : -clock;
        log->state = state;
        log->check = check + change + (falls ? 1 - bit : bit);
        struct vpmt_lane *lane = lane_of(log, bit);
        VPMT_HOLD(lane);
        lane->sum += change;
        lane->falls += falls;
        if (__builtin_expect(head >= limit, 0)) {
            vpmt_end_segment(monitor, log, saved);
            return;
        }
    }
    vpmt_port_unlock(saved);
}

/* Each lane gets a word and a lock of its own, so interrupts wait no longer for many than for one.
 */
static __attribute__((noinline)) void change_each(vpmt_monitor *monitor, struct vpmt_log *log,
                                                  uint32_t bits, uint32_t falls)
{
    for (; bits; bits &= bits - 1) {
        const uint32_t bit = bits & -bits;
        if (VPMT_IS_SMALL_BUILD) {
            change_lane(monitor, log, bit, falls);
            continue;
        }
        /* Whatever is settled before the lock is taken keeps no interrupt waiting. */
        __asm__ volatile("" ::"r"(lane_of(log, bit)));
        if (falls)
            change_lane(monitor, log, bit, 1);
        else
            change_lane(monitor, log, bit, 0);
    }
}

static __attribute__((noinline)) void change_any(vpmt_monitor *monitor, vpmt_lanes lanes,
                                                 uint32_t falls)
{
#if VPMT_BANKS > 1
    for (uint32_t bank = 0; lanes; bank++, lanes >>= VPMT_BANK_LANES) {
        const uint32_t bits = (uint32_t)lanes << VPMT_LINK_CLOCK_BITS;
        struct vpmt_log *log = bits ? vpmt_find_log(monitor, VPMT_LINK_LOG(bank)) : 0;
        if (log)
            change_each(monitor, log, bits, falls);
        else if (bits && !falls)
            monitor->unlogged |= VPMT_UNLOGGED_LINK;
    }
#else
    if (!falls && lanes & VPMT_LINK_CLOCK_MASK)
        monitor->unlogged |= VPMT_UNLOGGED_LINK;
    change_each(monitor, &vpmt_header(monitor)->first_bank.log, lanes & ~VPMT_LINK_CLOCK_MASK,
                falls);
#endif
}

/* A build for speed takes one lane of the first bank straight to its log. */
static VPMT_INLINE void change_lanes(vpmt_monitor *monitor, vpmt_lanes lanes, uint32_t falls)
{
    const vpmt_lanes others = (lanes - 1) | (falls && VPMT_BANKS == 1 ? 0 : ~FIRST_BANK);
    if (!VPMT_IS_SMALL_BUILD && __builtin_expect(!(lanes & others), 1))
        change_lane(monitor, &vpmt_header(monitor)->first_bank.log,
                    (uint32_t)lanes << (VPMT_LINK_CLOCK_BITS - VPMT_FIRST_LANE_BIT), falls);
    else
        change_any(monitor, lanes, falls);
}

void vpmt_monitor_link_begin(vpmt_monitor *monitor, vpmt_lanes lanes)
{
    change_lanes(monitor, lanes, 0);
}

void vpmt_monitor_link_end(vpmt_monitor *monitor, vpmt_lanes lanes)
{
    change_lanes(monitor, lanes, 1);
}

void vpmt_monitor_bus(vpmt_monitor *monitor, uint32_t link, enum vpmt_bus_use use)
{
    struct vpmt_log *log = vpmt_look_up_log(monitor, VPMT_BUS_LOG(link / VPMT_BANK_LINKS));
    const uint32_t waiting = 1U << VPMT_LINK_CLOCK_BITS << link % VPMT_BANK_LINKS,
                   sending = waiting << VPMT_BANK_LINKS;
    const uint32_t on = use == VPMT_BUS_WAITING ? waiting : use == VPMT_BUS_SENDING ? sending : 0;
    if (!log) {
        monitor->unlogged |= VPMT_UNLOGGED_LINK;
        return;
    }
    /* The clock runs on between the two words, and a gap would part a wait from its transfer. */
    change_each(monitor, log, on, 0);
    change_each(monitor, log, (waiting | sending) & ~on, 1);
}
