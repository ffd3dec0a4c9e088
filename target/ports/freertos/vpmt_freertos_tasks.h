/* Part of vpmt_freertos.h: tasks, interrupts and the tick. The macros for tasks expand inside
 * tasks.c, and read its variables. */
#ifndef VPMT_FREERTOS_TASKS_H
#define VPMT_FREERTOS_TASKS_H

/* ---- Records ---- */

/* A task's uxTaskNumber is 1 more than its number, or 0 until it has one. The firmware may have put
 * something else there. */
static inline uint32_t vpmt_freertos_number(uint32_t stored)
{
    return stored - 1 <= vpmt_freertos.highest ? stored - 1 : VPMT_OTHER_TASKS;
}

#define VPMT_TASK_OF(tcb) vpmt_freertos_number((uint32_t)(tcb)->uxTaskNumber)

/* The kernel does not keep a task's function. On a Cortex-M, it lies below the first xPSR in the
 * stack of a task that has yet to run, unless that is a port with an MPU. */
static inline uint32_t vpmt_freertos_entry(const volatile void *stack, int has_mpu)
{
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
    const volatile uint32_t *words = (const volatile uint32_t *)stack;
    const uint32_t xpsr = has_mpu ? 0 : vpmt_freertos_find_xpsr(words);
    if (xpsr)
        return words[xpsr - 1] & ~1U;
#endif
    (void)stack;
    (void)has_mpu;
    return 0;
}

/* Returns its uxTaskNumber. */
static inline uint32_t vpmt_freertos_make(const char *name, uint32_t entry, uint32_t priority)
{
    if (!vpmt_freertos.monitor)
        return 0;
    const uint32_t task =
        vpmt_task_make(vpmt_freertos.monitor, VPMT_TASK_THREAD, name, entry, priority);
    if (task >= sizeof vpmt_freertos.flags)
        return 1 + VPMT_OTHER_TASKS;
    if (vpmt_freertos.highest < task)
        vpmt_freertos.highest = task;
    vpmt_freertos.flags[task] = 0;
    return 1 + task;
}

#define VPMT_MAKE_TASK(tcb)                                                                        \
    do {                                                                                           \
        (tcb)->uxTaskNumber = (UBaseType_t)vpmt_freertos_make(                                     \
            (tcb)->pcTaskName, vpmt_freertos_entry((tcb)->pxTopOfStack, portUSING_MPU_WRAPPERS),   \
            (uint32_t)(tcb)->uxPriority);                                                          \
        VPMT_GIVE_STACK(tcb);                                                                      \
    } while (0)

static inline int vpmt_freertos_is_named(const char *name, const char *whole, uint32_t size)
{
    for (; size > 1 && *name && *name == *whole; size--)
        name++, whole++;
    return size <= 1 || *name == *whole;
}

/* The idle task's handle is not known yet, so a task of its name gets a record only if it turns out
 * to be another. vTaskStartScheduler() makes the timer task last. V10.0 does not say which task it
 * starts with. */
#define traceTASK_CREATE(tcb)                                                                      \
    do {                                                                                           \
        (tcb)->uxTaskNumber = 0;                                                                   \
        if (vpmt_freertos_is_named((tcb)->pcTaskName, configIDLE_TASK_NAME,                        \
                                   configMAX_TASK_NAME_LEN))                                       \
            vpmt_freertos.is_starting = 1;                                                         \
        else                                                                                       \
            VPMT_MAKE_TASK(tcb);                                                                   \
        if (xSchedulerRunning && (tcb)->uxTaskNumber && !vpmt_freertos.is_idle)                    \
            vpmt_task_event(vpmt_freertos.monitor, VPMT_TASK_EVENT_WOKE, VPMT_TASK_OF(tcb), 0);    \
        if (configUSE_TIMERS && !xSchedulerRunning)                                                \
            vpmt_freertos.timer_task = VPMT_TASK_OF(tcb);                                          \
        if (tskKERNEL_VERSION_MAJOR * 100 + tskKERNEL_VERSION_MINOR < 1001 &&                      \
            !xSchedulerRunning && vpmt_freertos.is_starting &&                                     \
            (!configUSE_TIMERS || (tcb)->uxTaskNumber))                                            \
            VPMT_SWITCH_IN(!configUSE_TIMERS && pxCurrentTCB == (tcb));                            \
    } while (0)

#define traceTASK_DELETE(tcb) vpmt_freertos_end(VPMT_TASK_OF(tcb), VPMT_KEY(tcb))
#define traceTASK_PRIORITY_SET(tcb, priority)                                                      \
    vpmt_task_set_priority(vpmt_freertos.monitor, VPMT_TASK_OF(tcb), (uint32_t)(priority))

