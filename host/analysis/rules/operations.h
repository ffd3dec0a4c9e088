/* The completed messages that end in a window, one at a time, with what each cost its two nodes. */
#ifndef HOST_ANALYSIS_RULES_OPERATIONS_H
#define HOST_ANALYSIS_RULES_OPERATIONS_H

#include "host/trace/message_stream.h"

struct delay {
    int64_t wait;     /* for the other side to begin */
    int64_t bus_wait; /* for the line */
    int64_t transfer; /* the rest */
};

struct operation {
    struct message message;
    struct delay send, receive;
    uint32_t pair_messages; /* for the reader to fill in */
    uint32_t sides_measured;
};

/* All zero, it has none. */
struct operation_stream {
    bool failed; /* memory ran out */

    /* Private: */
    const struct trace *trace;
    int64_t from, to;
    struct message_stream messages;
    message_list read;
    ARRAY(struct operation) held;
    size_t next, kept; /* in `held`: the one to look at, and how many before it must stay */
    ARRAY(struct side) sides;
};

/* For `most_lone`, see message_stream_open(). */
void operation_stream_open(struct operation_stream *stream, const struct trace *trace, int64_t from,
                           int64_t to, size_t most_lone);

/* They come roughly in order of their ends. False after the last, or if it has failed. */
bool operation_stream_next(struct operation_stream *stream, struct operation *operation);

void operation_stream_close(struct operation_stream *stream);

#endif
