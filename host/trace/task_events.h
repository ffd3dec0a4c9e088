/* How a node's tasks depended on each other and on timers, which their turns do not show. */
#ifndef HOST_TRACE_TASK_EVENTS_H
#define HOST_TRACE_TASK_EVENTS_H

#include "host/trace/lanes.h"

/* Stored in files. "It" is the event's `task`. */
enum task_event_kind {
    TASK_WOKE,     /* it made task `subject`, or ended its wait in a way that no other kind tells */
    TASK_MET,      /* it met task `subject`, which was waiting on the same unbuffered channel */
    TASK_SUPPLIED, /* it woke task `subject`, which goes on to take what it has just given */
    TASK_GAVE,     /* to object `subject`, which is no such channel */
    TASK_TOOK,     /* from it */
    TASK_DUE,      /* a timer or an interrupt woke it, while another task had the processor */
    TASK_TIMED_OUT, /* in one of the first two tries of a poll */
    TASK_CHOSE,     /* its ALT or poll succeeded; `subject` is the link, or TASK_CHOSE_LOCAL */
    TASK_GAVE_UP,   /* it left its poll for a wait with no timer */
    TASK_EVENT_KINDS
};

#define TASK_CHOSE_LOCAL NET_LINKS

struct task_event {
    int64_t time;
    enum task_event_kind kind;
    uint32_t task;    /* its index in the node */
    uint32_t subject; /* an object is known only by a number below 256 */
    /* For TASK_DUE, how long before `time` that was. For TASK_CHOSE, how many things it chose
     * among, of which only a change matters. */
    int64_t value;
};

/* In the order in which they happened, so their times never fall. The fields are private. */
struct task_event_cursor {
    const struct trace *trace;
    uint32_t node;
    size_t chunk, last_chunk;
    const uint8_t *next;
    int64_t time;
};

/* From the first at `time` or later. */
struct task_event_cursor trace_seek_task_event(const struct trace *trace, uint32_t node,
                                               int64_t time);
bool trace_next_task_event(struct task_event_cursor *cursor, struct task_event *event);

/* The latest time in which the node's turns and these events are all on record, even if there were
 * none. It is empty if its monitor did not log them. */
struct interval trace_task_events_known(const struct trace *trace, uint32_t node);

#endif
