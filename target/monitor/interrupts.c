/* Interrupts. Each one's total is exact, but words for every brief one would flood the rings. So
 * brief ones save their time up, and the logs show it in one piece once it comes to a millisecond.
 */
#include "tasks_internal.h"

#define BRIEF_SHIFT 13 /* of a second: about 120 us */
#define PIECE_SHIFT 10

/* Beside an interrupt: it goes on after one that was nested in it. */
#define RESUMED 0x100U

/* Charges the interrupt up to now, and returns by how much. */
static VPMT_SHARED uint32_t charge_interrupt(vpmt_monitor *monitor, struct vpmt_tasks *tasks,
                                             uint32_t clock)
{
    const uint32_t busy = vpmt_busy_at(monitor, clock), length = clock - tasks->interrupt_since,
                   logged = busy - tasks->interrupt_busy;
    tasks->interrupt_since = clock;
    tasks->interrupt_busy = busy;
    if (!tasks->interrupt)
        return 0;
    struct vpmt_task *task = vpmt_record(tasks, tasks->interrupt);
    task->sum += length;
    task->stamp = clock;
    task->owed[0] += length - logged;
    vpmt_record(tasks, tasks->current)->sum -= logged;
    return length;
}

static inline uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* How much of the interrupt's time to log as ending now. No word may precede an earlier one. */
static uint32_t take_due(vpmt_monitor *monitor, struct vpmt_tasks *tasks, uint32_t length)
{
    const struct vpmt_region *region = vpmt_header(monitor);
    const uint32_t clock = tasks->interrupt_since, hz = region->config.clock_hz;
    const uint32_t is_running = region->processor.log.head / VPMT_HEAD_RUNNING % 2;
    uint32_t *owed = &vpmt_record(tasks, tasks->interrupt)->owed[is_running];
    *owed += is_running * length;
    uint32_t due = length > hz >> BRIEF_SHIFT ? least(length, *owed) : *owed;
    if ((length <= hz >> BRIEF_SHIFT && due <= hz >> PIECE_SHIFT) ||
        region->status == VPMT_FINISHED)
        return 0;
    due = least(due, least(clock - tasks->logged_at, clock - region->processor.log.since));
    *owed -= is_running * due;
    return due;
}

/* It takes the lock in steps, since a checkpoint may fall due. */
static __attribute__((noinline)) void log_piece(vpmt_monitor *monitor, struct vpmt_tasks *tasks,
                                                uint32_t due, uint32_t saved)
{
    struct vpmt_log *log = &vpmt_header(monitor)->processor.log;
    const uint32_t start = tasks->interrupt_since - due;
    const int was_idle = !(log->head & VPMT_HEAD_RUNNING);
    vpmt_log_task(monitor, tasks->interrupt, start);
    if (was_idle)
        vpmt_store_switch(monitor, log, start, 0);
    vpmt_port_unlock(saved);
    if (was_idle)
        vpmt_monitor_idle(monitor);
    vpmt_port_lock();
    if (monitor->frozen)
        return;
    charge_interrupt(monitor, tasks, vpmt_port_clock(monitor));
    vpmt_log_task(monitor, tasks->current, tasks->interrupt_since);
}

uint32_t vpmt_interrupt_switch(vpmt_monitor *monitor, uint32_t interrupt)
{
    if (!monitor)
        return 0;
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_live_tasks(monitor);
    const uint32_t outer = tasks ? tasks->interrupt : 0;
    if (tasks) {
        const uint32_t length = charge_interrupt(monitor, tasks, vpmt_port_clock(monitor));
        const uint32_t due = outer ? take_due(monitor, tasks, length) : 0;
        if (due)
            log_piece(monitor, tasks, due, saved);
        tasks->interrupt = interrupt & ~RESUMED;
        if (interrupt - 1 < RESUMED - 1)
            vpmt_record(tasks, interrupt)->switches++;
    }
    vpmt_port_unlock(saved);
    return outer | RESUMED;
}

uint32_t vpmt_interrupt_served(vpmt_monitor *monitor)
{
    const struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    return tasks && !monitor->frozen ? tasks->interrupt : 0;
}
