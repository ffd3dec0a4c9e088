/* The events of a node's tasks in the predicted run. Without them, a wait in an ALT or for another
 * task would read as sleep. */
#ifndef HOST_ANALYSIS_PREDICTED_MOVED_TASK_EVENTS_H
#define HOST_ANALYSIS_PREDICTED_MOVED_TASK_EVENTS_H

#include "host/analysis/predicted/moved_node.h"

/* Once its calls have their places. */
void moved_task_events_write(struct moved_node *node);

#endif
