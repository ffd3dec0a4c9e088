/* The stacks of a node and its tasks, and its profile, for the run's description. */
#ifndef HOST_COLLECT_OUTPUT_STACKS_H
#define HOST_COLLECT_OUTPUT_STACKS_H

#include "host/collect/decode/node.h"

/* The run must have its duration, and the node its tasks. False if memory runs out. */
bool stacks_describe(struct run *run, uint32_t node, struct decoded_node *decoded);

#endif
