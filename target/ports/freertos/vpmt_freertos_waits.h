/* Part of vpmt_freertos.h: what tasks wait for. The macros expand inside the kernel's functions,
 * and read their variables, such as xTicksToWait. */
#ifndef VPMT_FREERTOS_WAITS_H
#define VPMT_FREERTOS_WAITS_H

/* Only a task itself changes its flags. */
enum vpmt_freertos_flag {
    VPMT_FREERTOS_HAS_BLOCKED = 1, /* in its present call */
    VPMT_FREERTOS_IN_STREAM = 2,   /* whose waits the kernel makes of notifications */
    VPMT_FREERTOS_HAS_NAMED = 4    /* the object for its notifications */
};

static inline uint8_t *vpmt_freertos_flags(void)
{
    return &vpmt_freertos.flags[vpmt_freertos.task];
}

static inline uint32_t vpmt_freertos_object(const volatile void *key, enum vpmt_object_kind kind)
{
    return vpmt_object(vpmt_freertos.monitor, VPMT_KEY(key), kind);
}

static inline void vpmt_freertos_block(uint32_t object, uint32_t flags, uint32_t address)
{
    *vpmt_freertos_flags() |= VPMT_FREERTOS_HAS_BLOCKED;
    vpmt_kernel_block(vpmt_freertos.monitor, vpmt_freertos.task, object, flags, address);
}

static inline void vpmt_freertos_use(uint32_t user, uint32_t object, enum vpmt_direction direction)
{
    vpmt_freertos.waker = user;
    vpmt_freertos.flags[user == vpmt_freertos.task ? user : 0] &= VPMT_FREERTOS_HAS_NAMED;
    vpmt_task_used_by(vpmt_freertos.monitor, user, object, direction);
}

/* The timer task reads its queue until that is empty, and waits for nothing by it. */
static inline void vpmt_freertos_fail(uint32_t object, uint32_t flags, uint32_t address)
{
    const uint32_t task = vpmt_freertos.task;
    if (task != VPMT_OTHER_TASKS && *vpmt_freertos_flags() & VPMT_FREERTOS_HAS_BLOCKED)
        vpmt_task_timed_out(vpmt_freertos.monitor);
    else if (task != VPMT_OTHER_TASKS && task != vpmt_freertos.timer_task)
        vpmt_kernel_polled(vpmt_freertos.monitor, task, object, flags, address);
    *vpmt_freertos_flags() &= VPMT_FREERTOS_HAS_NAMED;
}

#define VPMT_TIMEOUT (INCLUDE_vTaskSuspend && xTicksToWait == portMAX_DELAY ? 0U : VPMT_WAIT_TIMER)
#define VPMT_BLOCK(object, flags)                                                                  \
    vpmt_freertos_block(object, (flags) | VPMT_TIMEOUT, VPMT_CALL_SITE)
#define VPMT_FAIL(object, flags) vpmt_freertos_fail(object, flags, VPMT_CALL_SITE)
#define VPMT_USE(object, direction) vpmt_freertos_use(vpmt_freertos.task, object, direction)
#define VPMT_USE_FROM_ISR(object, direction)                                                       \
    vpmt_freertos_use(vpmt_freertos_handler(), object, direction)
#define VPMT_DELETE(object) vpmt_object_delete(vpmt_freertos.monitor, object)

/* ---- Delays and suspension ---- */

/* The timer task calls from within the kernel. */
static inline void vpmt_freertos_rest(uint32_t task, uint32_t flags, uint32_t address)
{
    vpmt_kernel_block(vpmt_freertos.monitor, task, 0, flags,
                      task == vpmt_freertos.timer_task ? 0 : address);
}

#define VPMT_REST(task, flags) vpmt_freertos_rest(task, flags, VPMT_CALL_SITE)

