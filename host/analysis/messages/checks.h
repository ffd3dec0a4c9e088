/* Sends against receives, over the whole run. A link is a stream, so they are set against each
 * other by their bytes, and not one by one. */
#ifndef HOST_ANALYSIS_MESSAGES_CHECKS_H
#define HOST_ANALYSIS_MESSAGES_CHECKS_H

#include "host/analysis/hangs/hangs.h"
#include "host/trace/messages.h"

/* A call that the other side has not answered in full, and never will. */
struct unmatched_call {
    uint32_t node, peer; /* the peer may be NET_NONE */
    bool is_send;
    bool is_fault; /* a server's open receive is none */
    struct call call;
};

struct checks {
    struct run_traffic sent, received; /* by all nodes */
    bool has_calls;                    /* in the event log */
    ARRAY(struct unmatched_call) unmatched_calls;
};

/* Adds an `unmatched` finding for each channel with a fault. One that only repeats a
 * finding of `hangs` has that as its cause. Call checks_free() whatever the result. */
bool checks_make(struct checks *checks, const struct trace *trace, const struct hangs *hangs,
                 struct findings *findings, struct error *error);
void checks_free(struct checks *checks);

#endif
