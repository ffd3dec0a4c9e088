/* Finds the steps of each of a node's calls on links, and so its times in the predicted run. */
#ifndef HOST_ANALYSIS_PREDICTED_MOVED_CALLS_H
#define HOST_ANALYSIS_PREDICTED_MOVED_CALLS_H

#include "host/analysis/predicted/moved_node.h"

/* Fills the node's calls. */
void moved_calls_find(struct moved_node *node);

#endif
