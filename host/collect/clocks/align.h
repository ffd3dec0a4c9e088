/* Maps every node's clock onto the root's, along a spanning tree of the nodes' clock samples or,
 * between nodes that sample their links, of the transfers that both saw. */
#ifndef HOST_COLLECT_CLOCKS_ALIGN_H
#define HOST_COLLECT_CLOCKS_ALIGN_H

#include "host/collect/decode/node_table.h"

/* Fills in each boot. Time 0 is the first program's start. Nodes that no sample ties to the root
 * are aligned among themselves, placed to start at 0, and marked unaligned. */
bool align_clocks(struct node_table *table, struct error *error);

#endif
