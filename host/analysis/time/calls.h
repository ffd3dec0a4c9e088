/* The sends, receives and collective calls in the event log, each with the peer that it awaited. */
#ifndef HOST_ANALYSIS_TIME_CALLS_H
#define HOST_ANALYSIS_TIME_CALLS_H

#include "host/trace/messages.h"

struct peer_call {
    uint32_t node, peer;
    int64_t start, end;
    int64_t peer_start; /* when the peer made its own call */
};

typedef ARRAY(struct peer_call) peer_calls;

/* Lists them by node, and then by end. Messages that are over by `from` may be left out.
 * False if memory runs out; free the items either way. */
bool calls_list(peer_calls *calls, const struct trace *trace, const struct messages *messages,
                int64_t from);

#endif
