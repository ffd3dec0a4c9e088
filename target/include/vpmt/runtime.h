/* The interface between the runtime, which implements <vpmt/node.h>, and a port. The runtime also
 * uses the lock of <vpmt/port.h>, which must keep out the callers of vpmt_runtime_moved(). */
#ifndef VPMT_RUNTIME_H
#define VPMT_RUNTIME_H

#include <stdarg.h>
#include <stddef.h>
#include <vpmt/tasks.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VPMT_NEVER UINT64_MAX

struct vpmt_parameter {
    const char *key; /* lower case */
    long value;
};

#define VPMT_ON_BUS 0xFFFFFFFEU /* in place of a link's peer */

/* A bus, as one of its nodes sees it. Firmware that has one defines VPMT_BUSES. */
struct vpmt_bus {
    uint32_t link;
    uint32_t member_count;
    const uint32_t *members; /* the ids of all its nodes, this one too, in rising order */
    uint32_t (*serials)[2];  /* cleared, a pair for each member; may be NULL without VPMT_EVENTS */
};

struct vpmt_node_config {
    void (*main)(void);
    const char *name;
    uint32_t id, node_count;
    uint32_t peers[VPMT_LINKS]; /* node ids, VPMT_NO_PEER or VPMT_ON_BUS */
    const struct vpmt_parameter *parameters;
    size_t parameter_count;
    const struct vpmt_bus *buses; /* one for each link that is VPMT_ON_BUS */
};

enum vpmt_process_state {
    VPMT_PROCESS_SPARE, /* it has returned, and waits to be spawned again */
    VPMT_PROCESS_READY,
    VPMT_PROCESS_QUEUED,       /* behind another process that uses `link` in `direction` */
    VPMT_PROCESS_TRANSFERRING, /* it holds that link, and goes on once nothing is `left` */
    VPMT_PROCESS_CHOOSING      /* among `choices`, until `deadline`; a sleep has no choices */
};

/* A port puts this first in a struct that also holds the registers and the stack. */
struct vpmt_process {
    struct vpmt_process *next; /* in a circle */
    enum vpmt_process_state state;
    void (*body)(void *argument);
    void *argument;
    uint32_t address; /* of its latest call of the runtime */
    uint32_t site, tag;
    int link;
    enum vpmt_direction direction;
    unsigned char *data;
    size_t size, left;
    uint32_t turn; /* when it offered output on a local channel */
    const int *choices;
    size_t choice_count, option_count; /* the second is of its last ALT that found input */
    uint64_t deadline;
    int has_timeout;    /* of more than 0, which makes it more than a yield */
    int clock_readings; /* since it last blocked, up to 2 */
    uint32_t role;      /* VPMT_WAIT_SERVER, _LISTENER or _CLIENT, as far as its start tells */
    const struct vpmt_process *source; /* which last sent to it on a local channel; or NULL */
    int source_channel;
    vpmt_lanes lane;  /* of its transfer, if that is on a link */
    uint32_t peer;    /* of its transfer on a bus, once that is known; otherwise VPMT_NO_PEER */
    uint32_t *serial; /* counts the messages of that link, peer and direction; or NULL */
    uint32_t task;    /* in the monitor's table, or VPMT_OTHER_TASKS */
    int is_blocked;   /* as far as that table knows */
    vpmt_lanes awaited_inputs;
};

struct vpmt_link_state {
    uint32_t turn; /* when vpmt_alt() last chose it */
    uint32_t serials[2];
};

/* A port sets the first two fields, clears the rest, and may read them. */
struct vpmt_runtime {
    const struct vpmt_node_config *config;
    vpmt_monitor *monitor; /* NULL if the node is not monitored; see also vpmt_tasks_open() */
    struct vpmt_process *current;
    enum vpmt_status status;
    int is_running;
    int has_stale_waits; /* a receive has got its sender since they were logged */
    int knows_woke_at;   /* a port may set these in vpmt_port_idle(); see vpmt_monitor_woke() */
    uint32_t woke_at;
    vpmt_lanes link_bits;
    uint32_t process_count, channel_count;
    uint32_t turn;
#if VPMT_BANKS == 1
    struct vpmt_link_state links[VPMT_LINKS];
#else
    /* A port with several nodes gives each its own: cleared, and up to its last wired link. */
    struct vpmt_link_state *links;
#endif
    /* A port may set these, to hear that a process has begun a new task, and that the log has one
     * running since `woke_at`. */
    void (*on_new_task)(struct vpmt_process *process), (*on_wake)(struct vpmt_process *process);
    /* Set by vpmt_expect(), so that only its callers link the check. */
    void (*check_message)(struct vpmt_runtime *runtime, const struct vpmt_process *process);
    uint32_t halt_address;
    char reason[64];
};

