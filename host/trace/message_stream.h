/* Pairs the event log's calls in order of their starts, holding only those that lack a partner. */
#ifndef HOST_TRACE_MESSAGE_STREAM_H
#define HOST_TRACE_MESSAGE_STREAM_H

#include "base/hash.h"
#include "host/trace/message.h"
#include "host/trace/time_queue.h"

/* A `most_lone` that only a log with many lost or unanswered calls comes near. */
#define MESSAGE_STREAM_LONE 65536

struct message_stream {
    bool failed;       /* memory ran out */
    int64_t now;       /* each call that began before this has been read; INT64_MAX at the end */
    message_list lone; /* calls that may yet be paired, among places that have neither call */

    /* Private: */
    struct hash_table index; /* of `lone` */
    size_t most_lone, tidy_at;
    ARRAY(struct call_source) sources;
    time_queue queue; /* of the sources */
};

/* For the calls that begin by `to`. If more than `most_lone` lack a partner, the oldest of those
 * that have returned are given up on. */
void message_stream_open(struct message_stream *stream, const struct trace *trace, int64_t to,
                         size_t most_lone);

/* Replaces the list by the messages that the next `call_count` calls settle. Each call is in one
 * message, alone if it found no partner. False after the last, or if it has failed. */
bool message_stream_read(struct message_stream *stream, size_t call_count, message_list *list);

void message_stream_close(struct message_stream *stream);

#endif
