/* A node's profile, with its weights turned into shares of its tasks' exact running time. */
#ifndef HOST_COLLECT_OUTPUT_PROFILE_H
#define HOST_COLLECT_OUTPUT_PROFILE_H

#include "host/collect/decode/node.h"
#include "host/collect/region/places.h"

/* `stacks` has that of each of the region's entries. A profile that is damaged is left out, and
 * marked in the node's summary. False if memory runs out. */
bool profile_describe(struct run *run, uint32_t node, struct decoded_node *decoded,
                      const stack_list *stacks);

void profile_sort_samples(struct profile *profile, const struct node_profile *own);

#endif
