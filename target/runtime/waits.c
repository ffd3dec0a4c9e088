/* Tells the monitor what processes wait for. Each has its own record in the table of tasks, which
 * is written as it blocks. Those that found no room there share the header's few slots, which are
 * written as the node goes idle. */
#include "internal.h"

#define MOST_OBJECTS 4U /* in one wait */

static uint32_t object_of(struct vpmt_runtime *runtime, int channel)
{
    return vpmt_object(runtime->monitor, (uint32_t)channel, VPMT_OBJECT_CHANNEL);
}

struct wait {
    vpmt_lanes lanes;
    uint32_t objects, flags, peer;
};

static __attribute__((noinline)) struct wait wait_to_choose(struct vpmt_runtime *runtime,
                                                            const struct vpmt_process *process)
{
    struct wait wait = {0, 0, process->deadline == VPMT_NEVER ? 0 : VPMT_WAIT_TIMER, VPMT_NO_PEER};
    for (size_t i = 0, channels = 0; i < process->choice_count; i++) {
        const int link = process->choices[i];
        wait.lanes |= vpmt_link_bit(link, VPMT_RECEIVED);
        wait.flags |= VPMT_WAIT_ANY | (vpmt_is_link(link) ? 0 : VPMT_WAIT_LOCAL);
        if (!vpmt_is_link(link))
            wait.objects = ++channels > MOST_OBJECTS ? wait.objects | VPMT_UNLISTED_OBJECT
                                                     : wait.objects << 8 | object_of(runtime, link);
    }
    return wait;
}

static inline struct wait wait_of(struct vpmt_runtime *runtime, const struct vpmt_process *process)
{
    const int sends = process->direction == VPMT_SENT;
    if (process->state == VPMT_PROCESS_CHOOSING)
        return wait_to_choose(runtime, process);
    if (process->state == VPMT_PROCESS_QUEUED) {
        const uint32_t holder = vpmt_holder(runtime, process->link, process->direction)->task;
        return (struct wait){0, 0, VPMT_WAIT_LOCAL | VPMT_WAIT_TASK, holder};
    }
    if (!vpmt_is_link(process->link))
        return (struct wait){0, object_of(runtime, process->link),
                             VPMT_WAIT_LOCAL | (sends ? VPMT_WAIT_TO_GIVE : 0), VPMT_NO_PEER};
    if (!VPMT_BUSES || process->peer == VPMT_NO_PEER)
        return (struct wait){process->lane, 0, 0, VPMT_NO_PEER};
    return (struct wait){process->lane, 0, sends ? VPMT_WAIT_SEND : VPMT_WAIT_RECEIVE,
                         process->peer};
}

void vpmt_log_wait(struct vpmt_runtime *runtime, struct vpmt_process *process)
{
    if (!runtime->monitor)
        return;
    const struct wait wait = wait_of(runtime, process);
    const struct vpmt_task_wait stored = {vpmt_wide_lanes(wait.lanes), wait.objects,
                                          wait.flags | process->role, wait.peer, process->address};
    vpmt_task_block(runtime->monitor, process->task, &stored);
    process->awaited_inputs = process->state == VPMT_PROCESS_CHOOSING ? wait.lanes : 0;
    process->is_blocked = 1;
}

static uint32_t ticks_of(const struct vpmt_runtime *runtime, uint64_t us)
{
    const uint64_t ticks =
        (us < UINT32_MAX ? us : UINT32_MAX) * runtime->monitor->config.clock_hz / 1000000;
    return ticks < INT32_MAX ? (uint32_t)ticks : INT32_MAX;
}

void vpmt_log_wake(struct vpmt_runtime *runtime, struct vpmt_process *process, uint32_t waker,
                   uint64_t late_us)
{
    if (!process->is_blocked)
        return;
    process->is_blocked = 0;
    vpmt_task_wake(runtime->monitor, process->task, waker,
                   late_us ? ticks_of(runtime, late_us) : 0);
}

void vpmt_log_event(struct vpmt_runtime *runtime, uint32_t kind, uint32_t subject, uint64_t late_us)
{
    if (runtime->monitor)
        vpmt_task_event(runtime->monitor, kind, subject, late_us ? ticks_of(runtime, late_us) : 0);
}

void vpmt_log_clock_reading(struct vpmt_runtime *runtime)
{
    struct vpmt_process *process = runtime->current;
    if (process->clock_readings < 2)
        vpmt_log_event(runtime, VPMT_TASK_EVENT_READ_CLOCK, (uint32_t)process->clock_readings++, 0);
}

void vpmt_log_use(struct vpmt_runtime *runtime, int link, enum vpmt_direction direction)
{
    if (vpmt_is_link(link))
        vpmt_task_transferred(runtime->monitor, vpmt_link_bit(link, direction));
    else
        vpmt_task_used(runtime->monitor, object_of(runtime, link), direction);
}

void vpmt_runtime_offered(struct vpmt_runtime *runtime, uint32_t link)
{
    struct vpmt_process *process = runtime->current;
    if (runtime->status != VPMT_STARTED || vpmt_holder(runtime, (int)link, VPMT_RECEIVED))
        return;
    do {
        if (process->awaited_inputs & vpmt_link_bit((int)link, VPMT_RECEIVED))
            vpmt_log_wake(runtime, process, VPMT_OTHER_TASKS, 0);
        process = process->next;
    } while (process != runtime->current);
}

/* The process that last sent on the local channel that this one waits on, if there is one. */
static const struct vpmt_process *awaited_by(const struct vpmt_process *process)
{
    const int receives =
        process->state == VPMT_PROCESS_TRANSFERRING && process->direction == VPMT_RECEIVED;
    return receives && process->link == process->source_channel ? process->source : NULL;
}

#define LONGEST_CYCLE 16

/* A process is a client if it sends, or waits for an answer from those that wait for it. */
static uint32_t role_of(const struct vpmt_process *process)
{
    if (process->role == VPMT_WAIT_SERVER || process->state == VPMT_PROCESS_CHOOSING)
        return process->role;
    if (process->direction == VPMT_SENT)
        return VPMT_WAIT_CLIENT;
    const struct vpmt_process *other = awaited_by(process);
    if (!other)
        return process->role;
    for (int i = 1; other && other != process && i < LONGEST_CYCLE; i++)
        other = awaited_by(other);
    return other == process ? VPMT_WAIT_CLIENT : VPMT_WAIT_LISTENER;
}

void vpmt_log_other_waits(struct vpmt_runtime *runtime)
{
    const int are_due = runtime->is_running || (VPMT_BUSES && runtime->has_stale_waits);
    if (are_due && !runtime->is_running)
        vpmt_monitor_clear_waits(runtime->monitor);
    struct vpmt_process *process = runtime->current;
    do {
        if (process->state != VPMT_PROCESS_SPARE && !process->task && are_due) {
            const struct wait wait = wait_of(runtime, process);
            vpmt_monitor_wait_on(runtime->monitor, wait.lanes,
                                 (wait.flags & (VPMT_WAIT_TO_GIVE - 1)) | role_of(process),
                                 wait.flags & VPMT_WAIT_TASK ? VPMT_NO_PEER : wait.peer,
                                 process->address);
        } else if (process->state != VPMT_PROCESS_SPARE && !process->is_blocked) {
            vpmt_log_wait(runtime, process); /* another took the input that woke it */
        }
        process = process->next;
    } while (process != runtime->current);
}
