/* What the files for tasks share. The caller holds the lock, unless a comment says otherwise. */
#ifndef VPMT_MONITOR_TASKS_INTERNAL_H
#define VPMT_MONITOR_TASKS_INTERNAL_H

#include "internal.h"

#include <vpmt/tasks.h>

/* There must be such a section. Without further logs, it lies at a known place. */
static inline struct vpmt_tasks *vpmt_tasks_of(vpmt_monitor *monitor)
{
    return vpmt_draft(monitor, VPMT_LOGS > VPMT_FIRST_OTHER_LOG
                                   ? vpmt_header(monitor)->directory[VPMT_SECTION_TASKS]
                                   : (uint32_t)sizeof *monitor);
}

/* NULL if there is none. Needs no lock. */
static inline struct vpmt_tasks *vpmt_find_tasks(vpmt_monitor *monitor)
{
    return monitor && monitor->directory[VPMT_SECTION_TASKS] ? vpmt_tasks_of(monitor) : 0;
}

static inline struct vpmt_task *vpmt_record(struct vpmt_tasks *tasks, uint32_t task)
{
    return (struct vpmt_task *)(tasks + 1) + task;
}

static inline uint32_t vpmt_caller(const struct vpmt_tasks *tasks)
{
    return tasks->interrupt ? tasks->interrupt : tasks->current;
}

/* Resolves VPMT_CALLER, and takes a number that is no task's for VPMT_OTHER_TASKS. */
static inline uint32_t vpmt_task_number(const struct vpmt_tasks *tasks, uint32_t task)
{
    return task < tasks->count ? task : task == VPMT_CALLER ? vpmt_caller(tasks) : VPMT_OTHER_TASKS;
}

/* NULL if it has no record. */
static inline struct vpmt_object *vpmt_object_at(vpmt_monitor *monitor,
                                                 const struct vpmt_tasks *tasks, uint32_t object)
{
    const struct vpmt_task_layout *layout = &tasks->layout;
    return object - 1 < layout->object_count
               ? vpmt_draft(monitor, layout->objects + (object - 1) * layout->object_bytes)
               : 0;
}

static inline void vpmt_add_user(struct vpmt_object *object, uint32_t task,
                                 enum vpmt_direction direction)
{
    ((uint32_t *)(object + 1))[task / 32 * 2 + direction] |= 1U << task % 32;
}

/* Forgets who has used it. */
static inline void vpmt_clear_object(struct vpmt_object *object, const struct vpmt_tasks *tasks)
{
    object->flags = object->holder = 0;
    for (uint32_t at = sizeof *object; at < tasks->layout.object_bytes; at += 4)
        *(volatile uint32_t *)((uint8_t *)object + at) = 0;
}

/* The low word of the processor's total at that reading of the clock. */
static inline uint32_t vpmt_busy_at(vpmt_monitor *monitor, uint32_t clock)
{
    const struct vpmt_processor *processor = &vpmt_header(monitor)->processor;
    return processor->lane.sum + (processor->log.head & VPMT_HEAD_RUNNING ? clock : 0);
}

static inline uint64_t vpmt_time_at(vpmt_monitor *monitor, uint32_t clock)
{
    return (uint64_t)vpmt_wraps_at(monitor, clock) << 32 | clock;
}

static inline uint64_t vpmt_wide_read(const struct vpmt_wide *wide)
{
    return (uint64_t)wide->high << 32 | wide->low;
}

static inline struct vpmt_wide vpmt_wide_of(uint64_t value)
{
    return (struct vpmt_wide){(uint32_t)value, (uint32_t)(value >> 32)};
}

/* Makes room in the ring, and begins it first if the log has begun anew. Returns 0, and does
 * nothing, if the region is frozen or has no tasks, or the node has finished. */
int vpmt_prepare_tasks(vpmt_monitor *monitor);

/* NULL unless tasks are being recorded. */
static inline struct vpmt_tasks *vpmt_live_tasks(vpmt_monitor *monitor)
{
    if (__builtin_expect(monitor->task_limit != 0, 1) || vpmt_prepare_tasks(monitor))
        return vpmt_tasks_of(monitor);
    return 0;
}

/* The head is at the ring's end. Returns where it goes on. */
static inline uint32_t vpmt_wrap_tasks(vpmt_monitor *monitor, struct vpmt_tasks *tasks)
{
    tasks->laps++;
    tasks->marker = 0;
    vpmt_fence();
    return tasks->head = monitor->config.options & VPMT_MODE_STOP
                             ? tasks->layout.end - VPMT_SCRATCH_BYTES
                             : tasks->layout.start;
}

/* The ring must have room. */
static inline void vpmt_store_task_word(vpmt_monitor *monitor, struct vpmt_tasks *tasks,
                                        uint32_t task, uint32_t clock)
{
    const uint32_t head = tasks->head;
    *vpmt_word(monitor, head) = clock << VPMT_TASK_BITS | task;
    vpmt_fence();
    tasks->head = head + 4;
    vpmt_fence();
    tasks->logged_at = clock;
}

/* A task has blocked on a lock; the watched task has got one. These two need no lock. */
void vpmt_watch_for_inversion(struct vpmt_tasks *tasks, uint32_t waiter, uint32_t holder);
void vpmt_judge_inversion(struct vpmt_tasks *tasks, uint32_t object);

#endif
