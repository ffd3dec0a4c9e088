/* The profile and the timers' wakes of a node that has a post-mortem. */
#ifndef HOST_COLLECT_OUTPUT_POSTMORTEM_H
#define HOST_COLLECT_OUTPUT_POSTMORTEM_H

#include "host/collect/decode/node_table.h"
#include "host/collect/region/places.h"

/* As profile_describe(). */
bool postmortem_describe_profile(struct run *run, uint32_t node, struct decoded_node *decoded,
                                 const stack_list *stacks);

/* The node must have a boot. */
void postmortem_write_wakes(struct trace_writer *writer, uint32_t node,
                            const struct decoded_node *decoded);

#endif
