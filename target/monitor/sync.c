/* Clock sync. A node only compares its clock with its neighbours'; the collector picks the
 * spanning tree, so a dead node cannot cut the others off from the global clock. */
#include "internal.h"

static uint64_t read_time(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    vpmt_advance(monitor, vpmt_port_clock(monitor));
    const uint64_t now = vpmt_wide_get(&monitor->now);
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
    message->link = link;
}

void vpmt_sync_take(vpmt_monitor *monitor, uint32_t link, enum vpmt_sync_phase phase,
                    const struct vpmt_sync *message)
{
    const uint64_t asked = vpmt_wide_get(&message->asked);
    const uint64_t round_trip = read_time(monitor) - asked + 1;
    /* After a reset, the samples from before the run still belong to the log that was kept. */
    if (link >= VPMT_BANK_LINKS || round_trip > UINT32_MAX ||
        (phase == VPMT_SYNC_BEFORE && monitor->reset_count))
        return;
    const uint32_t saved = vpmt_port_lock();
    volatile struct vpmt_neighbour *neighbour = &monitor->neighbours[link];
    volatile struct vpmt_sample *sample = &neighbour->samples[phase];
    /* A sample from long before the log's end says less about drift, however quick it was. */
    const uint64_t end = monitor->frozen ? vpmt_wide_get(&monitor->frozen_at) : asked;
    const int is_old = vpmt_wide_get(&sample->local) + 2 * (uint64_t)monitor->config.clock_hz < end;
    if (!sample->round_trip || round_trip <= sample->round_trip ||
        (is_old && phase == VPMT_SYNC_AFTER)) {
        sample->round_trip = 0;
        neighbour->id = message->id;
        neighbour->link = message->link;
        vpmt_wide_set(&sample->local, asked);
        vpmt_wide_set(&sample->remote, vpmt_wide_get(&message->answered));
        sample->round_trip = (uint32_t)round_trip;
    }
    vpmt_port_unlock(saved);
}
