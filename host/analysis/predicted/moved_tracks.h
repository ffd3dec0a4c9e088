/* A node's link tracks and bus tracks in the predicted run. */
#ifndef HOST_ANALYSIS_PREDICTED_MOVED_TRACKS_H
#define HOST_ANALYSIS_PREDICTED_MOVED_TRACKS_H

#include "host/analysis/predicted/moved_node.h"

/* Once its calls have their places. */
void moved_track_write(struct moved_node *node, enum track track);

#endif
