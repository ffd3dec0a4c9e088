/* Which nodes might have gone on, had the run been longer. */
#ifndef HOST_ANALYSIS_HANGS_LIVENESS_H
#define HOST_ANALYSIS_HANGS_LIVENESS_H

#include "host/trace/trace.h"

/* By node; true also where we cannot tell. The caller frees it; NULL if memory runs out. */
bool *liveness_find(const struct trace *trace);

#endif
