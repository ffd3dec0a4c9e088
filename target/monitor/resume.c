/* Continues a log after a reset. That may have come between any two stores, so this trusts only
 * what the collector would: the log's words. */
#include "internal.h"

/* Makes the log ready for more words, and returns the time that they add up to. */
static uint64_t reopen(vpmt_monitor *monitor, vpmt_live_log *log)
{
    const int is_link = vpmt_is_link_log(monitor, log);
    log->head &= ~VPMT_HEAD_FROZEN;
    if (log->head % VPMT_BLOCK_BYTES == 0 && log->head != log->start)
        vpmt_log_end_block(monitor, log);

    const volatile struct vpmt_checkpoint *cursor = vpmt_at(monitor, log->cursor);
    uint64_t time = vpmt_wide_get(&cursor->time);
    uint32_t state = cursor->state, offset = cursor->tail;
    for (uint32_t left = vpmt_log_used(log, offset); left > 0; left -= 4) {
        state = vpmt_read_word(is_link, offset, *vpmt_word(monitor, offset), state, &time);
        offset = offset + 4 == log->end ? log->start : offset + 4;
    }
    log->state = is_link ? state << VPMT_LINK_CLOCK_BITS : 0;
    log->since = (uint32_t)time;
    log->seen = log->head;
    log->marker = 0;
    return time;
}

/* Logs that the node came up idle, with no link in use. */
static void end_activity(vpmt_monitor *monitor, uint32_t clock)
{
    vpmt_live_log *processor = &monitor->logs[VPMT_PROCESSOR_LOG];
    vpmt_live_log *links = &monitor->logs[VPMT_LINK_LOG];
    vpmt_advance(monitor, clock);
    if (processor->head & VPMT_HEAD_RUNNING)
        vpmt_log_append(monitor, processor, clock);
    if (links->state) {
        links->state = 0;
        vpmt_log_append(monitor, links, clock & VPMT_LINK_CLOCK_MASK);
    }
}

void vpmt_monitor_continue(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    if (monitor->frozen && monitor->reset_count) {
        uint64_t down = vpmt_wide_get(&monitor->frozen_at), up = vpmt_wide_get(&monitor->now);
        for (uint32_t i = 0; i < 2; i++) {
            const uint64_t last_word = reopen(monitor, &monitor->logs[i]);
            down = last_word > down ? last_word : down;
        }
        while (up <= down)
            up += UINT64_C(1) << 32;
        volatile struct vpmt_reset *reset =
            &monitor->resets[(monitor->reset_count - 1) % VPMT_RESETS];
        vpmt_wide_set(&reset->down, down);
        vpmt_wide_set(&reset->up, up);
        vpmt_wide_set(&monitor->now, down);
        monitor->status = VPMT_BOOTING;
        monitor->wait_count = 0;
        monitor->frozen = VPMT_NOT_FROZEN;
        monitor->reason[0] = '\0';
        end_activity(monitor, (uint32_t)down);
        vpmt_monitor_catch_up(monitor, up);
    }
    vpmt_port_unlock(saved);
}
