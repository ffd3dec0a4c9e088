/* VPMT's hooks for single-core FreeRTOS, from V10.0.0. Include this at the end of FreeRTOSConfig.h.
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

/* For uxTaskNumber, which the kernel keeps for tracers. */
#undef configUSE_TRACE_FACILITY
#define configUSE_TRACE_FACILITY 1

/* For pxEndOfStack. */
#if !defined(VPMT_STACKS) || VPMT_STACKS
#undef configRECORD_STACK_HIGH_ADDRESS
#define configRECORD_STACK_HIGH_ADDRESS 1
#endif

/* Some of FreeRTOS's ports include the configuration from assembly. */
#if !defined(__ASSEMBLER__) && !defined(__IAR_SYSTEMS_ASM__)

#include "../common/kernel.h"
#include "../cortex-m/vpmt_main_stack.h"
#include "../cortex-m/vpmt_vectors.h"

#ifdef __cplusplus
extern "C" {
#endif

extern struct vpmt_freertos {
    vpmt_monitor *monitor; /* for the agent, and for the other hooks */

    uint32_t task; /* that runs; VPMT_OTHER_TASKS also while none does */
    uint32_t is_idle, is_starting, has_started, is_described;
    uint32_t highest, timer_task;
    uint32_t waker; /* who last did something that can make a task ready */
    uint32_t pended_ticks;
    uint32_t outer_queue, outer_site; /* see VPMT_OUTER_CALL() */
    struct vpmt_handlers handlers;
    uint8_t flags[(VPMT_TASK_COUNT ? VPMT_TASK_COUNT : VPMT_MOST_TASKS) + 1]; /* of each task */
} vpmt_freertos;

/* As for vpmt_monitor_open(). config->tick_hz is configTICK_RATE_HZ. */
static inline void vpmt_freertos_start(void *memory, const struct vpmt_config *config)
{
    vpmt_freertos.monitor = vpmt_kernel_start(memory, config);
    if (VPMT_STACKS)
        vpmt_find_main_stack(vpmt_freertos.monitor);
}

/* For drivers: put these around each call that blocks on a link, with VPMT_OUTPUT(n) or
 * VPMT_INPUT(n). */
static inline void vpmt_freertos_link_begin(vpmt_lanes lanes)
{
    vpmt_kernel_link(vpmt_freertos.monitor, lanes, 1, vpmt_freertos.is_idle != 0);
}

static inline void vpmt_freertos_link_end(vpmt_lanes lanes)
{
    vpmt_kernel_link(vpmt_freertos.monitor, lanes, 0, vpmt_freertos.is_idle != 0);
}

#include "vpmt_freertos_stacks.h"
#include "vpmt_freertos_tasks.h"
#include "vpmt_freertos_waits.h"

#ifdef __cplusplus
}
#endif

#endif
#endif
