/* Decides which process runs. There are no queues for interrupts to update: a process says what it
 * waits for, and whichever blocks last checks all the others, and idles on its own stack. */
#include "internal.h"

#define HAS_INPUT 0x80000000U
#define JUST_WOKEN_US 50

/* The link's priority in an ALT: 0 without input, and greater the longer ago it was last chosen. */
static uint32_t claim_of(struct vpmt_runtime *runtime, int link)
{
    if (vpmt_holder(runtime, link, VPMT_RECEIVED))
        return 0;
    if (vpmt_is_link(link)) {
        const int has_input = vpmt_peer_on(runtime, link) != VPMT_NO_PEER &&
                              vpmt_port_has_input(runtime, (uint32_t)link);
        return has_input ? (runtime->turn - runtime->links[link].turn) | HAS_INPUT : 0;
    }
    const struct vpmt_process *sender = vpmt_holder(runtime, link, VPMT_SENT);
    return sender && sender->left ? (runtime->turn - sender->turn) | HAS_INPUT : 0;
}

static int choose(struct vpmt_runtime *runtime, const struct vpmt_process *process)
{
    int choice = VPMT_TIMEOUT;
    uint32_t best = 0;
    for (size_t i = 0; i < process->choice_count; i++) {
        const uint32_t claim = claim_of(runtime, process->choices[i]);
        if (claim > best) {
            best = claim;
            choice = (int)i;
        }
    }
    return choice;
}

static int can_run(struct vpmt_runtime *runtime, const struct vpmt_process *process)
{
    switch (process->state) {
    case VPMT_PROCESS_TRANSFERRING:
        return process->left == 0;
    case VPMT_PROCESS_CHOOSING:
        return choose(runtime, process) != VPMT_TIMEOUT ||
               (process->deadline != VPMT_NEVER && process->deadline <= vpmt_port_time(runtime));
    default:
        return process->state == VPMT_PROCESS_READY;
    }
}

static struct vpmt_process *next_to_run(struct vpmt_runtime *runtime)
{
    struct vpmt_process *process = runtime->current;
    do {
        process = process->next;
        if (can_run(runtime, process))
            return process;
    } while (process != runtime->current);
    return NULL;
}

/* Logs the waits and that the node is idle. Returns the earliest deadline. */
static uint64_t go_idle(struct vpmt_runtime *runtime)
{
    if (runtime->monitor) {
        vpmt_log_other_waits(runtime);
        vpmt_monitor_idle(runtime->monitor);
    }
    runtime->is_running = runtime->has_stale_waits = 0;
    uint64_t deadline = VPMT_NEVER;
    const struct vpmt_process *process = runtime->current;
    do {
        if (process->state == VPMT_PROCESS_CHOOSING && process->deadline < deadline)
            deadline = process->deadline;
        process = process->next;
    } while (process != runtime->current);
    return deadline;
}

/* Nothing has told of a timer that has run out, and a port need not tell of input. */
static void log_turn(struct vpmt_runtime *runtime, struct vpmt_process *next)
{
    vpmt_monitor *monitor = runtime->monitor;
    const int has_timer = next->state == VPMT_PROCESS_CHOOSING && next->deadline != VPMT_NEVER;
    const uint64_t now = has_timer ? vpmt_port_time(runtime) : 0;
    const uint64_t late = has_timer && now > next->deadline ? now - next->deadline : 0;
    if (next->is_blocked)
        vpmt_log_wake(runtime, next, VPMT_OTHER_TASKS, late);
    if (runtime->knows_woke_at && !runtime->is_running) {
        vpmt_task_woke(monitor, next->task, runtime->woke_at);
        if (runtime->on_wake)
            runtime->on_wake(next);
    } else {
        vpmt_task_switch(monitor, next->task);
    }
    /* After the switch, the event's time fits in its word. It is logged from idle too, since a turn
     * of under a tick leaves no other mark. */
    if (has_timer && next->has_timeout && runtime->process_count > 1 &&
        choose(runtime, next) == VPMT_TIMEOUT)
        vpmt_log_event(runtime, VPMT_TASK_EVENT_DUE, next->task, late);
    if (monitor->wait_count)
        vpmt_monitor_clear_waits(monitor);
}

void vpmt_block(struct vpmt_runtime *runtime, enum vpmt_process_state state)
{
    struct vpmt_process *self = runtime->current, *next;
    self->state = state;
    self->clock_readings = 0;
    if (state == VPMT_PROCESS_QUEUED || state == VPMT_PROCESS_CHOOSING)
        vpmt_log_wait(runtime, self);
    do {
        const uint32_t saved = vpmt_port_lock();
        next = next_to_run(runtime);
        if (!next)
            vpmt_port_idle(runtime, go_idle(runtime));
        vpmt_port_unlock(saved);
    } while (!next);
    if (runtime->monitor)
        log_turn(runtime, next);
    runtime->is_running = 1;
    runtime->current = next;
    if (next != self)
        vpmt_port_switch(self, next);
}

/* The sleep of a process that is alone shows by itself, but could be taken for the ALT's wait. */
static void log_sleep_before_alt(struct vpmt_runtime *runtime, const struct vpmt_process *self)
{
    if (runtime->process_count == 1 && self->choice_count == 0 && self->has_timeout &&
        vpmt_port_time(runtime) - self->deadline < JUST_WOKEN_US)
        vpmt_log_event(runtime, VPMT_TASK_EVENT_DUE, self->task, 0);
}

int vpmt_await(struct vpmt_runtime *runtime, const int *links, size_t count, uint32_t timeout_us)
{
    struct vpmt_process *self = runtime->current;
    const uint32_t among = count + 1 == self->option_count ? VPMT_TASK_AMONG_THE_REST
                           : count > 1                     ? VPMT_TASK_AMONG_SEVERAL
                                                           : 0;
    if (count > 0 && timeout_us > 0)
        log_sleep_before_alt(runtime, self);
    self->choices = links;
    self->choice_count = count;
    self->deadline = timeout_us == VPMT_FOREVER ? VPMT_NEVER : vpmt_port_time(runtime) + timeout_us;
    self->has_timeout = timeout_us > 0;
    vpmt_block(runtime, VPMT_PROCESS_CHOOSING);
    self->state = VPMT_PROCESS_READY;
    const int choice = choose(runtime, self);
    if (choice != VPMT_TIMEOUT && vpmt_is_link(links[choice]))
        runtime->links[links[choice]].turn = ++runtime->turn;
    if (choice != VPMT_TIMEOUT) {
        self->option_count = count;
        vpmt_log_use(runtime, links[choice], VPMT_RECEIVED);
        vpmt_log_event(runtime,
                       VPMT_TASK_EVENT_CHOSE + among + (timeout_us ? 0 : VPMT_TASK_AT_ONCE),
                       vpmt_is_link(links[choice]) ? (uint32_t)links[choice] : VPMT_MOST_LINKS, 0);
    } else if (count > 0) {
        vpmt_task_timed_out(runtime->monitor);
    }
    return choice;
}