/* Starts the program. The port then switches to the process that this returns, unless it is NULL
 * because there was no room and the node has halted. */
struct vpmt_process *vpmt_runtime_start(struct vpmt_runtime *runtime);

/* Where every process begins. */
void vpmt_runtime_process(struct vpmt_runtime *runtime) __attribute__((noreturn));

/* Reports that more bytes of a transfer were sent or received. Safe from an interrupt, and from
 * within the call that starts the transfer. */
void vpmt_runtime_moved(struct vpmt_runtime *runtime, enum vpmt_direction direction, uint32_t link,
                        size_t bytes);

/* Optional: vpmt_port_has_input() has become true. It tells the log at once that a process in an
 * ALT is ready, while another still runs. Safe where vpmt_runtime_moved() is. */
void vpmt_runtime_offered(struct vpmt_runtime *runtime, uint32_t link);

/* On a bus, a port also reports these two. They are safe where vpmt_runtime_moved() is.
 *
 * The sender of an input, just before the first of its bytes are reported. */
void vpmt_runtime_sender(struct vpmt_runtime *runtime, uint32_t link, uint32_t id);

/* How an output uses the line. It begins as VPMT_BUS_UNUSED, which is a wait for the peer, and must
 * be so again before each report of its bytes, and once the node has finished. */
void vpmt_runtime_bus(struct vpmt_runtime *runtime, uint32_t link, enum vpmt_bus_use use);

/* Records that the node has halted or, with a NULL reason, finished: for a fault handler or exit().
 * The port must run none of its processes again. */
void vpmt_runtime_stop(struct vpmt_runtime *runtime, const char *reason, uint32_t address);

/* ---- The port supplies the rest. ---- */

/* The calling node's runtime. Each function of <vpmt/node.h> calls this first, through
 * vpmt_enter(), which notes where the call came from. */
struct vpmt_runtime *vpmt_port_runtime(void);
struct vpmt_runtime *vpmt_enter(const void *return_address);

/* The same, for a call that only starts a transfer and waits for it. `link` is not checked yet. */
struct vpmt_runtime *vpmt_port_runtime_to_transfer(int link);

/* A cleared process that will call vpmt_runtime_process() on a stack of its own, or NULL. */
struct vpmt_process *vpmt_port_new_process(struct vpmt_runtime *runtime);
void vpmt_port_switch(struct vpmt_process *from, struct vpmt_process *to);

/* Each starts a transfer on a wired link, whose progress goes to vpmt_runtime_moved(). A link has
 * one at a time in each direction. On a bus, an output goes to runtime->current->peer, which is
 * another member; an input takes all its bytes from one sender, and a longer output goes on into
 * the next input; and there is input if any sender waits for this node. */
void vpmt_port_output(struct vpmt_runtime *runtime, uint32_t link, const void *data, size_t size);
void vpmt_port_input(struct vpmt_runtime *runtime, uint32_t link, void *data, size_t size);
int vpmt_port_has_input(struct vpmt_runtime *runtime, uint32_t link);

/* Microseconds on the node's clock since its program began. */
uint64_t vpmt_port_time(struct vpmt_runtime *runtime);

/* Implements vpmt_work(). Other nodes cannot see it begin, so it need not call vpmt_enter(). */
void vpmt_port_work(uint32_t us, const void *return_address);

/* Sleeps until that time, or until something happens on a link; it may return sooner. It is called
 * under the lock, so it must wake for an interrupt that is pending and masked. */
void vpmt_port_idle(struct vpmt_runtime *runtime, uint64_t until);

void vpmt_port_print(struct vpmt_runtime *runtime, const char *format, va_list arguments);

/* The address that the region stores for a call with that return address. */
uint32_t vpmt_port_address(struct vpmt_runtime *runtime, const void *return_address);

/* vpmt_monitor_site() for a call at that address, with its file and line if the port knows them. */
uint32_t vpmt_port_site(struct vpmt_runtime *runtime, const char *name, uint32_t address);

/* The node has finished or halted. */
void vpmt_port_stop(struct vpmt_runtime *runtime) __attribute__((noreturn));

#ifdef __cplusplus
}
#endif

#endif
