/* The hot path: lock, guard against a repeat, store, and check for the end of a block.
 * The clock is read inside the lock, so that words are in order of time. */
#include "internal.h"

#define GUARD (VPMT_HEAD_FROZEN | VPMT_HEAD_RUNNING)

/* Kept apart, so that the common path needs no stack frame. */
static __attribute__((noinline)) void end_block_and_unlock(vpmt_monitor *monitor, uint32_t saved,
                                                           enum vpmt_log_index index)
{
    vpmt_log_end_block(monitor, &monitor->logs[index]);
    vpmt_port_unlock(saved);
}

/* A build for speed inlines vpmt_log_append() into each hook, at some cost in flash. */
static inline void append_and_unlock(vpmt_monitor *monitor, enum vpmt_log_index index,
                                     uint32_t head, uint32_t word, int may_end_block,
                                     uint32_t saved)
{
    if (VPMT_IS_SMALL_BUILD) {
        vpmt_log_append(monitor, &monitor->logs[index], word);
    } else {
        *vpmt_word(monitor, head) = word;
        vpmt_fence(); /* or GCC adds early, and spills a register */
        monitor->logs[index].head = head += 4;
        if (__builtin_expect(may_end_block && head % VPMT_BLOCK_BYTES == 0, 0)) {
            end_block_and_unlock(monitor, saved, index);
            return;
        }
    }
    vpmt_port_unlock(saved);
}

/* `from` is the running bit that the head must have. Adding is the quickest way to flip it. */
static VPMT_SHARED void switch_processor(vpmt_monitor *monitor, uint32_t from)
{
    const uint32_t saved = vpmt_port_lock();
    const uint32_t head = monitor->logs[VPMT_PROCESSOR_LOG].head;
    /* A block holds an even number of words, so only going idle can end one. */
    if (__builtin_expect(((head + from) & GUARD) == 0, 1))
        append_and_unlock(monitor, VPMT_PROCESSOR_LOG, head, vpmt_port_clock(monitor), from != 0,
                          saved);
    else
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
    vpmt_live_log *log = &monitor->logs[VPMT_PROCESSOR_LOG];
    /* The interrupt may have been the tick, and no word may be older than that. */
    const uint32_t last_tick = monitor->now.low;
    if ((log->head & GUARD) == 0)
        vpmt_log_append(monitor, log, (clock - last_tick) & VPMT_STEP_BACK ? last_tick : clock);
    vpmt_port_unlock(saved);
}

static VPMT_SHARED void change_links(vpmt_monitor *monitor, uint32_t set, uint32_t clear)
{
    const uint32_t saved = vpmt_port_lock();
    vpmt_live_log *log = &monitor->logs[VPMT_LINK_LOG];
    const uint32_t old = log->state;
    const uint32_t state = (old | set) & ~clear;
    const uint32_t head = log->head;
    if (state == old || head & VPMT_HEAD_FROZEN) {
        vpmt_port_unlock(saved);
        return;
    }
    log->state = state;
    append_and_unlock(monitor, VPMT_LINK_LOG, head,
                      state | (vpmt_port_clock(monitor) & VPMT_LINK_CLOCK_MASK), 1, saved);
}

void vpmt_monitor_link_begin(vpmt_monitor *monitor, vpmt_lanes lanes)
{
    change_links(monitor, (uint32_t)(lanes >> VPMT_FIRST_LANE_BIT << VPMT_LINK_CLOCK_BITS), 0);
}

void vpmt_monitor_link_end(vpmt_monitor *monitor, vpmt_lanes lanes)
{
    change_links(monitor, 0, (uint32_t)(lanes >> VPMT_FIRST_LANE_BIT << VPMT_LINK_CLOCK_BITS));
}
