/* How tasks depend on each other and on timers, as words among those of their switches. The hooks
 * call all this after they have unlocked, so that it keeps no interrupt waiting for longer. */
#include "task_events.h"

/* A task's poll. Only its first tries are logged, or it would flood the ring. */
enum { NO_POLL, POLL_RESTARTED, POLL_TRIED_ONCE, POLL_TRIED_TWICE, POLL_MASK = 3 };

/* Above that: a use that was made on the task's behalf, and is to be logged once it runs. */
enum { HANDED = 4, HANDED_GAVE = 8, HANDED_ENDS_POLL = 16, HANDED_OBJECT_SHIFT = 8 };

/* Only the task itself changes this, or whoever wakes it. An interrupt has no such word. */
static inline uint32_t state_of(const struct vpmt_task *task)
{
    return task->owed[1];
}

static void set_state(vpmt_monitor *monitor, struct vpmt_task *task, uint32_t state)
{
    const uint32_t saved = vpmt_port_lock();
    if (monitor->task_limit)
        task->owed[1] = state;
    vpmt_port_unlock(saved);
}

static VPMT_SHARED void append(vpmt_monitor *monitor, struct vpmt_tasks *tasks, uint32_t word)
{
    uint32_t head = tasks->head;
    if (__builtin_expect(head >= tasks->layout.end, 0))
        head = vpmt_wrap_tasks(monitor, tasks);
    *vpmt_word(monitor, head) = word;
    vpmt_fence();
    tasks->head = head + 4;
    vpmt_fence();
}

/* The event's own word comes last, so a reader has either all of it or nothing. */
void vpmt_task_event(vpmt_monitor *monitor, uint32_t kind, uint32_t subject, uint32_t late)
{
    if (!monitor)
        return;
    uint32_t word = vpmt_event_word(kind, subject);
    uint32_t late_word = late ? vpmt_pack_late(late) << VPMT_TASK_BITS | VPMT_TASK_LATE : 0;
    struct vpmt_tasks *tasks = vpmt_tasks_of(monitor);
    VPMT_HOLD(word);
    VPMT_HOLD(late_word);
    const uint32_t saved = vpmt_port_lock();
    if (monitor->task_limit) {
        const uint32_t clock = vpmt_port_clock(monitor);
        uint32_t ticks = clock - tasks->logged_at;
        const uint32_t more = ticks >> VPMT_TASK_EVENT_CLOCK_BITS;
        /* A switch word serves later events too, but a handler's time could not go before it. */
        if (more)
            append(monitor, tasks,
                   tasks->interrupt ? more << VPMT_TASK_BITS | VPMT_TASK_MORE_TICKS
                                    : clock << VPMT_TASK_BITS | tasks->current);
        if (more && !tasks->interrupt) {
            tasks->logged_at = clock;
            ticks = 0;
        }
        if (late_word)
            append(monitor, tasks, late_word);
        append(monitor, tasks, word | ticks << (32 - VPMT_TASK_EVENT_CLOCK_BITS));
    }
    vpmt_port_unlock(saved);
}

void vpmt_note_timeout(vpmt_monitor *monitor, struct vpmt_task *task)
{
    const uint32_t poll = state_of(task) & POLL_MASK;
    if (poll == POLL_TRIED_TWICE)
        return;
    set_state(monitor, task, poll == POLL_TRIED_ONCE ? POLL_TRIED_TWICE : POLL_TRIED_ONCE);
    vpmt_task_event(monitor, VPMT_TASK_EVENT_TIMED_OUT, 0, 0);
}

void vpmt_note_endless_wait(vpmt_monitor *monitor, struct vpmt_task *task)
{
    if (task->kind == VPMT_TASK_INTERRUPT || (state_of(task) & POLL_MASK) < POLL_TRIED_ONCE)
        return;
    set_state(monitor, task, NO_POLL);
    vpmt_task_event(monitor, VPMT_TASK_EVENT_GAVE_UP, 0, 0);
}

int vpmt_note_success(vpmt_monitor *monitor, struct vpmt_task *task, int is_retried)
{
    if (task->kind == VPMT_TASK_INTERRUPT || !(state_of(task) & POLL_MASK))
        return 0;
    set_state(monitor, task, is_retried ? NO_POLL : POLL_RESTARTED);
    return is_retried;
}

static void log_use(vpmt_monitor *monitor, uint32_t use)
{
    if (use & HANDED_ENDS_POLL)
        vpmt_task_event(monitor, VPMT_TASK_EVENT_CHOSE, VPMT_MOST_LINKS, 0);
    vpmt_task_event(monitor, use & HANDED_GAVE ? VPMT_TASK_EVENT_GAVE : VPMT_TASK_EVENT_TOOK,
                    use >> HANDED_OBJECT_SHIFT & 0xFF, 0);
}

void vpmt_note_use(vpmt_monitor *monitor, uint32_t number, uint32_t object,
                   enum vpmt_direction direction, int ends_poll)
{
    struct vpmt_tasks *tasks = vpmt_tasks_of(monitor);
    struct vpmt_task *task = vpmt_record(tasks, number);
    const uint32_t use = object << HANDED_OBJECT_SHIFT |
                         (direction == VPMT_SENT ? HANDED_GAVE : 0U) |
                         (ends_poll ? HANDED_ENDS_POLL : 0U);
    if (vpmt_has_processor(monitor, tasks, number))
        log_use(monitor, use);
    else
        set_state(monitor, task, (state_of(task) & POLL_MASK) | HANDED | use);
}

void vpmt_task_served(vpmt_monitor *monitor)
{
    if (!monitor || !monitor->task_limit)
        return;
    struct vpmt_tasks *tasks = vpmt_tasks_of(monitor);
    struct vpmt_task *task = vpmt_record(tasks, tasks->current);
    const uint32_t use = state_of(task);
    if (!(use & HANDED))
        return;
    set_state(monitor, task, use & POLL_MASK);
    log_use(monitor, use);
}
