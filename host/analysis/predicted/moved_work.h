/* A node's processor track, and the turns of its tasks, in the predicted run. */
#ifndef HOST_ANALYSIS_PREDICTED_MOVED_WORK_H
#define HOST_ANALYSIS_PREDICTED_MOVED_WORK_H

#include "host/analysis/predicted/moved_node.h"

void moved_work_write(struct moved_node *node);

#endif
