/* What the runtime's files share. */
#ifndef VPMT_RUNTIME_INTERNAL_H
#define VPMT_RUNTIME_INTERNAL_H

#include <vpmt/node.h>
#include <vpmt/port.h>
#include <vpmt/runtime.h>

/* A macro, so that the address lies in the user's code. */
#define VPMT_ENTER() vpmt_enter(__builtin_return_address(0))

/* Halts the node at the present call or, with a NULL reason, finishes it. */
void vpmt_end(struct vpmt_runtime *runtime, const char *reason) __attribute__((noreturn));

/* Runs the other processes, or idles, until the present one can leave that state. */
void vpmt_block(struct vpmt_runtime *runtime, enum vpmt_process_state state);

/* Blocks until a link has input or the time is up, and gives what vpmt_alt() does. */
int vpmt_await(struct vpmt_runtime *runtime, const int *links, size_t count, uint32_t timeout_us);

/* The process that holds a link or a local channel in that direction, or NULL. */
static inline struct vpmt_process *vpmt_holder(const struct vpmt_runtime *runtime, int link,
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

/* These tell the monitor of a process's task: what it waits for in its present state; that it is
 * ready, and since how many microseconds; and that it has used a link or a channel. */
void vpmt_log_wait(struct vpmt_runtime *runtime, struct vpmt_process *process);
void vpmt_log_wake(struct vpmt_runtime *runtime, struct vpmt_process *process, uint32_t waker,
                   uint64_t late_us);
void vpmt_log_use(struct vpmt_runtime *runtime, int link, enum vpmt_direction direction);

/* An event of the present process. One that is due became so `late_us` ago. */
void vpmt_log_event(struct vpmt_runtime *runtime, uint32_t kind, uint32_t subject,
                    uint64_t late_us);

/* It shows that a sleep which follows may be until a set time. */
void vpmt_log_clock_reading(struct vpmt_runtime *runtime);

/* As the node goes idle: the waits that the monitor does not have yet. */
void vpmt_log_other_waits(struct vpmt_runtime *runtime);

/* The present call's site; 0 if events are not logged. */
uint32_t vpmt_call_site(struct vpmt_runtime *runtime, const char *name);

/* One of the four calls that transfer. */
struct vpmt_transfer_call {
    const char *name;
    enum vpmt_direction direction;
    /* May be NULL. It checks the link that the present process has taken, and sets its peer. */
    void (*address)(struct vpmt_runtime *runtime, const struct vpmt_transfer_call *call);
    long peer;
};

struct vpmt_runtime *vpmt_transfer(int link, void *data, size_t size, const void *return_address,
                                   const struct vpmt_transfer_call *call);

static inline int vpmt_is_link(int link)
{
    return (unsigned)link < VPMT_MOST_LINKS;
}

/* A link that the firmware was built without is unwired, and has no lanes. */
static inline uint32_t vpmt_peer_on(const struct vpmt_runtime *runtime, int link)
{
    return (unsigned)link < VPMT_LINKS ? runtime->config->peers[link] : VPMT_NO_PEER;
}

static inline vpmt_lanes vpmt_link_bit(int link, enum vpmt_direction direction)
{
    if ((unsigned)link >= VPMT_BANKS * VPMT_BANK_LINKS)
        return 0;
    return (vpmt_lanes)1 << (VPMT_FIRST_LANE_BIT + VPMT_LANE((unsigned)direction, (unsigned)link));
}

static inline int vpmt_logs_events(const struct vpmt_runtime *runtime)
{
    return runtime->monitor && runtime->monitor->config.options & VPMT_EVENTS;
}

#endif
