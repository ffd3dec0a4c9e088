/* VPMT's hooks for single-core ThreadX. Include this in tx_user.h, build the kernel with that, and
 * compile vpmt_threadx.c.
 *
 * Supply the three functions of <vpmt/port.h>, and call vpmt_threadx_start() before
 * tx_kernel_enter(). The node is idle while no thread is ready. */
#ifndef VPMT_THREADX_H
#define VPMT_THREADX_H

#if defined(TX_ENABLE_EVENT_TRACE) || defined(TX_EXECUTION_PROFILE_ENABLE)
#error "vpmt_threadx.h takes the hooks of TraceX and of the execution profile kit."
#endif

#ifndef TX_ENABLE_EXECUTION_CHANGE_NOTIFY
#define TX_ENABLE_EXECUTION_CHANGE_NOTIFY
#endif

#if !defined(__ASSEMBLER__) && !defined(__IAR_SYSTEMS_ASM__)

#include "../common/kernel.h"
#include "../cortex-m/vpmt_main_stack.h"
#include "../cortex-m/vpmt_vectors.h"

#ifdef __cplusplus
extern "C" {
#endif

extern vpmt_monitor *vpmt_threadx_monitor; /* for the agent, and for the other hooks */

/* As for vpmt_monitor_open(). config->tick_hz is TX_TIMER_TICKS_PER_SECOND. */
void vpmt_threadx_start(void *memory, const struct vpmt_config *config);

/* For drivers: put these around each call that blocks on a link, with VPMT_OUTPUT(n) or
 * VPMT_INPUT(n). */
void vpmt_threadx_link_begin(vpmt_lanes lanes);
void vpmt_threadx_link_end(vpmt_lanes lanes);

/* The rest is for the kernel. */

struct vpmt_thread {
    uint32_t address; /* of its latest call that may block */
    uint16_t flags;   /* enum vpmt_wait_flag, for that call */
    uint8_t task;     /* 1 more than its number, or 0 until it has one */
    uint8_t object;   /* that it is blocked on, or 0 */
    uint8_t outcome;  /* of that wait, until the thread runs again; or 0 */
};

/* Firmware with an extension of its own adds this to it. */
#define VPMT_THREAD_EXTENSION struct vpmt_thread vpmt_thread;
#ifndef TX_THREAD_USER_EXTENSION
#define TX_THREAD_USER_EXTENSION VPMT_THREAD_EXTENSION
#endif

struct TX_THREAD_STRUCT;

void vpmt_threadx_change(struct TX_THREAD_STRUCT *thread, unsigned state);
void vpmt_threadx_prioritise(struct TX_THREAD_STRUCT *thread, unsigned priority);
void vpmt_threadx_rest(struct TX_THREAD_STRUCT *thread, uint32_t address);
void vpmt_threadx_set_time(uint32_t ticks);

/* A call begins, which can be served at once or else waits for as long as `option` says. */
void vpmt_threadx_call(const void *key, enum vpmt_object_kind kind, enum vpmt_direction direction,
                       int is_served, uint32_t option, uint32_t address);

void _tx_execution_initialize(void);
void _tx_execution_thread_enter(void);
void _tx_execution_thread_exit(void);
void _tx_execution_isr_enter(void);
void _tx_execution_isr_exit(void);

#ifdef __cplusplus
}
#endif

#define TX_THREAD_STATE_CHANGE(thread, state) vpmt_threadx_change(thread, state);

/* This stands in for tx_trace.h. An event that has a VPMT_ON_ macro puts that macro's second item
 * in place of nothing. It expands inside the kernel's function, and reads its variables. */
#define TX_TRACE_H
#define TX_TRACE_INITIALIZE
#define TX_TRACE_OBJECT_REGISTER(type, object, name, a, b)
#define TX_TRACE_OBJECT_UNREGISTER(object)
#define TX_TRACE_IN_LINE_INSERT(event, a, b, c, d, filter) VPMT_SECOND(VPMT_ON_##event, (void)0, ~);
#define VPMT_SECOND(...) VPMT_SECOND_OF(__VA_ARGS__)
#define VPMT_SECOND_OF(first, second, ...) second

#define VPMT_OBJECT(key, kind) vpmt_object(vpmt_threadx_monitor, VPMT_KEY(key), VPMT_OBJECT_##kind)
#define VPMT_CREATE(key, kind)                                                                     \
    ~, vpmt_object_name(vpmt_threadx_monitor, VPMT_OBJECT(key, kind), name_ptr)
#define VPMT_DELETE(key, kind) ~, vpmt_object_delete(vpmt_threadx_monitor, VPMT_OBJECT(key, kind))
#define VPMT_CALL(key, kind, direction, is_served, option)                                         \
    vpmt_threadx_call(key, VPMT_OBJECT_##kind, direction, is_served, (uint32_t)(option),           \
                      VPMT_CALL_SITE)
#define VPMT_TAKE(key, kind, is_served) VPMT_CALL(key, kind, VPMT_RECEIVED, is_served, wait_option)
#define VPMT_GIVE(key, kind) VPMT_CALL(key, kind, VPMT_SENT, 1, 0)

