/* Interrupts. Each one's total is exact, but words for every brief one would flood the rings. So
 * brief ones save their time up, and the logs show it in one piece once it comes to a millisecond.
 */
#include "tasks_internal.h"

#define BRIEF_SHIFT 13 /* of a second: about 120 us */
#define PIECE_SHIFT 10

/* Beside an interrupt: it goes on after one that was nested in it. */
#define RESUMED 0x100U

/* Charges the interrupt that is being served up to now, and returns by how much. */
static VPMT_SHARED uint32_t charge_interrupt(vpmt_monitor *monitor, struct vpmt_tasks *tasks)
{
    const uint32_t clock = vpmt_port_clock(monitor), busy = vpmt_busy_at(monitor, clock);
    const uint32_t length = clock - tasks->interrupt_since, logged = busy - tasks->interrupt_busy;
    struct vpmt_task *task = vpmt_record(tasks, tasks->interrupt);
    tasks->interrupt_since = clock;
    tasks->interrupt_busy = busy;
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

/* Logs that much of the interrupt's time, as ending now. It takes the lock in steps, since a
 * checkpoint may fall due. */
static __attribute__((noinline)) void log_piece(vpmt_monitor *monitor, uint32_t due, uint32_t saved)
{
    struct vpmt_tasks *tasks = vpmt_tasks_of(monitor);
    struct vpmt_log *log = &vpmt_header(monitor)->processor.log;
    const uint32_t clock = tasks->interrupt_since;
    const int was_idle = !(log->head & VPMT_HEAD_RUNNING);
    vpmt_store_task_word(monitor, tasks, tasks->interrupt, clock - due);
    if (was_idle)
        vpmt_store_switch(monitor, log, clock - due, 0);
    else
        vpmt_record(tasks, tasks->interrupt)->owed[1] -= due;
    vpmt_port_unlock(saved);
    if (was_idle)
        vpmt_monitor_idle(monitor);
    vpmt_port_lock();
    if (!vpmt_prepare_tasks(monitor) || !tasks->interrupt)
        return;
    charge_interrupt(monitor, tasks);
    vpmt_store_task_word(monitor, tasks, tasks->current, tasks->interrupt_since);
}

/* No word may precede an earlier one, so a piece must fit in the time since the last. The more that
 * is owed, the shorter a piece will do. Less than nothing is owed if vpmt_monitor_woke() has logged
 * more than the interrupt's time. */
static VPMT_INLINE uint32_t find_due(const struct vpmt_region *region,
                                     const struct vpmt_tasks *tasks, uint32_t length, uint32_t owed)
{
    const uint32_t hz = region->config.clock_hz, clock = tasks->interrupt_since;
    const int is_brief = length <= hz >> BRIEF_SHIFT;
    if (__builtin_expect(is_brief && owed <= hz >> PIECE_SHIFT, 1) || owed & VPMT_STEP_BACK ||
        region->status == VPMT_FINISHED)
        return 0;
    const uint32_t room = least(clock - tasks->logged_at, clock - region->processor.log.since);
    if (is_brief && room + owed / 4 < hz >> PIECE_SHIFT)
        return 0;
    return least(room, is_brief ? owed : least(length, owed));
}

static VPMT_INLINE void leave(vpmt_monitor *monitor, struct vpmt_tasks *tasks, uint32_t saved)
{
    const struct vpmt_region *region = vpmt_header(monitor);
    struct vpmt_task *task = vpmt_record(tasks, tasks->interrupt);
    const uint32_t length = charge_interrupt(monitor, tasks);
    uint32_t owed = task->owed[0];
    if (region->processor.log.head & VPMT_HEAD_RUNNING)
        owed = task->owed[1] += length;
    const uint32_t due = find_due(region, tasks, length, owed);
    if (due)
        log_piece(monitor, due, saved);
}

uint32_t vpmt_interrupt_switch(vpmt_monitor *monitor, uint32_t interrupt)
{
    if (!monitor)
        return 0;
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_tasks_of(monitor);
    /* With no tasks the limit is 0. Making room is a step of its own, since a piece may follow. */
    while (__builtin_expect(tasks->head >= monitor->task_limit, 0)) {
        const int is_live = vpmt_prepare_tasks(monitor);
        vpmt_port_unlock(saved);
        if (!is_live)
            return RESUMED;
        vpmt_port_lock();
    }
    const uint32_t outer = tasks->interrupt;
    if (outer) {
        leave(monitor, tasks, saved);
    } else {
        tasks->interrupt_since = vpmt_port_clock(monitor);
        tasks->interrupt_busy = vpmt_busy_at(monitor, tasks->interrupt_since);
    }
    tasks->interrupt = interrupt & ~RESUMED;
    if (interrupt - 1 < RESUMED - 1)
        vpmt_record(tasks, interrupt)->switches++;
    vpmt_port_unlock(saved);
    return outer | RESUMED;
}

uint32_t vpmt_interrupt_served(vpmt_monitor *monitor)
{
    const struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    return tasks && !monitor->frozen ? tasks->interrupt : 0;
}
