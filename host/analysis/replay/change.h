/* A change as people write it, such as node:w[3]=2x or links=ideal. */
#ifndef HOST_ANALYSIS_REPLAY_CHANGE_H
#define HOST_ANALYSIS_REPLAY_CHANGE_H

#include "host/analysis/replay/speeds.h"
#include "host/analysis/time/time_use.h"

/* Only its form, which needs no run. */
bool change_check(const char *text, struct error *error);

/* It adds to any changes that the speeds have already. */
bool change_apply(const char *text, struct speeds *speeds, const struct time_use *use,
                  struct error *error);

#endif
