/* What is known about a run apart from its course in time: nodes, wires, and how each ended.
 * Times are nanoseconds from the first program's start. Text is never NULL, and lives in `texts`.
 */
#ifndef HOST_TRACE_MODEL_RUN_H
#define HOST_TRACE_MODEL_RUN_H

#include "host/trace/model/profile.h"
#include "host/trace/model/task.h"
#include "netdesc/net.h"

/* For a time, a count or a bound that is not known. */
#define RUN_UNKNOWN (-1)

/* On one node, and likewise its objects. */
#define RUN_MOST_TASKS 1024U

/* The reason of a node that is missing by the user's choice. */
#define RUN_NOT_MONITORED "it is not monitored (reserve=0)"

/* The reason of one whose processes have stopped without halting it. */
#define RUN_MET_STOP "it met STOP, or an error in stop mode"

/* The reason of a thread that halted only because another of its group did. */
#define RUN_HALTED_WITH_GROUP "its process ended"

/* The values of every enum here are stored in files. */
enum node_status { NODE_MISSING, NODE_FINISHED, NODE_RUNNING, NODE_BLOCKED, NODE_HALTED };

enum wait_kind {
    WAIT_SEND,
    WAIT_RECEIVE,
    WAIT_TIMER,
    WAIT_LOCAL,      /* for another task on the node, or for an object there */
    WAIT_COLLECTIVE, /* for `peer` to join */
    WAIT_UNKNOWN,    /* there was more than could be recorded */
    WAIT_FOREVER,    /* nothing can end it: the node has parked itself */
    WAIT_ARRIVAL,    /* for data that is on its way over a buffered link */
    WAIT_SIGNAL,     /* for `peer` to release a lock, or to let it go on in some other way */
};

/* What the waiting process is, where its source could have declared it a server. */
enum wait_role {
    ROLE_UNKNOWN,
    ROLE_SERVER,   /* it called vpmt_server() */
    ROLE_LISTENER, /* it did not, but it only waits for more input, as a server would */
    ROLE_CLIENT,   /* any other */
};

/* One thing that a blocked process waited for at the end. The node would have run again once any
 * one process could: when all of that process's waits ended or, with `is_any`, one of them. */
struct run_wait {
    enum wait_kind kind;
    uint32_t process; /* a process's waits are adjacent */
    bool is_any;
    uint32_t link; /* or NET_NONE */
    /* A node or NET_HOST. NET_NONE is any node on the link's bus, or an unwired link or, with no
     * link, any node. */
    uint32_t peer;
    const char *source; /* "file.c:12", "0x1a2c" or empty */
    enum wait_role role;

    /* Each of these is 1 + an index within the node, or 0. */
    uint32_t task;    /* that waits */
    uint32_t object;  /* it waits to take from this or give to it; or the channel on its link */
    uint32_t awaited; /* or for this task to go on */
    bool gives;

    /* Of a channel to the peer that has no link of its own: 1 + the index, within the peer, of the
     * object whose users are at its other end; or 0. See run_far_object(). */
    uint32_t far_object;

    /* Where the source knows the call, such as "MPI_Recv"; else both are NULL. */
    const char *call;
    const char *call_detail; /* "tag 7, MPI_COMM_WORLD"; may be empty */
    bool polls;              /* it asks again and again, so it may yet give up */
};

struct run_traffic {
    int64_t messages, bytes; /* completed in the whole run; each may be RUN_UNKNOWN */
};

struct run_node {
    const char *name;
    struct net_position position;
    enum node_status status;
    int64_t since;      /* when it finished, halted, blocked or froze its log; else RUN_UNKNOWN */
    const char *reason; /* why it halted, is missing, or froze its log */
    const char *source; /* where it halted, or was running at the end */
    uint32_t stack;     /* there; or where it waited, if it has no tasks. See run_node_stack() */
    size_t first_wait, wait_count; /* by task; a node that is running may have tasks that wait */
    struct node_tasks tasks;
    uint32_t resets;
    int64_t clock_error;   /* its times are within this of the global clock; unknown: unaligned */
    int64_t tick;          /* its clock's resolution, rounded up */
    int64_t sample_period; /* 0 if its port has hooks */
    int64_t events_from, events_to; /* its events are complete between these; equal if none is */
    struct run_traffic sent, received;
    int64_t log_end;     /* may lie after the run's end, if nothing happened then; or RUN_UNKNOWN */
    bool has_lost_tick;  /* its periodic tick had stopped when its log ended */
    int64_t peak_period; /* over which an overview span's peak was taken; 0 if it has none */
    uint32_t group;      /* 1 + its index, or 0 */
    bool only_listens;   /* it is a thread that waits for input while others of its group work */
    bool has_unseen_callers; /* threads of its process that were not seen may yet answer calls */
    bool makes_no_calls;     /* it is a thread that cannot end a wait from outside its group */
};

