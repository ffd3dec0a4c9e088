/* A send and a receive of the event log that belong together, or one that lacks the other. */
#ifndef HOST_TRACE_MESSAGE_H
#define HOST_TRACE_MESSAGE_H

#include "host/trace/trace.h"

struct call {
    bool exists;
    uint32_t flags;        /* enum event_flag */
    uint32_t name, source; /* numbers in the run's texts */
    int64_t start, end, bytes, tag;
};

struct message {
    uint32_t from, to; /* the side with no call may be NET_HOST or NET_NONE */
    uint32_t channel, serial;
    struct call send, receive;
};

typedef ARRAY(struct message) message_list;

/* One of the node's sends or receives, as a message that lacks the other. */
struct message message_of_call(uint32_t node, const struct event *event);

/* For sorting: by sender, receiver and channel; and by start, then those, then serial. */
int message_channel_order(const struct message *a, const struct message *b);
int message_order(const struct message *a, const struct message *b);

uint32_t message_channel_hash(const struct message *message);

/* The earliest start and the latest end of its calls. */
int64_t message_start(const struct message *message);
int64_t message_end(const struct message *message);

/* Both calls exist and returned. */
bool message_is_complete(const struct message *message);

/* One call is absent, and the peer's event log would have held it. */
bool message_is_unmatched(const struct message *message, const struct run *run);

#endif