#define VPMT_ON_TX_TRACE_THREAD_CREATE ~, vpmt_threadx_change(thread_ptr, TX_SUSPENDED)
#define VPMT_ON_TX_TRACE_THREAD_PRIORITY_CHANGE ~, vpmt_threadx_prioritise(thread_ptr, new_priority)
#define VPMT_ON_TX_TRACE_THREAD_SLEEP ~, vpmt_threadx_rest(thread_ptr, VPMT_CALL_SITE)
#define VPMT_ON_TX_TRACE_THREAD_SUSPEND_API VPMT_ON_TX_TRACE_THREAD_SLEEP
#define VPMT_ON_TX_TRACE_TIME_SET ~, vpmt_threadx_set_time((uint32_t)new_time)

/* Its owner may get a mutex again, and only its last put lets go. */
#define VPMT_OWNS_MUTEX                                                                            \
    (mutex_ptr->tx_mutex_ownership_count && mutex_ptr->tx_mutex_owner == _tx_thread_current_ptr)
#define VPMT_ON_TX_TRACE_MUTEX_CREATE VPMT_CREATE(mutex_ptr, MUTEX)
#define VPMT_ON_TX_TRACE_MUTEX_DELETE VPMT_DELETE(mutex_ptr, MUTEX)
#define VPMT_ON_TX_TRACE_MUTEX_GET                                                                 \
    ~, VPMT_OWNS_MUTEX ? (void)0 : VPMT_TAKE(mutex_ptr, MUTEX, !mutex_ptr->tx_mutex_ownership_count)
#define VPMT_ON_TX_TRACE_MUTEX_PUT                                                                 \
    ~, (VPMT_OWNS_MUTEX) && mutex_ptr->tx_mutex_ownership_count == 1 ? VPMT_GIVE(mutex_ptr, MUTEX) \
                                                                     : (void)0

#define VPMT_ON_TX_TRACE_SEMAPHORE_CREATE VPMT_CREATE(semaphore_ptr, SEMAPHORE)
#define VPMT_ON_TX_TRACE_SEMAPHORE_DELETE VPMT_DELETE(semaphore_ptr, SEMAPHORE)
#define VPMT_ON_TX_TRACE_SEMAPHORE_GET                                                             \
    ~, VPMT_TAKE(semaphore_ptr, SEMAPHORE, semaphore_ptr->tx_semaphore_count != 0)
#define VPMT_ON_TX_TRACE_SEMAPHORE_PUT ~, VPMT_GIVE(semaphore_ptr, SEMAPHORE)
#define VPMT_ON_TX_TRACE_SEMAPHORE_CEILING_PUT VPMT_ON_TX_TRACE_SEMAPHORE_PUT

#define VPMT_ON_TX_TRACE_QUEUE_CREATE VPMT_CREATE(queue_ptr, QUEUE)
#define VPMT_ON_TX_TRACE_QUEUE_DELETE VPMT_DELETE(queue_ptr, QUEUE)
#define VPMT_ON_TX_TRACE_QUEUE_RECEIVE                                                             \
    ~, VPMT_TAKE(queue_ptr, QUEUE, queue_ptr->tx_queue_enqueued != 0)
#define VPMT_ON_TX_TRACE_QUEUE_SEND                                                                \
    ~, VPMT_CALL(queue_ptr, QUEUE, VPMT_SENT, queue_ptr->tx_queue_available_storage != 0,          \
                 wait_option)
#define VPMT_ON_TX_TRACE_QUEUE_FRONT_SEND VPMT_ON_TX_TRACE_QUEUE_SEND

#define VPMT_FLAGS_SET (group_ptr->tx_event_flags_group_current & requested_flags)
#define VPMT_ON_TX_TRACE_EVENT_FLAGS_CREATE VPMT_CREATE(group_ptr, EVENTS)
#define VPMT_ON_TX_TRACE_EVENT_FLAGS_DELETE VPMT_DELETE(group_ptr, EVENTS)
#define VPMT_ON_TX_TRACE_EVENT_FLAGS_GET                                                           \
    ~, VPMT_TAKE(group_ptr, EVENTS,                                                                \
                 (get_option & TX_AND) ? VPMT_FLAGS_SET == requested_flags : VPMT_FLAGS_SET != 0)
#define VPMT_ON_TX_TRACE_EVENT_FLAGS_SET                                                           \
    ~, (set_option & TX_AND) ? (void)0 : VPMT_GIVE(group_ptr, EVENTS)

/* A byte pool that is in pieces may block a call that seemed served. That still is a wait. */
#define VPMT_ON_TX_TRACE_BLOCK_POOL_CREATE VPMT_CREATE(pool_ptr, POOL)
#define VPMT_ON_TX_TRACE_BLOCK_POOL_DELETE VPMT_DELETE(pool_ptr, POOL)
#define VPMT_ON_TX_TRACE_BLOCK_ALLOCATE                                                            \
    ~, VPMT_TAKE(pool_ptr, POOL, pool_ptr->tx_block_pool_available != 0)
#define VPMT_ON_TX_TRACE_BLOCK_RELEASE ~, VPMT_GIVE(pool_ptr, POOL)
#define VPMT_ON_TX_TRACE_BYTE_POOL_CREATE VPMT_CREATE(pool_ptr, POOL)
#define VPMT_ON_TX_TRACE_BYTE_POOL_DELETE VPMT_DELETE(pool_ptr, POOL)
#define VPMT_ON_TX_TRACE_BYTE_ALLOCATE                                                             \
    ~, VPMT_TAKE(pool_ptr, POOL, pool_ptr->tx_byte_pool_available > memory_size)
#define VPMT_ON_TX_TRACE_BYTE_RELEASE ~, VPMT_GIVE(pool_ptr, POOL)

#endif
#endif
