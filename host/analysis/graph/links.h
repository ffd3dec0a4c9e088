/* Calls on wires and buses, from the link tracks. */
#ifndef HOST_ANALYSIS_GRAPH_LINKS_H
#define HOST_ANALYSIS_GRAPH_LINKS_H

#include "host/analysis/graph/builder.h"

void link_begin_call(struct builder *builder, struct node *node, struct lane *lane);
void link_end_call(struct builder *builder, struct lane *lane);

#endif
