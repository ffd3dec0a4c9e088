/* Decides which process runs. There are no queues for interrupts to update: a process says what it
 * waits for, and whichever blocks last checks all the others, and idles on its own stack. */
#include "internal.h"

struct vpmt_process *vpmt_holder(const struct vpmt_runtime *runtime, int link,
                                 enum vpmt_direction direction)
{
    struct vpmt_process *process = runtime->current;
    do {
        if (process->state == VPMT_PROCESS_TRANSFERRING && process->link == link &&
            process->direction == direction)
            return process;
        process = process->next;
    } while (process != runtime->current);
    return NULL;
}

#define HAS_INPUT 0x80000000U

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

struct wait {
    vpmt_lanes lanes;
    uint32_t flags, peer;
};

static struct wait wait_to_choose(const struct vpmt_process *process)
{
    struct wait wait = {0, process->deadline == VPMT_NEVER ? 0 : VPMT_WAIT_TIMER, VPMT_NO_PEER};
    for (size_t i = 0; i < process->choice_count; i++) {
        const int link = process->choices[i];
        wait.lanes |= vpmt_link_bit(link, VPMT_RECEIVED);
        wait.flags |= VPMT_WAIT_ANY | (vpmt_is_link(link) ? 0 : VPMT_WAIT_LOCAL);
    }
    return wait;
}

static struct wait wait_of(const struct vpmt_process *process)
{
    if (process->state == VPMT_PROCESS_CHOOSING)
        return wait_to_choose(process);
    if (process->state == VPMT_PROCESS_QUEUED || !vpmt_is_link(process->link))
        return (struct wait){0, VPMT_WAIT_LOCAL, VPMT_NO_PEER};
    if (!VPMT_BUSES || process->peer == VPMT_NO_PEER)
        return (struct wait){process->lane, 0, VPMT_NO_PEER};
    const uint32_t flag = process->direction == VPMT_SENT ? VPMT_WAIT_SEND : VPMT_WAIT_RECEIVE;
    return (struct wait){process->lane, flag, process->peer};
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

/* Logs the waits and that the node is idle. Returns the earliest deadline. */
static uint64_t go_idle(struct vpmt_runtime *runtime)
{
    const int is_stale = VPMT_BUSES && runtime->has_stale_waits;
    vpmt_monitor *monitor = runtime->is_running || is_stale ? runtime->monitor : NULL;
    if (monitor && !runtime->is_running)
        vpmt_monitor_clear_waits(monitor);
    uint64_t deadline = VPMT_NEVER;
    const struct vpmt_process *process = runtime->current;
    do {
        if (process->state == VPMT_PROCESS_CHOOSING && process->deadline < deadline)
            deadline = process->deadline;
        if (monitor && process->state != VPMT_PROCESS_SPARE) {
            const struct wait wait = wait_of(process);
            vpmt_monitor_wait_on(monitor, wait.lanes, wait.flags | role_of(process), wait.peer,
                                 process->address);
        }
        process = process->next;
    } while (process != runtime->current);
    if (monitor)
        vpmt_monitor_idle(monitor);
    runtime->is_running = runtime->has_stale_waits = 0;
    return deadline;
}

static void wake(struct vpmt_runtime *runtime)
{
    if (runtime->monitor && !runtime->is_running) {
        if (runtime->knows_woke_at)
            vpmt_monitor_woke(runtime->monitor, runtime->woke_at);
        else
            vpmt_monitor_running(runtime->monitor);
        vpmt_monitor_clear_waits(runtime->monitor);
    }
    runtime->is_running = 1;
}

void vpmt_block(struct vpmt_runtime *runtime, enum vpmt_process_state state)
{
    struct vpmt_process *self = runtime->current, *next;
    self->state = state;
    do {
        const uint32_t saved = vpmt_port_lock();
        next = next_to_run(runtime);
        if (!next)
            vpmt_port_idle(runtime, go_idle(runtime));
        vpmt_port_unlock(saved);
    } while (!next);
    wake(runtime);
    runtime->current = next;
    if (next != self)
        vpmt_port_switch(self, next);
}

int vpmt_await(struct vpmt_runtime *runtime, const int *links, size_t count, uint32_t timeout_us)
{
    struct vpmt_process *self = runtime->current;
    self->choices = links;
    self->choice_count = count;
    self->deadline = timeout_us == VPMT_FOREVER ? VPMT_NEVER : vpmt_port_time(runtime) + timeout_us;
    vpmt_block(runtime, VPMT_PROCESS_CHOOSING);
    self->state = VPMT_PROCESS_READY;
    const int choice = choose(runtime, self);
    if (choice != VPMT_TIMEOUT && vpmt_is_link(links[choice]))
        runtime->links[links[choice]].turn = ++runtime->turn;
    return choice;
}
