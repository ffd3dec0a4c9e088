/* A node's messages, phases, marks and counters in the predicted run. */
#ifndef HOST_ANALYSIS_PREDICTED_MOVED_EVENTS_H
#define HOST_ANALYSIS_PREDICTED_MOVED_EVENTS_H

#include "host/analysis/predicted/moved_node.h"

/* Once its calls have their places. */
void moved_events_write(struct moved_node *node);

#endif
