/* Priority inversion. While a task waits for a lock whose holder is ready, whatever the tasks of
 * middling priority add to their totals is time for which they kept that holder off. One wait is
 * watched at a time: that of the most urgent task. */
#include "tasks_internal.h"

static int is_middling(struct vpmt_tasks *tasks, const struct vpmt_task *task)
{
    return task->kind != VPMT_TASK_INTERRUPT &&
           task->priority > vpmt_record(tasks, tasks->watched_holder)->priority &&
           task->priority < vpmt_record(tasks, tasks->watched)->priority;
}

void vpmt_watch_for_inversion(struct vpmt_tasks *tasks, uint32_t waiter, uint32_t holder)
{
    const struct vpmt_task *waiting = vpmt_record(tasks, waiter),
                           *holding = vpmt_record(tasks, holder),
                           *watched = vpmt_record(tasks, tasks->watched);
    if (holding->priority + 1 >= waiting->priority || holding->state != VPMT_TASK_READY ||
        (watched->state == VPMT_TASK_BLOCKED && watched->priority > waiting->priority))
        return;
    tasks->watched = waiter;
    tasks->watched_holder = holder;
    tasks->watched_wakes = holding->wakes;
    for (struct vpmt_task *task = vpmt_record(tasks, 1); task < vpmt_record(tasks, tasks->count);
         task++)
        if (task->kind != VPMT_TASK_INTERRUPT)
            task->owed[0] = task->sum;
}

void vpmt_judge_inversion(struct vpmt_tasks *tasks, uint32_t object)
{
    const struct vpmt_task *waiter = vpmt_record(tasks, tasks->watched);
    uint32_t kept_off = 0, most = 0, culprit = 0;
    for (uint32_t number = 1; number < tasks->count; number++) {
        const struct vpmt_task *task = vpmt_record(tasks, number);
        const uint32_t ran = is_middling(tasks, task) ? task->sum - task->owed[0] : 0;
        kept_off += ran;
        if (ran > most) {
            most = ran;
            culprit = number;
        }
    }
    /* A holder that blocked meanwhile had left the processor by itself. */
    const int was_ready = vpmt_record(tasks, tasks->watched_holder)->wakes == tasks->watched_wakes;
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_inversion *worst = &tasks->inversion;
    if (was_ready && kept_off > waiter->last_wait / 2) {
        if (kept_off > worst->kept_off) {
            worst->kept_off = kept_off;
            worst->length = waiter->last_wait;
            worst->time = waiter->since;
            worst->waiter = (uint8_t)tasks->watched;
            worst->holder = (uint8_t)tasks->watched_holder;
            worst->culprit = (uint8_t)culprit;
            worst->object = (uint8_t)object;
        }
        worst->count++;
    }
    tasks->watched = 0;
    vpmt_port_unlock(saved);
}
