/* What a transputer's processes wait for, and which of them could end each wait. */
#ifndef HOST_COLLECT_DECODE_PROCESS_WAITS_H
#define HOST_COLLECT_DECODE_PROCESS_WAITS_H

#include "host/collect/decode/node_table.h"
#include "host/collect/region/postmortem.h"

/* These two are false if memory runs out. Begin before the node has any objects. */
bool process_waits_begin(struct node_table *table, struct names *texts, uint32_t node);
bool process_waits_add(struct node_table *table, struct names *texts, uint32_t node, uint32_t task,
                       const struct postmortem_wait *found);

/* The bit of the lane that carries only that channel, or 0. */
uint64_t process_waits_lane(const struct node_table *table, uint32_t node, uint32_t channel);

#endif
