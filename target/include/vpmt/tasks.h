/* Hooks that tell the monitor of a node's tasks, for any kernel or for none.
 *
 * Firmware that calls none of them links none of them. Each does nothing if `monitor` is NULL, and
 * is otherwise like those of <vpmt/monitor.h>. A task is a number from vpmt_task_make(). */
#ifndef VPMT_TASKS_H
#define VPMT_TASKS_H

#include <vpmt/monitor.h>
#include <vpmt/task_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of a task: the interrupt that is being served, or else the task that runs. */
#define VPMT_CALLER 0x100U

/* Beside a waker: it only runs the kernel's timers, so a wait with a timer has run out. */
#define VPMT_AS_TIMER 0x200U

/* Beside a count of 1: that task has events, and so needs a ring although it never switches. */
#define VPMT_WITH_RING 0x80000000U

/* Call it just after vpmt_monitor_open(), before anything else. It makes room for `count` tasks and
 * interrupts, or with 0 for a number that suits the region. It never takes half of the region. */
void vpmt_tasks_open(vpmt_monitor *monitor, uint32_t count);

/* Call these in place of vpmt_monitor_tick() and vpmt_monitor_catch_up(). */
void vpmt_tasks_tick(vpmt_monitor *monitor);
uint64_t vpmt_tasks_catch_up(vpmt_monitor *monitor, uint64_t now);

/* ---- A task's life ---- */

/* A new task, ready to run; VPMT_OTHER_TASKS if the table is full. With a NULL name, the collector
 * names it after the function at `entry`. It takes the record of an ended one with the same name
 * and entry. This searches the table, and so takes longer than the other hooks, with interrupts on.
 */
uint32_t vpmt_task_make(vpmt_monitor *monitor, enum vpmt_task_kind kind, const char *name,
                        uint32_t entry, uint32_t priority);
void vpmt_task_name(vpmt_monitor *monitor, uint32_t task, const char *name);

/* The higher runs first. Give the task's own priority, and not one that it has inherited. */
void vpmt_task_set_priority(vpmt_monitor *monitor, uint32_t task, uint32_t priority);

/* It may be left waiting once the others have finished. */
void vpmt_task_server(vpmt_monitor *monitor, uint32_t task);
void vpmt_task_end(vpmt_monitor *monitor, uint32_t task);

/* The task runs from now on. This includes vpmt_monitor_running(); when no task is left to run,
 * call vpmt_monitor_idle(). */
void vpmt_task_switch(vpmt_monitor *monitor, uint32_t task);

/* The same on an idle processor, as of `clock`: see vpmt_monitor_woke(). */
void vpmt_task_woke(vpmt_monitor *monitor, uint32_t task, uint32_t clock);

/* ---- Waits ---- */

/* The number of the object with that key, which is any number but 0, such as its address. It gets a
 * record when it is first named, or is VPMT_UNLISTED_OBJECT if there is no room. */
uint32_t vpmt_object(vpmt_monitor *monitor, uint32_t key, enum vpmt_object_kind kind);
void vpmt_object_name(vpmt_monitor *monitor, uint32_t object, const char *name);
void vpmt_object_delete(vpmt_monitor *monitor, uint32_t object);

/* The task blocks until any of the lanes or objects is ready, or with VPMT_WAIT_TIMER until its
 * timeout. It waits to take from the objects, or with VPMT_WAIT_TO_GIVE to give to them. With only
 * VPMT_WAIT_TIMER it sleeps, and with nothing at all it is suspended. If it is blocked already,
 * this corrects what it waits for. */
void vpmt_task_block(vpmt_monitor *monitor, uint32_t task, const struct vpmt_task_wait *wait);

/* The task became ready `late` clock ticks ago, if it was blocked. `waker` is VPMT_CALLER, a task,
 * or VPMT_OTHER_TASKS if it is none or is not known. */
void vpmt_task_wake(vpmt_monitor *monitor, uint32_t task, uint32_t waker, uint32_t late);

/* Say how each call ended, whether or not it blocked. The caller has given to an object (VPMT_SENT)
 * or taken from it (VPMT_RECEIVED), which for a lock is to release it or to get it; or it has
 * transferred on the lanes; or its latest wait has timed out. Waits that time out and are tried
 * again count as one long wait, until one succeeds. */
void vpmt_task_used(vpmt_monitor *monitor, uint32_t object, enum vpmt_direction direction);
void vpmt_task_transferred(vpmt_monitor *monitor, vpmt_lanes lanes);
void vpmt_task_timed_out(vpmt_monitor *monitor);

/* vpmt_task_used() where the caller is not the task that runs, as in a handler that has not called
 * vpmt_interrupt_switch(), or in the idle loop. */
void vpmt_task_used_by(vpmt_monitor *monitor, uint32_t user, uint32_t object,
                       enum vpmt_direction direction);

/* Where a kernel serves a blocked task's call as it wakes it, call this when that task next runs.
 * It logs the use of which vpmt_task_used_by() told then. */
void vpmt_task_served(vpmt_monitor *monitor);

/* Logs an event of the task that runs; see enum vpmt_task_event_kind. The other hooks log what they
 * can tell, which leaves a task that makes another, and how processes wake and choose. A task that
 * is due became so `late` clock ticks ago. */
void vpmt_task_event(vpmt_monitor *monitor, uint32_t kind, uint32_t subject, uint32_t late);

/* For drivers, in place of vpmt_monitor_link_begin() and _end(). Whatever the task blocks on
 * between them is a wait for those lanes, and unless that times out, it has transferred on them. */
void vpmt_task_link_begin(vpmt_monitor *monitor, vpmt_lanes lanes);
void vpmt_task_link_end(vpmt_monitor *monitor, vpmt_lanes lanes);

static inline struct vpmt_wide vpmt_wide_lanes(vpmt_lanes lanes)
{
    const uint64_t all = lanes >> VPMT_FIRST_LANE_BIT;
    const struct vpmt_wide wide = {(uint32_t)all, (uint32_t)(all >> 32)};
    return wide;
}

/* ---- Interrupts ---- */

/* A handler calls this as it begins, with its task of kind VPMT_TASK_INTERRUPT, and as it ends,
 * with what the first call returned. Its time then counts as running, so do not also call
 * vpmt_monitor_woke(). Handlers may nest. */
uint32_t vpmt_interrupt_switch(vpmt_monitor *monitor, uint32_t interrupt);

/* The task of the handler that has last begun and not ended, or 0. */
uint32_t vpmt_interrupt_served(vpmt_monitor *monitor);

/* ---- A main loop ---- */

/* Around each turn of a task of kind VPMT_TASK_JOB. */
void vpmt_job_begin(vpmt_monitor *monitor, uint32_t job);
void vpmt_job_end(vpmt_monitor *monitor);

#ifdef __cplusplus
}
#endif

#endif
