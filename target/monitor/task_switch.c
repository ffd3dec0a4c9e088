/* Which task has the processor. The processor's log says when it ran, and the tasks' ring says for
 * whom. So a task that wakes and blocks with no other in between writes no task word. */
#include "tasks_internal.h"

/* Volatile, or the compiler would call memset(). */
static void clear(void *from, const void *to)
{
    for (volatile uint32_t *word = from; word < (const uint32_t *)to; word++)
        *word = 0;
}

/* The hooks recorded nothing while the log was frozen, so only who is who still holds. */
static void forget_states(vpmt_monitor *monitor, struct vpmt_tasks *tasks, int keeps_totals)
{
    for (uint32_t number = 0; number < tasks->count; number++) {
        struct vpmt_task *task = vpmt_record(tasks, number);
        const uint32_t owed = task->owed[0];
        if (!keeps_totals) {
            clear(task, &task->kind);
            task->lives = (task->flags & VPMT_TASK_IN_USE) != 0;
            clear(&task->progress, task->name);
        }
        clear(&task->wait, task->name);
        task->owed[0] = keeps_totals ? owed : 0;
        task->wait_check = vpmt_task_wait_check(&task->wait);
        task->state = task->flags & VPMT_TASK_IN_USE ? VPMT_TASK_UNKNOWN : VPMT_TASK_ENDED;
        task->since = task->wide_stamp = tasks->began;
        task->stamp = tasks->began.low;
    }
    for (uint32_t object = 1; object <= tasks->layout.object_count; object++)
        vpmt_clear_object(vpmt_object_at(monitor, tasks, object), tasks);
}

static __attribute__((noinline)) void begin_ring(vpmt_monitor *monitor, struct vpmt_tasks *tasks)
{
    const struct vpmt_region *region = vpmt_header(monitor);
    const int is_same_run = tasks->salt == region->processor.log.layout.salt;
    tasks->began = region->now;
    tasks->head = tasks->layout.start;
    tasks->laps = tasks->marker = tasks->watched = tasks->interrupt = 0;
    if (!is_same_run) {
        tasks->before_reset = 0;
        clear(&tasks->inversion, &tasks->layout);
    }
    forget_states(monitor, tasks, is_same_run);
    if (tasks->next_current) {
        const uint32_t busy = is_same_run ? vpmt_busy_at(monitor, region->now.low) : 0;
        vpmt_record(tasks, tasks->current)->sum += busy;
        tasks->current = tasks->next_current - 1;
        vpmt_record(tasks, tasks->current)->sum -= busy;
    }
    tasks->next_current = 0;
    tasks->reset_count = region->reset_count;
    vpmt_store_task_word(monitor, tasks, tasks->current, region->now.low);
    vpmt_fence();
    tasks->salt = region->processor.log.layout.salt;
    monitor->task_limit = tasks->layout.end;
}

int vpmt_prepare_tasks(vpmt_monitor *monitor)
{
    struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    if (!tasks || monitor->frozen)
        return 0;
    if (!monitor->task_limit) {
        if (monitor->status == VPMT_FINISHED)
            return 0;
        begin_ring(monitor, tasks);
    } else if (tasks->head >= tasks->layout.end) {
        vpmt_wrap_tasks(monitor, tasks);
    }
    return 1;
}

/* `busy` is the processor's total as the task gets it, or 0 if it has it already. The fences keep
 * loads and stores in pairs, which then take one instruction. */
static VPMT_INLINE void admit(struct vpmt_task *task, uint32_t clock, uint32_t busy)
{
    VPMT_HOLD(task);
    const uint32_t switches = task->switches, sum = task->sum;
    vpmt_fence();
    task->switches = switches + 1;
    task->sum = sum - busy;
    vpmt_fence();
    const uint32_t delay = clock - task->stamp;
    if (__builtin_expect(task->longest_delay < delay, 0)) {
        vpmt_fence(); /* a branch is shorter than a conditional store */
        task->longest_delay = delay;
    }
}

/* The processor runs, the log is not frozen, and the ring has room. `records` follow the section's
 * head. `current` changes between the two sums, while a reader sees that they do not add up. */
