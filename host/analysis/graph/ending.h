/* Closes every chain as the window ends. */
#ifndef HOST_ANALYSIS_GRAPH_ENDING_H
#define HOST_ANALYSIS_GRAPH_ENDING_H

#include "host/analysis/graph/builder.h"

/* It has finished or halted, as of its time. */
void ending_stop_node(struct builder *builder, struct node *node);

void ending_close(struct builder *builder);

#endif
