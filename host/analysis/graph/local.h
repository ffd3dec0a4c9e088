/* What the tasks of one node do to each other: channels, objects, timers and polls. */
#ifndef HOST_ANALYSIS_GRAPH_LOCAL_H
#define HOST_ANALYSIS_GRAPH_LOCAL_H

#include "host/analysis/graph/builder.h"

void local_apply(struct builder *builder, struct node *node, const struct task_event *event);

/* From now on each task has a chain of its own, or else all share the node's again. */
void local_split(struct builder *builder, struct node *node, bool is_split);

#endif
