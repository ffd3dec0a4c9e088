/* A driver's use of a link, as part of what its task does. */
#include "tasks_internal.h"

/* A transfer that one task began may be ended by another, or by a handler. Needs no lock. */
static uint32_t find_opener(vpmt_monitor *monitor, uint64_t bits)
{
    struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    if (!tasks || vpmt_wide_read(&vpmt_record(tasks, vpmt_caller(tasks))->lanes_open) & bits)
        return VPMT_CALLER;
    for (uint32_t number = 0; number < tasks->count; number++)
        if (vpmt_wide_read(&vpmt_record(tasks, number)->lanes_open) & bits)
            return number;
    return VPMT_CALLER;
}

/* Returns whether the task's latest wait timed out, and forgets that. */
static int set_open(vpmt_monitor *monitor, vpmt_lanes lanes, int is_open)
{
    const struct vpmt_wide wide = vpmt_wide_lanes(lanes);
    const uint64_t bits = vpmt_wide_read(&wide);
    const uint32_t opener = is_open ? VPMT_CALLER : find_opener(monitor, bits);
    int has_timed_out = 0;
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_live_tasks(monitor);
    if (tasks) {
        struct vpmt_task *task = vpmt_record(tasks, vpmt_task_number(tasks, opener));
        const uint64_t open = vpmt_wide_read(&task->lanes_open);
        task->lanes_used = vpmt_wide_of(vpmt_wide_read(&task->lanes_used) | bits);
        task->lanes_open = vpmt_wide_of(is_open ? open | bits : open & ~bits);
        has_timed_out = task->flags & VPMT_TASK_TIMED_OUT;
        task->flags &= (uint8_t)~VPMT_TASK_TIMED_OUT;
    }
    vpmt_port_unlock(saved);
    return has_timed_out;
}

void vpmt_task_link_begin(vpmt_monitor *monitor, vpmt_lanes lanes)
{
    if (!monitor)
        return;
    set_open(monitor, lanes, 1);
    vpmt_monitor_link_begin(monitor, lanes);
}

void vpmt_task_link_end(vpmt_monitor *monitor, vpmt_lanes lanes)
{
    if (!monitor)
        return;
    vpmt_monitor_link_end(monitor, lanes);
    if (!set_open(monitor, lanes, 0))
        vpmt_task_transferred(monitor, lanes);
}
