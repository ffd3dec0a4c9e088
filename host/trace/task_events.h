/* Reads the events of a node's tasks. */
#ifndef HOST_TRACE_TASK_EVENTS_H
#define HOST_TRACE_TASK_EVENTS_H

#include "host/trace/lanes.h"
#include "host/trace/model/task_event.h"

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
 * none. It is empty if its monitor did not log them. This reads them all. */
struct interval trace_task_events_known(const struct trace *trace, uint32_t node);

#endif
