/* A node's tasks and their waits, from its table. Their times are in ticks of the node's clock. */
#ifndef HOST_COLLECT_DECODE_TASKS_H
#define HOST_COLLECT_DECODE_TASKS_H

#include "host/collect/decode/node_table.h"

/* Adds them to the table's lists, with the waits of all but TASK_OTHERS if `has_waits`. Gives in
 * *claimed the lanes that they account for. False if memory runs out. */
bool tasks_decode(struct node_table *table, struct names *texts, uint32_t node, bool has_waits,
                  uint64_t *claimed);

#endif
