/* The waits of a node whose tracks come from samples. Most calls are too short to show, so they
 * cannot be paired. Each idle stretch goes to whatever ended it instead. */
#ifndef HOST_ANALYSIS_GRAPH_SAMPLED_H
#define HOST_ANALYSIS_GRAPH_SAMPLED_H

#include "host/analysis/graph/builder.h"

/* The node stirs now, and those lanes end. If it was idle, that stretch gets its steps. */
void sampled_wake(struct builder *builder, struct node *node, uint64_t fell);

/* One of its timers is due about now. */
void sampled_fall_due(struct builder *builder, struct node *node);

void sampled_begin_call(struct builder *builder, struct node *node, struct lane *lane);
void sampled_end_call(struct builder *builder, struct node *node, struct lane *lane);

#endif
