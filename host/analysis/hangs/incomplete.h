/* Whether the trace holds all that was recorded. */
#ifndef HOST_ANALYSIS_HANGS_INCOMPLETE_H
#define HOST_ANALYSIS_HANGS_INCOMPLETE_H

#include "host/analysis/findings/findings.h"
#include "host/trace/trace.h"

/* Adds one `incomplete` finding if it does not. Its nodes are the missing ones, and may be none. */
void incomplete_find(const struct trace *trace, struct findings *findings);

#endif
