/* Live status and waits, which the logs do not hold. A change takes effect with its last store. */
#include "internal.h"

void vpmt_monitor_start(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen) {
        if (monitor->status == VPMT_BOOTING && !monitor->reset_count)
            vpmt_stamp(monitor, &monitor->started);
        monitor->status = VPMT_STARTED;
        vpmt_monitor_running(monitor);
    }
    vpmt_port_unlock(saved);
}

void vpmt_monitor_finish(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen) {
        vpmt_monitor_idle(monitor);
        vpmt_stamp(monitor, &monitor->finished);
        monitor->status = VPMT_FINISHED;
    }
    vpmt_port_unlock(saved);
}

void vpmt_monitor_wait_on(vpmt_monitor *monitor, vpmt_lanes lanes, uint32_t flags, uint32_t peer,
                          uint32_t address)
{
    const uint32_t what = (uint32_t)(lanes >> VPMT_FIRST_LANE_BIT << VPMT_LINK_CLOCK_BITS) | flags;
    const uint32_t saved = vpmt_port_lock();
    const uint32_t count = monitor->wait_count;
    if (!monitor->frozen && count == VPMT_WAITS) {
        monitor->waits[count - 1].what |= what | VPMT_WAIT_ANY | VPMT_WAIT_MERGED;
    } else if (!monitor->frozen) {
        volatile struct vpmt_wait *wait = &monitor->waits[count];
        if (count == 0)
            vpmt_stamp(monitor, &monitor->waiting_since);
        wait->what = what;
        wait->peer = peer;
        wait->place.address = address;
        wait->place.text[0] = '\0';
        monitor->wait_count = count + 1;
    }
    vpmt_port_unlock(saved);
}

void vpmt_monitor_clear_waits(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen)
        monitor->wait_count = 0;
    vpmt_port_unlock(saved);
}

void vpmt_close_logs(vpmt_monitor *monitor, enum vpmt_freeze_cause cause)
{
    monitor->logs[VPMT_PROCESSOR_LOG].head |= VPMT_HEAD_FROZEN;
    monitor->logs[VPMT_LINK_LOG].head |= VPMT_HEAD_FROZEN;
    monitor->frozen = cause;
}

void vpmt_monitor_freeze(vpmt_monitor *monitor, enum vpmt_freeze_cause cause, const char *reason)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen) {
        vpmt_stamp(monitor, &monitor->frozen_at);
        vpmt_copy_text(monitor->reason, sizeof monitor->reason, reason);
        vpmt_close_logs(monitor, cause);
    }
    vpmt_port_unlock(saved);
}

void vpmt_monitor_halt(vpmt_monitor *monitor, const char *reason, uint32_t address)
{
    const uint32_t saved = vpmt_port_lock();
    const uint32_t frozen = monitor->frozen;
    /* After a reset, a frozen log is of the earlier run, so this halt is not added to it. */
    if (!frozen || (frozen == VPMT_FROZEN_BY_PROGRAM && monitor->status == VPMT_STARTED &&
                    !monitor->reset_count)) {
        vpmt_stamp(monitor, frozen ? &monitor->finished : &monitor->frozen_at);
        vpmt_copy_text(monitor->reason, sizeof monitor->reason, reason);
        vpmt_close_logs(monitor, VPMT_FROZEN_BY_PROGRAM);
        monitor->halt.address = address;
        monitor->status = VPMT_HALTED;
    }
    vpmt_port_unlock(saved);
}

void vpmt_monitor_name_place(volatile struct vpmt_place *place, const char *text)
{
    vpmt_copy_text_end(place->text, sizeof place->text, text);
}

void vpmt_monitor_count(vpmt_monitor *monitor, enum vpmt_direction direction, uint32_t bytes)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen) {
        volatile struct vpmt_traffic *traffic = &monitor->traffic[direction];
        vpmt_wide_set(&traffic->messages, vpmt_wide_get(&traffic->messages) + 1);
        vpmt_wide_set(&traffic->bytes, vpmt_wide_get(&traffic->bytes) + bytes);
    }
    vpmt_port_unlock(saved);
}
