/* ThreadX has no hook at the end of a call. A call that need not wait is recorded as it begins, and
 * any other when its thread is made ready again. */
static void count_ticks(void);
#define VPMT_AFTER_HANDLER() count_ticks()

#define TX_SOURCE_CODE
#include "tx_api.h"
#include "tx_thread.h"
#include "tx_timer.h"

#include <stddef.h>

vpmt_monitor *vpmt_threadx_monitor;

static struct vpmt_handlers handlers;
static uint32_t counted_ticks;
static int has_started;

/* What a switched-out thread has on its stack. The port for an M0 has another order. */
#if !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'
#define SAVED ""
#elif __ARM_ARCH_ISA_THUMB == 1 && __ARM_ARCH == 6
#define SAVED VPMT_EXC_RETURN_WORD VPMT_R8_TO_R11 VPMT_R4_TO_R7 VPMT_EXCEPTION_FRAME
#elif __ARM_ARCH_ISA_THUMB == 1
#define SAVED ""
#else
#define SAVED VPMT_EXC_RETURN_WORD VPMT_FPU_WORDS VPMT_R4_TO_R7 VPMT_R8_TO_R11 VPMT_EXCEPTION_FRAME
#endif

void vpmt_threadx_start(void *memory, const struct vpmt_config *config)
{
    vpmt_threadx_monitor = vpmt_kernel_start(memory, config);
    if (VPMT_STACKS) {
        vpmt_find_main_stack(vpmt_threadx_monitor);
        vpmt_stacks_describe(vpmt_threadx_monitor, &_tx_thread_current_ptr,
                             offsetof(TX_THREAD, tx_thread_stack_ptr), SAVED);
    }
}

/* ---- Threads ---- */

static uint32_t urgency_of(unsigned priority)
{
    return TX_MAX_PRIORITIES - 1 - priority;
}

static int has_ended(const TX_THREAD *thread)
{
    return thread->tx_thread_state == TX_COMPLETED || thread->tx_thread_state == TX_TERMINATED;
}

static int is_timer_thread(const TX_THREAD *thread)
{
    return thread->tx_thread_entry_parameter == TX_TIMER_ID;
}

/* A thread that was made before vpmt_threadx_start(), or has been reset, gets its record here. */
static uint32_t task_of(TX_THREAD *thread)
{
    struct vpmt_thread *own = &thread->vpmt_thread;
    if (!own->task && vpmt_threadx_monitor && !has_ended(thread)) {
        const uint32_t task = vpmt_task_make(
            vpmt_threadx_monitor, VPMT_TASK_THREAD, thread->tx_thread_name,
            VPMT_KEY(thread->tx_thread_entry) & ~1U, urgency_of(thread->tx_thread_user_priority));
        own->task = (uint8_t)(1 + task);
        if (VPMT_STACKS)
            vpmt_stack_give(vpmt_threadx_monitor, task, &thread->tx_thread_stack_ptr,
                            thread->tx_thread_stack_start, (char *)thread->tx_thread_stack_end + 1);
        if (is_timer_thread(thread))
            vpmt_task_server(vpmt_threadx_monitor, task);
    }
    return own->task ? own->task - 1U : VPMT_OTHER_TASKS;
}

/* NULL in a handler, and during initialisation. */
static TX_THREAD *calling_thread(void)
{
    return TX_THREAD_GET_SYSTEM_STATE() ? 0 : _tx_thread_current_ptr;
}

static uint32_t caller(void)
{
    TX_THREAD *thread = calling_thread();
    if (thread)
        return task_of(thread);
    return has_started ? vpmt_handlers_caller(vpmt_threadx_monitor, &handlers) : VPMT_OTHER_TASKS;
}

void vpmt_threadx_prioritise(TX_THREAD *thread, unsigned priority)
{
    vpmt_task_set_priority(vpmt_threadx_monitor, task_of(thread), urgency_of(priority));
}

/* ---- Waits ---- */

void vpmt_threadx_rest(TX_THREAD *thread, uint32_t address)
{
    if (thread->tx_thread_state == TX_READY)
        thread->vpmt_thread.address = address;
}

void vpmt_threadx_call(const void *key, enum vpmt_object_kind kind, enum vpmt_direction direction,
                       int is_served, uint32_t option, uint32_t address)
{
    vpmt_monitor *monitor = vpmt_threadx_monitor;
    TX_THREAD *thread = calling_thread();
    const uint32_t flags = (direction == VPMT_SENT ? VPMT_WAIT_TO_GIVE : 0U) |
                           (option == (uint32_t)TX_WAIT_FOREVER ? 0U : VPMT_WAIT_TIMER);
    if (thread) {
        thread->vpmt_thread.address = address;
        thread->vpmt_thread.flags = (uint16_t)flags;
    }
    if (is_served)
        vpmt_task_used_by(monitor, caller(), vpmt_object(monitor, VPMT_KEY(key), kind), direction);
    else if (option == TX_NO_WAIT && thread && !is_timer_thread(thread))
        vpmt_kernel_polled(monitor, task_of(thread), vpmt_object(monitor, VPMT_KEY(key), kind),
                           flags, address);
}

static void block(TX_THREAD *thread, uint32_t flags, uint32_t address)
{
    vpmt_kernel_block(vpmt_threadx_monitor, task_of(thread), thread->vpmt_thread.object, flags,
                      address);
}

