/* What a node's tracks add to the way it ended. */
#ifndef HOST_ANALYSIS_HANGS_HISTORY_H
#define HOST_ANALYSIS_HANGS_HISTORY_H

#include "host/trace/trace.h"

enum { STRETCHES_TO_COMPARE = 4 };

/* A stretch is a time of running with no break. */
struct last_stretch {
    int64_t start, length; /* since its last link change; 0 unless it was running at the end */
    int64_t longest_before;
    bool has_precedent; /* there were enough before it to compare it with */
};

struct last_stretch history_last_stretch(const struct trace *trace, uint32_t node);

/* Far longer than the node's earlier ones, and most of the recent run. */
bool stretch_is_suspect(struct last_stretch stretch);

/* When a node that logged on was last reset, or RUN_UNKNOWN. */
int64_t history_last_reset(const struct trace *trace, uint32_t node);

/* A node that has finished with no send on record, on a link where this one waits in a plain
 * receive and is no declared server; or NET_NONE. */
uint32_t history_silent_peer(const struct trace *trace, struct task_ref ref);

#endif