/* The timer task waits by the second of these, and with no timer running it has no timeout. */
#define traceTASK_DELAY() VPMT_REST(vpmt_freertos.task, VPMT_WAIT_TIMER)
#define traceTASK_DELAY_UNTIL(tick)                                                                \
    VPMT_REST(vpmt_freertos.task,                                                                  \
              (TickType_t)((tick) + 1) == xTickCount ? VPMT_WAIT_LOCAL : VPMT_WAIT_TIMER)
#define traceTASK_SUSPEND(tcb) VPMT_REST(VPMT_TASK_OF(tcb), 0)
#define traceTASK_RESUME(tcb) (vpmt_freertos.waker = vpmt_freertos.task)
#define traceTASK_RESUME_FROM_ISR(tcb) (vpmt_freertos.waker = vpmt_freertos_handler())

/* ---- Queues, semaphores and mutexes ---- */

#define VPMT_QUEUE(queue)                                                                          \
    vpmt_freertos_object(queue, !(queue)->pcHead      ? VPMT_OBJECT_MUTEX                          \
                                : (queue)->uxItemSize ? VPMT_OBJECT_QUEUE                          \
                                                      : VPMT_OBJECT_SEMAPHORE)

/* Who gives to a member of a set gives to the set. The kernel's own hook for that does not tell a
 * task from a handler. */
#if defined(configUSE_QUEUE_SETS) && configUSE_QUEUE_SETS
#define VPMT_GIVE(use, queue)                                                                      \
    (use(VPMT_QUEUE(queue), VPMT_SENT),                                                            \
     (queue)->pxQueueSetContainer ? use(VPMT_QUEUE((queue)->pxQueueSetContainer), VPMT_SENT)       \
                                  : (void)0)
#define traceQUEUE_SET_SEND(set)
#else
#define VPMT_GIVE(use, queue) use(VPMT_QUEUE(queue), VPMT_SENT)
#endif

/* To give a semaphore that is there already is no wait, and to look at one is not to take it. */
#define traceQUEUE_SEND(queue) VPMT_GIVE(VPMT_USE, queue)
#define traceQUEUE_SEND_FROM_ISR(queue) VPMT_GIVE(VPMT_USE_FROM_ISR, queue)
#define traceBLOCKING_ON_QUEUE_SEND(queue) VPMT_BLOCK(VPMT_QUEUE(queue), VPMT_WAIT_TO_GIVE)
#define traceQUEUE_SEND_FAILED(queue)                                                              \
    ((queue)->uxItemSize ? VPMT_FAIL(VPMT_QUEUE(queue), VPMT_WAIT_TO_GIVE) : (void)0)
#define traceQUEUE_PEEK(queue) ((queue)->uxItemSize ? traceQUEUE_RECEIVE(queue) : (void)0)
#define traceBLOCKING_ON_QUEUE_PEEK(queue) traceBLOCKING_ON_QUEUE_RECEIVE(queue)
#define traceQUEUE_PEEK_FAILED(queue) traceQUEUE_RECEIVE_FAILED(queue)

/* A recursive mutex and a set are taken through one more of the kernel's functions. */
#define VPMT_OUTER_CALL(queue)                                                                     \
    (vpmt_freertos.outer_site = VPMT_CALL_SITE, vpmt_freertos.outer_queue = VPMT_KEY(queue))
#define VPMT_TAKING_SITE(queue)                                                                    \
    (vpmt_freertos.outer_queue == VPMT_KEY(queue) ? vpmt_freertos.outer_site : VPMT_CALL_SITE)
#define traceTAKE_MUTEX_RECURSIVE(mutex) VPMT_OUTER_CALL(mutex)
#define traceENTER_xQueueSelectFromSet(set, ticks) VPMT_OUTER_CALL(set)

#define traceQUEUE_RECEIVE(queue) VPMT_USE(VPMT_QUEUE(queue), VPMT_RECEIVED)
#define traceQUEUE_RECEIVE_FROM_ISR(queue) VPMT_USE_FROM_ISR(VPMT_QUEUE(queue), VPMT_RECEIVED)
#define traceBLOCKING_ON_QUEUE_RECEIVE(queue)                                                      \
    vpmt_freertos_block(VPMT_QUEUE(queue), VPMT_TIMEOUT, VPMT_TAKING_SITE(queue))