/* Nodes that belong together, such as the threads of a rank. A wait for any of them is one for the
 * whole group, unless the node that waits is in it too. */
struct run_group {
    const char *name;
    uint32_t parent; /* 1 + the index of an earlier group, or 0 */
};

enum total_kind { TOTAL_OF_STATE, TOTAL_OF_POINT };

/* An exact sum over the whole run, which the tracks and the events may be too short to give. */
struct run_total {
    enum total_kind kind;
    uint32_t node;
    const char *name;
    int64_t count, time; /* a point, which a program passes through, has no time */
    const char *source;  /* of a point: "file.c:12" */
};

/* A breach of the rules of MPI, or of what the program itself declared. */
struct run_misuse {
    int64_t time;
    uint32_t node, other; /* the second may be NET_NONE */
    const char *text;
    bool is_unexpected_pair; /* a message that vpmt_expect() did not allow */
};

/* A named state of the processor, such as an MPI call. */
struct run_state {
    const char *name;
    bool is_running;
    uint32_t colour; /* 0xRRGGBB, or NET_NONE to let the viewer choose */
};

/* What the source of a run can do and tell. Analyses ask this, and never which source it was. */
struct capabilities {
    bool is_reproducible; /* the run was made from a simulator's memory, so it can be made again */
    bool freezes_in_turn; /* the nodes went on running while their logs were frozen one by one */
    bool can_log_events;  /* if the user asks for them */
    bool matches_by_tag;  /* messages need no link, and no recorded wait has been answered */
    bool hides_threads;   /* some node stands for a process whose other threads were not seen */
    bool lacks_checks;    /* some that a program asked for were not made */
    bool expects_peers;   /* some program declared whom it may talk to */
};

/* What had passed between the program and a host that serves it, at the end. */
enum host_state {
    HOST_NOT_ASKED, /* the source has no such host */
    HOST_NOT_TOLD,  /* the program had not exited, as far as is known */
    HOST_IN_REPLY,  /* the host was left sending a reply that the root did not take */
    HOST_TOLD_SUCCESS,
    HOST_TOLD_FAILURE, /* the root counts as halted, and its reason gives the status */
};

/* Then whatever the program left behind is a server. */
static inline bool host_saw_exit(enum host_state state)
{
    return state == HOST_TOLD_SUCCESS || state == HOST_TOLD_FAILURE;
}

struct run {
    int64_t duration;
    const char *origin; /* only to be shown: "simulated", "measured", or the writing tool */
    struct capabilities capabilities;
    bool is_partial; /* something that was recorded is not in it, or cannot be used */
    ARRAY(struct run_node) nodes;
    ARRAY(struct net_wire) wires; /* a speed of 0 is not known */
    ARRAY(struct net_bus) buses;  /* likewise */
    ARRAY(struct net_end) bus_ends;
    struct link_index links;
    struct net_end host;
    enum host_state host_state;
    ARRAY(struct run_wait) waits;
    struct task_lists lists;
    struct profile profile;
    ARRAY(struct run_state) states;
    ARRAY(struct run_group) groups;
    ARRAY(struct run_total) totals; /* in order of node */
    ARRAY(struct run_misuse) misuses;
    ARRAY(const char *) notes; /* warnings from the collection, for whoever reads the run later */
    struct names texts;        /* events refer to these by number */
};

/* Begins a run with the net's nodes, places, wires and buses. Each node is missing, with all
 * unknown. Call run_free() whatever the result. */
bool run_from_net(struct run *run, const struct net *net, struct error *error);
void run_free(struct run *run);

/* Call it once the wires and buses are all there, before asking about links. False if memory
 * runs out. */
bool run_index_links(struct run *run);

/* Each is NULL if the link is not on one. */
const struct net_wire *run_wire_on(const struct run *run, uint32_t node, uint32_t link);
const struct net_bus *run_bus_on(const struct run *run, uint32_t node, uint32_t link);

