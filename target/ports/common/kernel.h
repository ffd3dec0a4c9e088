/* What the headers for FreeRTOS and ThreadX share: the hooks of <vpmt/tasks.h>, in the terms in
 * which a kernel's own hooks tell of things. All of it does nothing until vpmt_kernel_start(). */
#ifndef VPMT_KERNEL_H
#define VPMT_KERNEL_H

#include <vpmt/port.h>
#include <vpmt/profile.h>
#include <vpmt/stacks.h>
#include <vpmt/tasks.h>

/* The room for tasks and interrupts: see vpmt_tasks_open(). */
#ifndef VPMT_TASK_COUNT
#define VPMT_TASK_COUNT 0
#endif

/* Define it as 0 to do without the tasks' stacks, and their code. */
#ifndef VPMT_STACKS
#define VPMT_STACKS 1
#endif

/* Define it as 1 to make room for what vpmt_profile_sample() counts. */
#ifndef VPMT_PROFILE
#define VPMT_PROFILE 0
#endif

#define VPMT_KEY(pointer) ((uint32_t)(uintptr_t)(pointer))

/* An address within the call to the function in which this stands. */
#ifdef __GNUC__
#define VPMT_CALL_SITE ((VPMT_KEY(__builtin_return_address(0)) & ~1U) - 1)
#else
#define VPMT_CALL_SITE 0
#endif

static inline vpmt_monitor *vpmt_kernel_start(void *memory, const struct vpmt_config *config)
{
    vpmt_monitor *monitor = vpmt_monitor_open(memory, config);
    vpmt_tasks_open(monitor, VPMT_TASK_COUNT);
    if (VPMT_STACKS)
        vpmt_stacks_open(monitor, 0, 0);
    if (VPMT_PROFILE)
        vpmt_profile_open(monitor, VPMT_PROFILE_OF_REGISTERS);
    vpmt_monitor_start(monitor);
    return monitor;
}

static inline void vpmt_kernel_block(vpmt_monitor *monitor, uint32_t task, uint32_t object,
                                     uint32_t flags, uint32_t address)
{
    const struct vpmt_task_wait wait = {{0, 0}, object, flags, VPMT_NO_PEER, address};
    vpmt_task_block(monitor, task, &wait);
}

/* A call that was not to block has failed, which is a wait that timed out at once. */
static inline void vpmt_kernel_polled(vpmt_monitor *monitor, uint32_t task, uint32_t object,
                                      uint32_t flags, uint32_t address)
{
    vpmt_kernel_block(monitor, task, object, flags | VPMT_WAIT_TIMER, address);
    vpmt_task_wake(monitor, task, VPMT_OTHER_TASKS, 0);
    vpmt_task_timed_out(monitor);
}

/* Every period is counted, slept through or not. That reveals a clock that stops in sleep. A log
 * that is re-armed begins as running, so this also repeats that the node is idle. */
static inline void vpmt_kernel_tick(vpmt_monitor *monitor, uint32_t periods, int is_idle)
{
    if (!monitor || periods == 0)
        return;
    vpmt_tasks_tick(monitor);
    if (is_idle)
        vpmt_monitor_idle(monitor);
    if (periods > 1) {
        const uint32_t saved = vpmt_port_lock();
        vpmt_guarded_store(&monitor->now_check, &monitor->ticks, monitor->ticks + periods - 1);
        vpmt_port_unlock(saved);
    }
}

/* What the idle loop does with a link is no task's doing. */
static inline void vpmt_kernel_link(vpmt_monitor *monitor, vpmt_lanes lanes, int begins,
                                    int is_idle)
{
    if (monitor && is_idle && !vpmt_interrupt_served(monitor))
        (begins ? vpmt_monitor_link_begin : vpmt_monitor_link_end)(monitor, lanes);
    else
        (begins ? vpmt_task_link_begin : vpmt_task_link_end)(monitor, lanes);
}

/* Handlers that <vpmt_vectors.h> does not reach share one task. */
struct vpmt_handlers {
    uint32_t are_counted; /* by vpmt_count_interrupts(), and so not here */
    uint32_t task;        /* 1 more than it, or 0 until it is needed */
    uint32_t depth, outer;
};

static inline uint32_t vpmt_handlers_task(vpmt_monitor *monitor, struct vpmt_handlers *handlers)
{
    if (!handlers->task && monitor)
        handlers->task = 1 + vpmt_task_make(monitor, VPMT_TASK_INTERRUPT, "interrupts", 0, 0);
    return handlers->task ? handlers->task - 1 : VPMT_OTHER_TASKS;
}

/* The task of the handler that calls this. */
static inline uint32_t vpmt_handlers_caller(vpmt_monitor *monitor, struct vpmt_handlers *handlers)
{
    const uint32_t served = vpmt_interrupt_served(monitor);
    return served || (monitor && monitor->frozen) ? served : vpmt_handlers_task(monitor, handlers);
}

static inline void vpmt_handlers_enter(vpmt_monitor *monitor, struct vpmt_handlers *handlers)
{
    if (monitor && !handlers->are_counted && handlers->depth++ == 0)
        handlers->outer = vpmt_interrupt_switch(monitor, vpmt_handlers_task(monitor, handlers));
}

/* Many a handler says that it ends, and not that it began. */
static inline void vpmt_handlers_leave(vpmt_monitor *monitor, struct vpmt_handlers *handlers)
{
    if (handlers->depth == 0)
        return;
    const uint32_t saved = vpmt_port_lock();
    if (handlers->depth > 0 && --handlers->depth == 0)
        vpmt_interrupt_switch(monitor, handlers->outer);
    vpmt_port_unlock(saved);
}

#endif
