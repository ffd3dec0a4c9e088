/* Clock sync. A node only compares its clock with its neighbours'; the collector picks the
 * spanning tree, so a dead node cannot cut the others off from the global clock. */
#include "internal.h"

static uint64_t read_time(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    const uint32_t clock = vpmt_port_clock(monitor);
    const uint64_t now = (uint64_t)vpmt_wraps_at(monitor, clock) << 32 | clock;
    vpmt_port_unlock(saved);
    return now;
}

void vpmt_sync_ask(vpmt_monitor *monitor, struct vpmt_sync *message)
{
    vpmt_wide_set(&message->answered, 0);
    message->id = message->link = 0;
    vpmt_wide_set(&message->asked, read_time(monitor));
}

void vpmt_sync_answer(vpmt_monitor *monitor, uint32_t link, struct vpmt_sync *message)
{
    vpmt_wide_set(&message->answered, read_time(monitor));
    message->id = monitor->config.id;
    message->link = link < VPMT_LINKS ? link : VPMT_NO_LINK;
}

void vpmt_sync_take(vpmt_monitor *monitor, uint32_t link, enum vpmt_sync_phase phase,
                    const struct vpmt_sync *message)
{
    const uint64_t asked = vpmt_wide_get(&message->asked), elapsed = read_time(monitor) - asked;
    struct vpmt_sample *sample = (struct vpmt_sample *)vpmt_samples_of(monitor, link);
    /* After a reset, the samples from before the run still belong to the log that was kept. */
    if (!sample || elapsed >> 31 || (phase == VPMT_SYNC_BEFORE && monitor->reset_count))
        return;
    const uint32_t round_trip = (uint32_t)elapsed + 1;
    sample += phase;
    VPMT_HOLD(sample);
    const uint32_t saved = vpmt_port_lock();
    /* Samples that lie far apart say more about drift, however quick others were. */
    const uint64_t end = monitor->frozen ? vpmt_wide_get(&monitor->frozen_at) : asked;
    const int is_old = vpmt_wide_get(&sample->local) + 2 * (uint64_t)monitor->config.clock_hz < end;
    if (!sample->round_trip || sample->id != message->id ||
        (is_old ? phase == VPMT_SYNC_AFTER : round_trip <= sample->round_trip)) {
        sample->round_trip = 0;
        vpmt_fence();
        /* The message has the same fields, in the same order. */
        vpmt_copy_words(&sample->local, message, sizeof *message / 4);
        sample->check = vpmt_sum_of(sample, sizeof *sample / 4 - 1) + round_trip;
        vpmt_fence();
        sample->round_trip = round_trip;
    }
    vpmt_port_unlock(saved);
}
