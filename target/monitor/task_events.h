/* What the hooks need to log the events of tasks. None of it needs the lock. */
#ifndef VPMT_MONITOR_TASK_EVENTS_H
#define VPMT_MONITOR_TASK_EVENTS_H

#include "tasks_internal.h"

static inline uint32_t vpmt_event_word(uint32_t kind, uint32_t subject)
{
    return subject << VPMT_TASK_SUBJECT_SHIFT | kind << VPMT_TASK_BITS | VPMT_TASK_EVENT;
}

static inline int vpmt_is_running(vpmt_monitor *monitor)
{
    return (vpmt_header(monitor)->processor.log.head & VPMT_HEAD_RUNNING) != 0;
}

static inline int vpmt_has_processor(vpmt_monitor *monitor, const struct vpmt_tasks *tasks,
                                     uint32_t number)
{
    return number == tasks->current && !tasks->interrupt && vpmt_is_running(monitor);
}

/* Logs an event that is not late, if the ring has room for two words before its end. */
static VPMT_INLINE int vpmt_try_event(vpmt_monitor *monitor, struct vpmt_tasks *tasks,
                                      uint32_t word)
{
    const uint32_t saved = vpmt_port_lock();
    uint32_t head = tasks->head;
    if (__builtin_expect(head + 4 >= monitor->task_limit, 0)) {
        vpmt_port_unlock(saved);
        return 0;
    }
    const uint32_t clock = vpmt_port_clock(monitor), ticks = clock - tasks->logged_at;
    const uint32_t more = ticks >> VPMT_TASK_EVENT_CLOCK_BITS;
    if (more && !tasks->interrupt) {
        vpmt_store_task_word(monitor, tasks, tasks->current, clock);
        head += 4;
    } else {
        if (more) {
            *vpmt_word(monitor, head) = more << VPMT_TASK_BITS | VPMT_TASK_MORE_TICKS;
            vpmt_fence();
            tasks->head = head += 4;
            vpmt_fence();
        }
        word |= ticks << (32 - VPMT_TASK_EVENT_CLOCK_BITS);
    }
    *vpmt_word(monitor, head) = word;
    vpmt_fence();
    tasks->head = head + 4;
    vpmt_port_unlock(saved);
    return 1;
}

/* vpmt_task_event(), which a build for speed mostly does in place. */
static VPMT_INLINE void vpmt_quick_event(vpmt_monitor *monitor, struct vpmt_tasks *tasks,
                                         uint32_t kind, uint32_t subject, uint32_t late)
{
    if (VPMT_IS_SMALL_BUILD || late ||
        !vpmt_try_event(monitor, tasks, vpmt_event_word(kind, subject)))
        vpmt_task_event(monitor, kind, subject, late);
}

/* These log whatever event follows from what a task has just done. */
void vpmt_note_timeout(vpmt_monitor *monitor, struct vpmt_task *task);
void vpmt_note_endless_wait(vpmt_monitor *monitor, struct vpmt_task *task);
void vpmt_note_use(vpmt_monitor *monitor, uint32_t number, uint32_t object,
                   enum vpmt_direction direction, int ends_poll);

/* Returns whether that ends a poll. */
int vpmt_note_success(vpmt_monitor *monitor, struct vpmt_task *task, int is_retried);

#endif
