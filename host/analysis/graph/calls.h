/* Messages and collectives from the event log, for nodes that have no links. */
#ifndef HOST_ANALYSIS_GRAPH_CALLS_H
#define HOST_ANALYSIS_GRAPH_CALLS_H

#include "host/analysis/graph/builder.h"

void call_begin(struct builder *builder, struct node *node, const struct event *event);

/* Only notes what it waited for. */
void call_end(struct builder *builder, struct node *node, const struct event *event);

/* Adds the waits for all the calls that have just ended. */
void calls_complete(struct builder *builder, struct node *node);

/* The peer that has not yet begun its side of a call that is still open, or NET_NONE. */
uint32_t call_awaited_peer(const struct builder *builder, const struct node *node,
                           const struct event *event);

#endif