static void await(TX_THREAD *thread, enum vpmt_object_kind kind)
{
    struct vpmt_thread *own = &thread->vpmt_thread;
    own->object = (uint8_t)vpmt_object(vpmt_threadx_monitor,
                                       VPMT_KEY(thread->tx_thread_suspend_control_block), kind);
    block(thread, own->flags, own->address);
}

enum { WAS_SERVED = 1, HAS_TIMED_OUT };

/* The kernel has handed the thread what it waited for, unless its status says otherwise. */
static void wake(TX_THREAD *thread)
{
    struct vpmt_thread *own = &thread->vpmt_thread;
    const TX_THREAD *waker = calling_thread();
    const int is_served = own->object && thread->tx_thread_suspend_status == TX_SUCCESS;
    const int is_timer = waker && is_timer_thread(waker) && !is_served;
    vpmt_task_wake(vpmt_threadx_monitor, task_of(thread), caller() | (is_timer ? VPMT_AS_TIMER : 0),
                   0);
    if (is_served)
        vpmt_task_used_by(vpmt_threadx_monitor, task_of(thread), own->object,
                          own->flags & VPMT_WAIT_TO_GIVE ? VPMT_SENT : VPMT_RECEIVED);
    if (own->object)
        own->outcome = is_served ? WAS_SERVED : HAS_TIMED_OUT;
    own->object = 0;
}

void vpmt_threadx_change(TX_THREAD *thread, unsigned state)
{
    switch (state) {
    case TX_READY:
        wake(thread);
        break;
    case TX_COMPLETED:
    case TX_TERMINATED:
        vpmt_task_end(vpmt_threadx_monitor, task_of(thread));
        thread->vpmt_thread.task = thread->vpmt_thread.object = 0;
        break;
    case TX_SUSPENDED:
    case TX_SLEEP:
        block(thread, state == TX_SLEEP || is_timer_thread(thread) ? VPMT_WAIT_TIMER : 0,
              thread->vpmt_thread.address);
        break;
    case TX_QUEUE_SUSP:
        await(thread, VPMT_OBJECT_QUEUE);
        break;
    case TX_SEMAPHORE_SUSP:
        await(thread, VPMT_OBJECT_SEMAPHORE);
        break;
    case TX_MUTEX_SUSP:
        await(thread, VPMT_OBJECT_MUTEX);
        break;
    case TX_EVENT_FLAG:
        await(thread, VPMT_OBJECT_EVENTS);
        break;
    case TX_BLOCK_MEMORY:
    case TX_BYTE_MEMORY:
        await(thread, VPMT_OBJECT_POOL);
        break;
    case TX_PRIORITY_CHANGE: /* it only moves to another list */
        break;
    default: /* within a driver, FileX or NetX, which may have a timeout */
        block(thread, VPMT_WAIT_LOCAL | VPMT_WAIT_TIMER, 0);
    }
}

static int is_idle(void)
{
    return has_started && !_tx_thread_current_ptr && !_tx_thread_execute_ptr;
}

void vpmt_threadx_link_begin(vpmt_lanes lanes)
{
    vpmt_kernel_link(vpmt_threadx_monitor, lanes, 1, is_idle());
}

void vpmt_threadx_link_end(vpmt_lanes lanes)
{
    vpmt_kernel_link(vpmt_threadx_monitor, lanes, 0, is_idle());
}

/* ---- The tick, which shows only in the kernel's count ---- */

void vpmt_threadx_set_time(uint32_t ticks)
{
    counted_ticks = ticks;
}

static void count_ticks(void)
{
    if (counted_ticks == (uint32_t)_tx_timer_system_clock)
        return;
    const uint32_t saved = vpmt_port_lock();
    const uint32_t periods = (uint32_t)_tx_timer_system_clock - counted_ticks;
    counted_ticks += periods;
    vpmt_port_unlock(saved);
    vpmt_kernel_tick(vpmt_threadx_monitor, periods, is_idle());
}

/* ---- What the kernel's assembly calls ---- */

void _tx_execution_initialize(void)
{
    has_started = 1;
    counted_ticks = (uint32_t)_tx_timer_system_clock;
    handlers.are_counted = (uint32_t)vpmt_count_interrupts(vpmt_threadx_monitor);
}

void _tx_execution_thread_enter(void)
{
    TX_THREAD *thread = _tx_thread_current_ptr;
    vpmt_task_switch(vpmt_threadx_monitor, task_of(thread));
    const uint32_t outcome = thread->vpmt_thread.outcome;
    if (!outcome)
        return;
    thread->vpmt_thread.outcome = 0;
    (outcome == WAS_SERVED ? vpmt_task_served : vpmt_task_timed_out)(vpmt_threadx_monitor);
}

void _tx_execution_thread_exit(void)
{
    if (vpmt_threadx_monitor && !_tx_thread_execute_ptr)
        vpmt_monitor_idle(vpmt_threadx_monitor);
}

void _tx_execution_isr_enter(void)
{
    vpmt_handlers_enter(vpmt_threadx_monitor, &handlers);
}

void _tx_execution_isr_exit(void)
{
    count_ticks();
    vpmt_handlers_leave(vpmt_threadx_monitor, &handlers);
}
