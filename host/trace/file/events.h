/* Events as stored: a mask of the fields that differ from the event before, and the differences. */
#ifndef HOST_TRACE_FILE_EVENTS_H
#define HOST_TRACE_FILE_EVENTS_H

#include "host/trace/file/bytes.h"
#include "host/trace/model/span.h"

#define EVENT_FIELD_COUNT 11

/* The last event's fields; all 0 at the start of a chunk. */
struct event_history {
    uint64_t fields[EVENT_FIELD_COUNT];
};

void put_event(struct buffer *buffer, struct event_history *history, const struct event *event);

/* False for an event that is malformed, or of a kind that a later version added. */
bool get_event(struct input *input, struct event_history *history, struct event *event);

#endif
