/* Live status and waits, which the logs do not hold. A change takes effect with its last store. */
#include "internal.h"

const struct vpmt_stack_calls *vpmt_stack_calls;

void vpmt_monitor_start(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen) {
        if (monitor->status == VPMT_BOOTING && !monitor->reset_count)
            vpmt_stamp(monitor, &monitor->started);
        vpmt_set_fact(monitor, &monitor->status, VPMT_STARTED);
    }
    vpmt_port_unlock(saved);
    vpmt_monitor_running(monitor);
}

void vpmt_monitor_finish(vpmt_monitor *monitor)
{
    vpmt_monitor_idle(monitor);
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen) {
        vpmt_stamp(monitor, &monitor->finished);
        vpmt_set_fact(monitor, &monitor->status, VPMT_FINISHED);
        monitor->task_limit = 0; /* a kernel may go on, but its tasks' totals must not */
    }
    vpmt_port_unlock(saved);
}

static void set_place(struct vpmt_place *place, uint32_t address)
{
    place->text[0] = '\0';
    place->address = place->check = address;
}

/* Sets more bits in a word of the wait. Its check moves by as much, so it hides no damage. */
static VPMT_SHARED void add_bits(struct vpmt_wait *wait, uint32_t *word, uint32_t bits)
{
    wait->check += bits & ~*word;
    *word |= bits;
}

void vpmt_monitor_wait_on(vpmt_monitor *monitor, vpmt_lanes lanes, uint32_t flags, uint32_t peer,
                          uint32_t address)
{
    const uint64_t all_lanes = lanes >> VPMT_FIRST_LANE_BIT;
    const struct vpmt_wide wide = {(uint32_t)all_lanes, (uint32_t)(all_lanes >> 32)};
    const uint32_t saved = vpmt_port_lock();
    const uint32_t count = monitor->wait_count;
    struct vpmt_wait *wait =
        &vpmt_header(monitor)->waits[count < VPMT_WAITS ? count : VPMT_WAITS - 1];
    VPMT_HOLD(wait);
    if (!monitor->frozen && count >= VPMT_WAITS) {
        add_bits(wait, &wait->lanes.low, wide.low);
        if (VPMT_BANKS > 1)
            add_bits(wait, &wait->lanes.high, wide.high);
        add_bits(wait, &wait->flags, flags | VPMT_WAIT_ANY | VPMT_WAIT_MERGED);
    } else if (!monitor->frozen) {
        wait->lanes = wide;
        wait->flags = flags;
        wait->peer = peer;
        wait->check = vpmt_wait_check(wait);
        set_place(&wait->place, address);
        vpmt_fence();
        /* Otherwise the processor log's last word tells when. */
        if (count == 0 && monitor->config.options & VPMT_MODE_STOP)
            vpmt_stamp(monitor, &monitor->waiting_since);
        vpmt_set_fact(monitor, &monitor->wait_count, count + 1);
    }
    vpmt_port_unlock(saved);
}

#if VPMT_BANKS == 1
void vpmt_monitor_wait(vpmt_monitor *monitor, uint32_t what, uint32_t peer, uint32_t address)
{
    vpmt_monitor_wait_on(monitor, what & ~VPMT_LINK_CLOCK_MASK, what & VPMT_LINK_CLOCK_MASK, peer,
                         address);
}
#endif

void vpmt_monitor_clear_waits(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen)
        vpmt_set_fact(monitor, &monitor->wait_count, 0);
    vpmt_port_unlock(saved);
}

void vpmt_close_logs(vpmt_monitor *monitor, enum vpmt_freeze_cause cause, uint32_t clock)
{
    vpmt_set_time(monitor, &monitor->frozen_at, clock);
    monitor->processor.log.head |= VPMT_HEAD_FROZEN;
    monitor->task_limit = 0;
    vpmt_set_fact(monitor, &monitor->frozen, cause);
}

/* It takes long and needs no lock: until its check is there, the text counts as absent. */
static inline void give_reason(vpmt_monitor *monitor, const char *reason)
{
    monitor->reason_check = vpmt_copy_text(monitor->reason, sizeof monitor->reason, reason);
}

static inline void unlock_with_snapshot(vpmt_monitor *monitor, int is_due, uint32_t was_frozen,
                                        uint32_t saved)
{
    if (is_due && vpmt_stack_calls)
        vpmt_stack_calls->take(monitor, was_frozen != 0, saved);
    else
        vpmt_port_unlock(saved);
}

void vpmt_monitor_freeze(vpmt_monitor *monitor, enum vpmt_freeze_cause cause, const char *reason)
{
    const uint32_t saved = vpmt_port_lock();
    const uint32_t was_frozen = monitor->frozen;
    if (!was_frozen)
        vpmt_close_logs(monitor, cause, vpmt_port_clock(monitor));
    unlock_with_snapshot(monitor, !was_frozen, was_frozen, saved);
    if (!was_frozen && (reason || cause == VPMT_FROZEN_BY_PROGRAM))
        give_reason(monitor, reason);
}

void vpmt_monitor_halt(vpmt_monitor *monitor, const char *reason, uint32_t address)
{
    const uint32_t saved = vpmt_port_lock();
    const uint32_t frozen = monitor->frozen;
    /* After a reset, a frozen log is of the earlier run, so this halt is not added to it. */
    const int counts = !frozen || (frozen == VPMT_FROZEN_BY_PROGRAM &&
                                   monitor->status == VPMT_STARTED && !monitor->reset_count);
    if (counts) {
        if (frozen)
            vpmt_stamp(monitor, &monitor->finished);
        else
            vpmt_close_logs(monitor, VPMT_FROZEN_BY_PROGRAM, vpmt_port_clock(monitor));
        set_place((struct vpmt_place *)&monitor->halt, address);
        vpmt_fence();
        vpmt_set_fact(monitor, &monitor->status, VPMT_HALTED);
    }
    unlock_with_snapshot(monitor, counts, frozen, saved);
    if (counts)
        give_reason(monitor, reason);
}

void vpmt_monitor_name_place(volatile struct vpmt_place *place, const char *text)
{
    place->check = place->address + vpmt_copy_text_end(place->text, sizeof place->text, text);
}

static VPMT_SHARED void add_traffic(vpmt_monitor *monitor, volatile struct vpmt_wide *count,
                                    uint32_t amount)
{
    vpmt_set_guarded(&monitor->traffic_check, &count->low, count->low + amount);
    if (count->low < amount)
        vpmt_set_guarded(&monitor->traffic_check, &count->high, count->high + 1);
}

void vpmt_monitor_count(vpmt_monitor *monitor, enum vpmt_direction direction, uint32_t bytes)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen) {
        add_traffic(monitor, &monitor->traffic[direction].messages, 1);
        add_traffic(monitor, &monitor->traffic[direction].bytes, bytes);
    }
    vpmt_port_unlock(saved);
}
