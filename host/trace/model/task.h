/* What a node's processor was shared among. Within a node, tasks are known by their index. */
#ifndef HOST_TRACE_MODEL_TASK_H
#define HOST_TRACE_MODEL_TASK_H

#include "host/trace/model/stack.h"

#include <stdint.h>

/* The values of every enum here are stored in files. */
enum task_kind {
    TASK_THREAD, /* of a kernel, where an interrupt can end a wait, and waiting for work is usual */
    TASK_INTERRUPT,
    TASK_JOB,     /* a part of a main loop */
    TASK_PROCESS, /* of a node program, where only processes end waits, and none is preempted */
    TASK_OTHERS,  /* all that has no record of its own; it comes last */
};

enum task_status {
    TASK_UNKNOWN,
    TASK_FINISHED,
    TASK_RUNNING,
    TASK_READY,
    TASK_BLOCKED,
    TASK_HALTED,
    TASK_IDLE, /* an interrupt or a job, between its turns */
};

/* What a task's code has shown of the lanes and objects that it can go on to use. */
enum task_reach {
    REACH_UNSEEN, /* it was not read; only what the task has used is known */
    REACH_SOME,
    REACH_ALL, /* it will use no others, unless another task that may do so goes on first */
};

/* Any time or count may be RUN_UNKNOWN. The longest times are of those that came to an end. */
struct run_task {
    const char *name;
    uint32_t instance; /* from 1, among the node's tasks of that name; 0 if it is the only one */
    enum task_kind kind;
    enum task_status status;
    enum task_reach reach;
    const char *reason; /* why it alone halted, unless it met STOP; or NULL */
    bool is_server;
    bool polls;        /* some wait of it has timed out */
    bool has_asked;    /* it has sent or given something since it began to retry */
    uint32_t priority; /* the higher runs first */
    uint32_t waker;    /* 1 + the task that last woke it, or 0 */
    uint64_t lanes;    /* a bit for each that it has used or waited on */
    uint32_t stack;    /* at the end, if it was blocked, ready, running or halted then */

    int64_t busy;     /* in the whole run */
    int64_t switches; /* to it */
    int64_t
        lives; /* the tasks that it stands for, one after another or, for TASK_OTHERS, at once */
    int64_t wakes;
    int64_t uses;  /* calls on links and objects that succeeded */
    int64_t tries; /* timeouts since its present waits last succeeded */

    int64_t since;       /* when it blocked, woke or ended */
    int64_t retry_since; /* when the first of those tries began */
    int64_t ready_since; /* when it last woke or left the processor */
    int64_t progress;    /* when it last sent, received, gave or took anything but a lock */

    int64_t longest_wait;  /* on a link or an object, retries included */
    int64_t longest_sleep; /* or single wait that timed out */
    int64_t longest_run;   /* from waking to blocking */
    int64_t longest_delay; /* from ready to running */
};

enum object_kind {
    OBJECT_CHANNEL,
    OBJECT_QUEUE,
    OBJECT_MUTEX,
    OBJECT_SEMAPHORE,
    OBJECT_NOTIFICATION,
    OBJECT_EVENTS,
    OBJECT_STREAM,
    OBJECT_POOL,
    OBJECT_OTHER,
};

/* Something on a node that a task waited for at the end, or in an inversion. */
struct run_object {
    const char *name; /* its own, or its number or address */
    enum object_kind kind;
    uint32_t holder; /* 1 + the task that holds it, if it is used as a lock; else 0 */
    size_t first_user, user_count;
    bool
        is_one_off; /* no task has given to it twice in a row, as where each says that it is done */
};

/* A task that has given to an object or taken from it, or has tried to. */
struct run_user {
    uint32_t task;
    bool gives, takes;
};

/* The worst of a node's `count`: at `time`, the waiter got a lock after `length`, of which middling
 * tasks, and most of all the culprit, kept the holder off the processor for `kept_off`. */
struct run_inversion {
    int64_t count, time, length, kept_off;
    uint32_t waiter, holder, culprit;
    uint32_t object; /* 1 + its index among the node's, or 0 */
};

/* Those of all nodes. */
struct task_lists {
    ARRAY(struct run_task) tasks;
    ARRAY(struct run_object) objects;
    ARRAY(struct run_user) users;
    ARRAY(struct run_inversion) inversions;
    struct stack_table stacks; /* of the tasks, the nodes and the profile */
};

/* One node's part of the lists. A node with no tasks is one task that has no name. */
struct node_tasks {
    uint32_t first, count;
    uint32_t first_object, object_count;
    uint32_t inversion;    /* 1 + its index, or 0 */
    uint32_t before_reset; /* 1 + the task that was running when it was last reset, or 0 */
    int64_t ran_before_reset;
    int64_t reset_at; /* if it logged on after that; else 0 */
};

/* The texts are shared. False if memory runs out; call task_lists_free() either way. */
bool task_lists_copy(struct task_lists *copy, const struct task_lists *lists);
void task_lists_free(struct task_lists *lists);

/* When its present wait began, or the first try of it. */
static inline int64_t task_waiting_since(const struct run_task *task)
{
    return task->tries > 0 ? task->retry_since : task->since;
}

/* "worker", or "worker #2" where several have that name. */
struct task_label {
    char text[96];
};

struct task_label task_label(const struct run_task *task);

const char *task_kind_name(enum task_kind kind);
const char *task_status_name(enum task_status status);
const char *object_kind_name(enum object_kind kind);

#endif
