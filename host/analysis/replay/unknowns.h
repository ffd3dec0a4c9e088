/* What no log tells at all: the work of a node that has no record, and the phases of work whose
 * events are lost. */
#ifndef HOST_ANALYSIS_REPLAY_UNKNOWNS_H
#define HOST_ANALYSIS_REPLAY_UNKNOWNS_H

#include "host/analysis/replay/gain.h"
#include "host/analysis/replay/speeds.h"
#include "host/analysis/time/time_use.h"

/* The range of the gain, if all the work whose events are lost was in the phases, or none. */
struct gain unknowns_vary_phases(const struct time_use *use, const struct speeds *speeds,
                                 struct gain gain);

/* Sets the range that the totals allow, if a node has no record. False if memory runs out. */
bool unknowns_vary_nodes(const struct time_use *use, const struct speeds *speeds,
                         struct gain *gain);

#endif
