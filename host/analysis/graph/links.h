/* Calls on wires and buses, from the link tracks. */
#ifndef HOST_ANALYSIS_GRAPH_LINKS_H
#define HOST_ANALYSIS_GRAPH_LINKS_H

#include "host/analysis/graph/builder.h"

void link_begin_call(struct builder *builder, struct node *node, struct lane *lane);
void link_end_call(struct builder *builder, struct lane *lane);

/* A call that its task went on from ends now, a transfer's length after the later side began. The
 * cause is the far side's call. */
void link_add_overlapped_transfer(struct builder *builder, const struct lane_call *call,
                                  uint32_t cause, uint32_t latency, bool is_own_later);

/* A pooled node stops work. It could not have done so before the transfers that ended meanwhile. */
void link_join_overlaps(struct builder *builder, struct node *node);

/* The calls on its wire are paired by time, and a clock at one end cannot be trusted for that. */
bool link_is_unaligned(const struct builder *builder, const struct node *node,
                       const struct lane *lane);

#endif