static VPMT_INLINE void take_over(vpmt_monitor *monitor, struct vpmt_task *records, uint32_t task)
{
    struct vpmt_tasks *tasks = (struct vpmt_tasks *)records - 1;
    if (__builtin_expect(task == tasks->current, 0))
        return;
    struct vpmt_task *last = &records[tasks->current];
    const uint32_t clock = vpmt_port_clock(monitor);
    vpmt_store_task_word(monitor, tasks, task, clock);
    const uint32_t busy = vpmt_header(monitor)->processor.lane.sum + clock;
    const uint32_t sum = last->sum + busy;
    vpmt_fence();
    last->sum = sum;
    last->stamp = clock;
    vpmt_fence();
    tasks->current = task;
    admit(&records[task], clock, busy);
}

/* The processor's log has just had the word that it runs; `busy` is its total before that. */
static VPMT_INLINE void take_up(vpmt_monitor *monitor, uint32_t task, uint32_t busy, uint32_t clock)
{
    struct vpmt_tasks *tasks = vpmt_tasks_of(monitor);
    if (task == tasks->current) {
        admit(vpmt_record(tasks, task), clock, 0);
        return;
    }
    vpmt_store_task_word(monitor, tasks, task, vpmt_header(monitor)->processor.log.since);
    vpmt_record(tasks, tasks->current)->sum += busy;
    vpmt_fence();
    tasks->current = task;
    admit(vpmt_record(tasks, task), clock, busy);
}

static __attribute__((noinline)) void switch_from_idle(vpmt_monitor *monitor, uint32_t task)
{
    struct vpmt_processor *processor = &vpmt_header(monitor)->processor;
    const uint32_t clock = vpmt_port_clock(monitor), busy = processor->lane.sum;
    vpmt_store_switch(monitor, &processor->log, clock, 0);
    take_up(monitor, task, busy, clock);
}

static __attribute__((noinline)) void switch_slowly(vpmt_monitor *monitor, uint32_t task)
{
    struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    if (!tasks)
        vpmt_monitor_running(monitor);
    else if (!vpmt_prepare_tasks(monitor))
        tasks->next_current = 1 + vpmt_task_number(tasks, task);
    else if (monitor->processor.log.head & VPMT_HEAD_RUNNING)
        take_over(monitor, vpmt_record(tasks, 0), vpmt_task_number(tasks, task));
    else
        switch_from_idle(monitor, vpmt_task_number(tasks, task));
}

void vpmt_task_switch(vpmt_monitor *monitor, uint32_t task)
{
    if (__builtin_expect(!monitor, 0))
        return;
    VPMT_HOLD(monitor); /* or gcc copies each to another register */
    VPMT_HOLD(task);
    const struct vpmt_region *region = vpmt_header(monitor);
    struct vpmt_task *records = vpmt_record(vpmt_tasks_of(monitor), 0);
    VPMT_HOLD(records);
    const struct vpmt_tasks *tasks = (const struct vpmt_tasks *)records - 1;
    const uint32_t saved = vpmt_port_lock();
    __asm__ volatile("" ::"r"(tasks->head), "r"(tasks->current)); /* one load gets both */
    /* With no tasks the limit is 0, so what is taken for their head does not matter. */
    if (VPMT_IS_SMALL_BUILD || __builtin_expect(tasks->head >= region->task_limit, 0))
        switch_slowly(monitor, task);
    else if (__builtin_expect(region->processor.log.head & VPMT_HEAD_RUNNING, 1))
        take_over(monitor, records, task);
    else
        switch_from_idle(monitor, task);
    vpmt_port_unlock(saved);
}

void vpmt_task_woke(vpmt_monitor *monitor, uint32_t task, uint32_t clock)
{
    if (!monitor)
        return;
    const uint32_t saved = vpmt_port_lock();
    const struct vpmt_tasks *tasks = vpmt_prepare_tasks(monitor) ? vpmt_tasks_of(monitor) : 0;
    const uint32_t busy = monitor->processor.lane.sum;
    const int was_idle = !(monitor->processor.log.head & VPMT_HEAD_RUNNING);
    if (tasks)
        vpmt_monitor_woke(monitor, vpmt_later(clock, tasks->logged_at));
    else if (!vpmt_find_tasks(monitor))
        vpmt_monitor_woke(monitor, clock);
    if (tasks && was_idle)
        take_up(monitor, vpmt_task_number(tasks, task), busy, vpmt_port_clock(monitor));
    vpmt_port_unlock(saved);
    if (!tasks || !was_idle)
        vpmt_task_switch(monitor, task);
}
