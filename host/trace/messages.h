/* All of a run's messages, held in memory. */
#ifndef HOST_TRACE_MESSAGES_H
#define HOST_TRACE_MESSAGES_H

#include "host/trace/message.h"

struct messages {
    message_list list; /* in message_order() */
    int64_t *reach;    /* the latest end among each message and those before it */
};

/* All of the run's, in O(n log n). Call messages_free() whatever the result. */
bool messages_pair(struct messages *messages, const struct trace *trace, struct error *error);
void messages_free(struct messages *messages);

/* No message before this index ends at or after `time`. */
size_t messages_first_after(const struct messages *messages, int64_t time);

#endif