#define traceQUEUE_RECEIVE_FAILED(queue)                                                           \
    vpmt_freertos_fail(VPMT_QUEUE(queue), 0, VPMT_TAKING_SITE(queue))

#define traceQUEUE_DELETE(queue) VPMT_DELETE(VPMT_QUEUE(queue))
#define traceQUEUE_REGISTRY_ADD(queue, name)                                                       \
    vpmt_object_name(vpmt_freertos.monitor, VPMT_QUEUE((Queue_t *)(queue)), name)

/* ---- Event groups ---- */

#define VPMT_EVENT_GROUP(group) vpmt_freertos_object(group, VPMT_OBJECT_EVENTS)

#define traceEVENT_GROUP_SET_BITS(group, bits) VPMT_USE(VPMT_EVENT_GROUP(group), VPMT_SENT)
#define traceEVENT_GROUP_SET_BITS_FROM_ISR(group, bits)                                            \
    VPMT_USE_FROM_ISR(VPMT_EVENT_GROUP(group), VPMT_SENT)
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits) VPMT_BLOCK(VPMT_EVENT_GROUP(group), 0)
#define traceEVENT_GROUP_WAIT_BITS_END(group, bits, has_failed)                                    \
    ((has_failed) ? VPMT_FAIL(VPMT_EVENT_GROUP(group), 0)                                          \
                  : VPMT_USE(VPMT_EVENT_GROUP(group), VPMT_RECEIVED))
#define traceEVENT_GROUP_SYNC_BLOCK(group, set, bits) traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits)
#define traceEVENT_GROUP_SYNC_END(group, set, bits, has_failed)                                    \
    traceEVENT_GROUP_WAIT_BITS_END(group, bits, has_failed)
#define traceEVENT_GROUP_DELETE(group) VPMT_DELETE(VPMT_EVENT_GROUP(group))

/* ---- Stream and message buffers ---- */

#define VPMT_STREAM(stream) vpmt_freertos_object(stream, VPMT_OBJECT_STREAM)
#define VPMT_BLOCK_ON_STREAM(stream, flags)                                                        \
    (*vpmt_freertos_flags() |= VPMT_FREERTOS_IN_STREAM, VPMT_BLOCK(VPMT_STREAM(stream), flags))

#define traceSTREAM_BUFFER_SEND(stream, bytes) VPMT_USE(VPMT_STREAM(stream), VPMT_SENT)
#define traceSTREAM_BUFFER_SEND_FROM_ISR(stream, bytes)                                            \
    ((bytes) ? VPMT_USE_FROM_ISR(VPMT_STREAM(stream), VPMT_SENT) : (void)0)
#define traceBLOCKING_ON_STREAM_BUFFER_SEND(stream) VPMT_BLOCK_ON_STREAM(stream, VPMT_WAIT_TO_GIVE)
#define traceSTREAM_BUFFER_SEND_FAILED(stream) VPMT_FAIL(VPMT_STREAM(stream), VPMT_WAIT_TO_GIVE)
#define traceSTREAM_BUFFER_RECEIVE(stream, bytes) VPMT_USE(VPMT_STREAM(stream), VPMT_RECEIVED)
#define traceSTREAM_BUFFER_RECEIVE_FROM_ISR(stream, bytes)                                         \
    ((bytes) ? VPMT_USE_FROM_ISR(VPMT_STREAM(stream), VPMT_RECEIVED) : (void)0)
#define traceBLOCKING_ON_STREAM_BUFFER_RECEIVE(stream) VPMT_BLOCK_ON_STREAM(stream, 0)
#define traceSTREAM_BUFFER_RECEIVE_FAILED(stream) VPMT_FAIL(VPMT_STREAM(stream), 0)
#define traceSTREAM_BUFFER_DELETE(stream) VPMT_DELETE(VPMT_STREAM(stream))

