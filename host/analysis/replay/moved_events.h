/* A node's messages, phases, marks and counters in the predicted run. */
#ifndef HOST_ANALYSIS_REPLAY_MOVED_EVENTS_H
#define HOST_ANALYSIS_REPLAY_MOVED_EVENTS_H

#include "host/analysis/replay/moved_node.h"

/* Once its calls have their places. */
void moved_events_write(struct moved_node *node);

#endif
