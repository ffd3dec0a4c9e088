/* VPMT's hooks for single-core FreeRTOS. Include this at the end of FreeRTOSConfig.h.
 *
 * In one C file, supply the three functions of <vpmt/port.h> and `struct vpmt_freertos
 * vpmt_freertos;`. Call vpmt_freertos_start() before vTaskStartScheduler(). The node is idle while
 * the idle task runs, its hook and its tickless sleep included. */
#ifndef VPMT_FREERTOS_H
#define VPMT_FREERTOS_H

#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "vpmt_freertos.h is for one core. Give each core a region, and call the hooks yourself."
#endif

#undef INCLUDE_xTaskGetIdleTaskHandle
#define INCLUDE_xTaskGetIdleTaskHandle 1

/* Some of FreeRTOS's ports include the configuration from assembly. */
#if !defined(__ASSEMBLER__) && !defined(__IAR_SYSTEMS_ASM__)

#include <vpmt/port.h>

#ifdef __cplusplus
extern "C" {
#endif

extern struct vpmt_freertos {
    vpmt_monitor *monitor; /* for the agent, and for the other hooks */
    uint32_t interrupt_clock, is_in_interrupt;
} vpmt_freertos;

/* As for vpmt_monitor_open(). config->tick_hz is configTICK_RATE_HZ. */
static inline void vpmt_freertos_start(void *memory, const struct vpmt_config *config)
{
    vpmt_freertos.monitor = vpmt_monitor_open(memory, config);
    vpmt_monitor_start(vpmt_freertos.monitor);
}

/* For drivers: put these around each call that blocks on a link, with VPMT_OUTPUT(n) or
 * VPMT_INPUT(n). */
static inline void vpmt_freertos_link_begin(vpmt_lanes lanes)
{
    vpmt_monitor_link_begin(vpmt_freertos.monitor, lanes);
}

static inline void vpmt_freertos_link_end(vpmt_lanes lanes)
{
    vpmt_monitor_link_end(vpmt_freertos.monitor, lanes);
}

/* The rest is called by the kernel. */

static inline void vpmt_freertos_enter_interrupt(void)
{
    const uint32_t saved = vpmt_port_lock();
    if (vpmt_freertos.monitor) {
        vpmt_freertos.interrupt_clock = vpmt_port_clock(vpmt_freertos.monitor);
        vpmt_freertos.is_in_interrupt = 1;
    }
    vpmt_port_unlock(saved);
}

/* An interrupt that led to this switch counts as running. Any other writes nothing. */
static inline void vpmt_freertos_switch(int is_idle)
{
    const uint32_t saved = vpmt_port_lock();
    const uint32_t was_in_interrupt = vpmt_freertos.is_in_interrupt;
    const uint32_t clock = vpmt_freertos.interrupt_clock;
    vpmt_freertos.is_in_interrupt = 0;
    vpmt_port_unlock(saved);
    if (is_idle)
        vpmt_monitor_idle(vpmt_freertos.monitor);
    else if (was_in_interrupt)
        vpmt_monitor_woke(vpmt_freertos.monitor, clock);
    else
        vpmt_monitor_running(vpmt_freertos.monitor);
}

/* Every period is counted, slept through or not. That reveals a clock that stops in sleep. */
static inline void vpmt_freertos_tick(uint32_t periods)
{
    if (periods > 0) {
        vpmt_monitor *monitor = vpmt_freertos.monitor;
        vpmt_monitor_tick(monitor);
        const uint32_t saved = vpmt_port_lock();
        vpmt_guarded_store(&monitor->now_check, &monitor->ticks, monitor->ticks + periods - 1);
        vpmt_port_unlock(saved);
    }
}

/* Limits a tickless sleep, in the kernel's ticks, to half of the monitor's longest allowed gap. */
static inline uint32_t vpmt_freertos_limit_sleep(uint64_t ticks, uint32_t tick_hz)
{
    const uint32_t clocks_a_tick = vpmt_freertos.monitor->config.clock_hz / tick_hz + 1;
    const uint32_t most = VPMT_TICK_LIMIT / 2 / clocks_a_tick;
    return ticks < most ? (uint32_t)ticks : most;
}

#ifdef __cplusplus
}
#endif

#define traceISR_ENTER() vpmt_freertos_enter_interrupt()
#define traceISR_EXIT() (vpmt_freertos.is_in_interrupt = 0)

/* These expand inside tasks.c. The kernel replays the ticks that came while it was suspended, and
 * counting them twice would make the clock look slow. */
#define traceTASK_SWITCHED_IN() vpmt_freertos_switch(pxCurrentTCB == xTaskGetIdleTaskHandle())
#define traceTASK_INCREMENT_TICK(count) vpmt_freertos_tick(uxSchedulerSuspended || !xPendedTicks)
#define traceINCREASE_TICK_COUNT(ticks) vpmt_freertos_tick((uint32_t)(ticks))
#define configPRE_SUPPRESS_TICKS_AND_SLEEP_PROCESSING(ticks)                                       \
    ((ticks) = (TickType_t)vpmt_freertos_limit_sleep(ticks, configTICK_RATE_HZ))

#endif
#endif