/* ---- Notifications. All of a task's are one object, which has its name. ---- */

static inline uint32_t vpmt_freertos_notifications(const void *tcb, const char *name)
{
    const uint32_t object = vpmt_freertos_object(tcb, VPMT_OBJECT_NOTIFICATION);
    if (!(*vpmt_freertos_flags() & VPMT_FREERTOS_HAS_NAMED))
        vpmt_object_name(vpmt_freertos.monitor, object, name);
    *vpmt_freertos_flags() |= VPMT_FREERTOS_HAS_NAMED;
    return object;
}

static inline void vpmt_freertos_notify(uint32_t user, uint32_t task, const void *tcb)
{
    vpmt_freertos.waker = user;
    if (!(vpmt_freertos.flags[task] & VPMT_FREERTOS_IN_STREAM))
        vpmt_freertos_use(user, vpmt_freertos_object(tcb, VPMT_OBJECT_NOTIFICATION), VPMT_SENT);
}

/* A stream may have got its bytes before its task came to block. */
static inline void vpmt_freertos_notified(const void *tcb, const char *name, int has_come,
                                          uint32_t address)
{
    if (*vpmt_freertos_flags() & VPMT_FREERTOS_IN_STREAM) {
        *vpmt_freertos_flags() ^= VPMT_FREERTOS_IN_STREAM;
        vpmt_task_wake(vpmt_freertos.monitor, vpmt_freertos.task, VPMT_OTHER_TASKS, 0);
    } else if (has_come) {
        VPMT_USE(vpmt_freertos_notifications(tcb, name), VPMT_RECEIVED);
    } else {
        vpmt_freertos_fail(vpmt_freertos_notifications(tcb, name), 0, address);
    }
}

static inline void vpmt_freertos_end(uint32_t task, uint32_t tcb)
{
    if (vpmt_freertos.flags[task] & VPMT_FREERTOS_HAS_NAMED)
        VPMT_DELETE(vpmt_object(vpmt_freertos.monitor, tcb, VPMT_OBJECT_NOTIFICATION));
    vpmt_task_end(vpmt_freertos.monitor, task);
}

/* From V10.4 a task has an array of them, and these macros are given an index. */
#define VPMT_NOTIFIED(has_come)                                                                    \
    vpmt_freertos_notified(pxCurrentTCB, pxCurrentTCB->pcTaskName, has_come, VPMT_CALL_SITE)
#define traceTASK_NOTIFY_TAKE(...)                                                                 \
    VPMT_NOTIFIED(((volatile uint32_t *)&pxCurrentTCB->ulNotifiedValue)[__VA_ARGS__ + 0] != 0)
#define traceTASK_NOTIFY_WAIT(...)                                                                 \
    VPMT_NOTIFIED(((volatile uint8_t *)&pxCurrentTCB->ucNotifyState)[__VA_ARGS__ + 0] ==           \
                  taskNOTIFICATION_RECEIVED)
#define traceTASK_NOTIFY_TAKE_BLOCK(...)                                                           \
    VPMT_BLOCK(vpmt_freertos_notifications(pxCurrentTCB, pxCurrentTCB->pcTaskName), 0)
#define traceTASK_NOTIFY_WAIT_BLOCK(...)                                                           \
    (*vpmt_freertos_flags() & VPMT_FREERTOS_IN_STREAM ? (void)0 : traceTASK_NOTIFY_TAKE_BLOCK())
#define traceTASK_NOTIFY(...) vpmt_freertos_notify(vpmt_freertos.task, VPMT_TASK_OF(pxTCB), pxTCB)
#define traceTASK_NOTIFY_FROM_ISR(...)                                                             \
    vpmt_freertos_notify(vpmt_freertos_handler(), VPMT_TASK_OF(pxTCB), pxTCB)
#define traceTASK_NOTIFY_GIVE_FROM_ISR(...) traceTASK_NOTIFY_FROM_ISR()

#endif