/* ---- Switches ---- */

/* By now the firmware has put its vector table in place. */
static inline void vpmt_freertos_first_switch(void)
{
    vpmt_freertos.has_started = 1;
    vpmt_task_server(vpmt_freertos.monitor, vpmt_freertos.timer_task);
    vpmt_freertos.handlers.are_counted = (uint32_t)vpmt_count_interrupts(vpmt_freertos.monitor);
}

static inline void vpmt_freertos_switch(uint32_t task, int is_idle)
{
    if (!vpmt_freertos.has_started)
        vpmt_freertos_first_switch();
    while (vpmt_freertos.handlers.depth) /* a handler that ends in a switch may not say so */
        vpmt_handlers_leave(vpmt_freertos.monitor, &vpmt_freertos.handlers);
    vpmt_freertos.task = task;
    vpmt_freertos.is_idle = (uint32_t)is_idle;
    vpmt_freertos.outer_queue = 0;
    if (is_idle)
        vpmt_monitor_idle(vpmt_freertos.monitor);
    else
        vpmt_task_switch(vpmt_freertos.monitor, task);
}

/* A task that was made before vpmt_freertos_start() gets its record when it first runs. */
#define VPMT_SWITCH_IN(is_idle_task)                                                               \
    do {                                                                                           \
        if (vpmt_freertos.monitor) {                                                               \
            const int vpmt_is_idle = !pxCurrentTCB->uxTaskNumber && (is_idle_task);                \
            if (!pxCurrentTCB->uxTaskNumber && !vpmt_is_idle)                                      \
                VPMT_MAKE_TASK(pxCurrentTCB);                                                      \
            vpmt_freertos_switch(VPMT_TASK_OF(pxCurrentTCB), vpmt_is_idle);                        \
        }                                                                                          \
    } while (0)

#define traceTASK_SWITCHED_IN()                                                                    \
    do {                                                                                           \
        if (xSchedulerRunning)                                                                     \
            VPMT_SWITCH_IN(pxCurrentTCB == xTaskGetIdleTaskHandle());                              \
    } while (0)

#define traceMOVED_TASK_TO_READY_STATE(tcb)                                                        \
    vpmt_task_wake(vpmt_freertos.monitor, VPMT_TASK_OF(tcb), vpmt_freertos.waker, 0)

/* ---- Interrupts ---- */

/* The ESP32's port gives the first of these a number. */
#define traceISR_ENTER(...) vpmt_handlers_enter(vpmt_freertos.monitor, &vpmt_freertos.handlers)
#define traceISR_EXIT() vpmt_handlers_leave(vpmt_freertos.monitor, &vpmt_freertos.handlers)
#define traceISR_EXIT_TO_SCHEDULER() traceISR_EXIT()

static inline uint32_t vpmt_freertos_handler(void)
{
    return vpmt_handlers_caller(vpmt_freertos.monitor, &vpmt_freertos.handlers);
}

/* ---- The tick ---- */

/* The kernel replays the ticks that came while it was suspended, and counting them twice would make
 * the clock look slow. */
static inline void vpmt_freertos_tick(int is_suspended)
{
    if (!is_suspended)
        vpmt_freertos.waker = VPMT_OTHER_TASKS;
    if (!is_suspended && vpmt_freertos.pended_ticks > 0) {
        vpmt_freertos.pended_ticks--;
        return;
    }
    vpmt_freertos.pended_ticks += (uint32_t)is_suspended;
    vpmt_kernel_tick(vpmt_freertos.monitor, 1, vpmt_freertos.is_idle != 0);
}

/* Limits a tickless sleep, in the kernel's ticks, to half of the monitor's longest allowed gap. */
static inline uint64_t vpmt_freertos_limit_sleep(uint64_t ticks, uint32_t tick_hz)
{
    if (!vpmt_freertos.monitor)
        return ticks;
    const uint32_t clocks_a_tick = vpmt_freertos.monitor->config.clock_hz / tick_hz + 1;
    const uint32_t most = VPMT_TICK_LIMIT / 2 / clocks_a_tick;
    return ticks < most ? ticks : most;
}

#define traceTASK_INCREMENT_TICK(count) vpmt_freertos_tick(uxSchedulerSuspended != 0)
#define traceINCREASE_TICK_COUNT(ticks)                                                            \
    vpmt_kernel_tick(vpmt_freertos.monitor, (uint32_t)(ticks), vpmt_freertos.is_idle != 0)
#define configPRE_SUPPRESS_TICKS_AND_SLEEP_PROCESSING(ticks)                                       \
    ((ticks) = (TickType_t)vpmt_freertos_limit_sleep(ticks, configTICK_RATE_HZ))

#endif
