/* Reads one node's logs, a moment at a time. */
#ifndef HOST_ANALYSIS_GRAPH_MOMENT_H
#define HOST_ANALYSIS_GRAPH_MOMENT_H

#include "host/analysis/graph/builder.h"

/* Its first moment is the window's start. Call moment_close() whatever happens. */
void moment_open(struct builder *builder, uint32_t id);
void moment_close(struct node *node);

/* Takes in all that happened at its `next_time`, and finds the one after, which may be NEVER. */
void moment_advance(struct builder *builder, struct node *node);

#endif