/* The node's link on that bus, or NET_NONE. */
uint32_t run_link_to_bus(const struct run *run, uint32_t node, const struct net_bus *bus);

static inline const struct net_end *run_bus_ends(const struct run *run, const struct net_bus *bus)
{
    return &run->bus_ends.items[bus->first_end];
}

/* A bit for each link of the node that is on a wire or a bus, or leads to the host. */
uint32_t run_links_in_use(const struct run *run, uint32_t node);

/* Both its node and its link are NET_NONE if there is no wire. */
struct net_end run_far_end(const struct run *run, uint32_t node, uint32_t link);

static inline const struct run_task *run_task_of(const struct run *run, uint32_t node,
                                                 uint32_t task)
{
    return &run->lists.tasks.items[run->nodes.items[node].tasks.first + task];
}

/* A task of the run. On a node with no named tasks, `task` is NET_NONE. */
struct task_ref {
    uint32_t node, task;
};

static inline const struct run_task *run_task(const struct run *run, struct task_ref ref)
{
    return run_task_of(run, ref.node, ref.task);
}

/* The task that was running as the node halted or the run ended, or NET_NONE. */
uint32_t run_task_at_work(const struct run *run, uint32_t node);

/* That of its halt, or else of its first blocked task, or else of what was running; or 0. */
uint32_t run_node_stack(const struct run *run, uint32_t node);

/* A task had run for far longer than ever before when the node was last reset. */
bool run_node_hung_before_reset(const struct run *run, uint32_t node);

/* What the task has done with the object, which may be NULL. */
struct run_user run_object_user(const struct run *run, const struct run_object *object,
                                uint32_t task);

/* Given 1 + its index. NULL for 0. */
static inline const struct run_object *run_object_of(const struct run *run, uint32_t node,
                                                     uint32_t object)
{
    return object
               ? &run->lists.objects.items[run->nodes.items[node].tasks.first_object + object - 1]
               : NULL;
}

/* NULL if the wait has none. */
static inline const struct run_object *run_far_object(const struct run *run,
                                                      const struct run_wait *wait)
{
    return wait->peer < run->nodes.count &&
                   wait->far_object <= run->nodes.items[wait->peer].tasks.object_count
               ? run_object_of(run, wait->peer, wait->far_object)
               : NULL;
}

struct wait_list {
    const struct run_wait *items;
    size_t count;
};

/* With NET_NONE for the task, all of the node's. */
struct wait_list run_waits_of(const struct run *run, uint32_t node, uint32_t task);

bool wait_list_has(struct wait_list waits, enum wait_kind kind);

/* Its tasks are those of a node program. */
bool run_node_runs_processes(const struct run *run, uint32_t node);

/* It has other tasks, and has not stopped, so an interrupt may yet give any of them work. */
bool run_node_may_be_interrupted(const struct run *run, uint32_t node);

/* A node of which nothing but the name is known. */
struct run_node run_missing_node(const char *name);

/* NET_NONE if there is no such node. */
uint32_t run_find_node(const struct run *run, const char *name);

/* Marks the node of that name, or else those that match, with * and ?. If there are none, the
 * error is a sentence that lacks only its subject: the run. */
bool run_choose_nodes(const struct run *run, const char *pattern, bool *is_chosen,
                      struct error *error);

/* Finished or halted: the time after `since` is known, and not running. */
static inline bool run_node_has_stopped(const struct run_node *node)
{
    return node->status == NODE_FINISHED || node->status == NODE_HALTED;
}

/* It froze its own log while it ran, so how it ended is not known. */
bool run_node_is_frozen(const struct run_node *node);

/* It is known to have been running when the run ended. */
bool run_node_is_running(const struct run_node *node);

/* Nothing shows whether it could have gone on. */
bool run_node_is_unknown(const struct run *run, const struct run_node *node);

bool run_node_is_monitored(const struct run_node *node);
bool run_node_is_unaligned(const struct run_node *node);

bool run_waits_for(const struct run *run, const struct run_node *node, enum wait_kind kind);

/* A bit for each lane on which the node waited at the end. The wait that closes a deadlock begins
 * as the run ends, so no span holds it. */
uint64_t run_final_lanes(const struct run *run, const struct run_node *node);

size_t run_count_status(const struct run *run, enum node_status status);

const char *node_status_name(enum node_status status);

#endif
