/* Which tasks stopped and why, from how each ended and what it waited for. */
#ifndef HOST_ANALYSIS_HANGS_HANGS_H
#define HOST_ANALYSIS_HANGS_HANGS_H

#include "host/analysis/findings/findings.h"
#include "host/trace/trace.h"

struct hangs {
    /* The causes, the earliest first: `halted`, `deadlock`, `stalled`, `unwired`, `spinning`,
     * `storm`, and `starved` for a wait that nobody will serve. Each is followed by the tasks
     * `starved` behind it, if any. Then come `left_waiting` (unless it holds up a sender),
     * `inversion`, `unknown` and `incomplete`. A deadlock's tasks begin with a cycle, in its order.
     * There is no finding for a task that is likely to go on, or for a server at rest. */
    struct findings findings;
    bool *may_go_on;       /* by node, had the run been longer; true also where we cannot tell */
    bool is_still_running; /* some node certainly would have */
};

/* It fails only for lack of memory. Call hangs_free() whatever the result. */
bool hangs_find(struct hangs *hangs, const struct trace *trace, struct error *error);
void hangs_free(struct hangs *hangs);

#endif
