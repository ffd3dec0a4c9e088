/* Findings on the tasks that are still blocked once all that runs has been released. */
#ifndef HOST_ANALYSIS_HANGS_BLOCKED_H
#define HOST_ANALYSIS_HANGS_BLOCKED_H

#include "host/analysis/hangs/search.h"

/* Unwired links, servers at rest, and then cycles and dead ends, causes before their effects. False
 * if memory runs out. */
bool blocked_find(struct search *search);

#endif
