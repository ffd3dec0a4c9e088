/* How a node's tasks depended on each other and on timers, which their turns do not show. */
#ifndef HOST_TRACE_MODEL_TASK_EVENT_H
#define HOST_TRACE_MODEL_TASK_EVENT_H

#include "host/trace/model/run.h"

/* Stored in files. "It" is the event's `task`. */
enum task_event_kind {
    TASK_WOKE,     /* it made task `subject`, or ended its wait in a way that no other kind tells */
    TASK_MET,      /* it met task `subject`, which was waiting on the same unbuffered channel */
    TASK_SUPPLIED, /* it woke task `subject`, which goes on to take what it has just given */
    TASK_GAVE,     /* to object `subject`, which is no such channel */
    TASK_TOOK,     /* from it */
    TASK_DUE, /* a timer or an interrupt woke it; a thread says so only if another was running */
    TASK_TIMED_OUT, /* in one of the first two tries of a poll */
    TASK_CHOSE,     /* its ALT or poll succeeded; `subject` is the link, or TASK_CHOSE_LOCAL */
    TASK_GAVE_UP,   /* it left its poll for a wait with no timer */
    TASK_CALLED, /* it began a call on lane `subject`; only a process that is not alone says so */
    TASK_RAN,    /* a process got the processor, and no other event shows that */
    TASK_READ_CLOCK, /* a process did, after `subject` times in its turn: 0 or 1 */
    TASK_EVENT_KINDS
};

#define TASK_CHOSE_LOCAL NET_LINKS

/* Stored in files. */
enum task_choice {
    TASK_CHOSE_AMONG_SEVERAL = 1,  /* it had more than one option */
    TASK_CHOSE_AMONG_THE_REST = 2, /* or else: it had one fewer than in its ALT before */
    TASK_CHOSE_AT_ONCE = 4,        /* its timeout was 0 */
};

struct task_event {
    int64_t time;
    enum task_event_kind kind;
    uint32_t task;    /* its index in the node */
    uint32_t subject; /* an object is known only by a number below 256 */
    /* For TASK_DUE, how long before `time` that was. For TASK_CHOSE, any of enum task_choice. */
    int64_t value;
};

/* Whether it names only what a node with so many tasks can have. */
static inline bool task_event_is_sound(const struct task_event *event, uint32_t task_count)
{
    const uint32_t subjects = event->kind <= TASK_SUPPLIED ? task_count
                              : event->kind == TASK_CHOSE  ? TASK_CHOSE_LOCAL + 1
                                                           : UINT8_MAX + 1;
    return event->task < task_count && event->subject < subjects && event->value >= 0 &&
           event->value <= INT64_MAX / 1024;
}

#endif
