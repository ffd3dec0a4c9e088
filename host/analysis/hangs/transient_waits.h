/* Boards run on while their logs are frozen one by one, and their link bits may not be all that
 * they wait for. So a board can seem stuck in a network that is making progress. */
#ifndef HOST_ANALYSIS_HANGS_TRANSIENT_WAITS_H
#define HOST_ANALYSIS_HANGS_TRANSIENT_WAITS_H

#include "host/analysis/hangs/link_uses.h"

/* Whether the wait's other end had just done its part, so that the data may have been in flight.
 * On a bus: whether the node had itself just used it. */
bool transient_wait_was_answered(const struct link_uses *uses, uint32_t node,
                                 const struct run_wait *wait);

/* Whether a node that declares no waits went on, to the end, sending while it listened or giving up
 * waits that nobody had answered. Then it has a timer or an interrupt that its bits do not show. */
bool transient_node_wakes_itself(const struct link_uses *uses, uint32_t node);

#endif
