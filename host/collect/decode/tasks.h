/* A node's tasks and their waits, from its table. Their times are in ticks of the node's clock. */
#ifndef HOST_COLLECT_DECODE_TASKS_H
#define HOST_COLLECT_DECODE_TASKS_H

#include "host/collect/decode/node_table.h"

/* Adds them to the table's lists, with the waits of all but TASK_OTHERS if `has_waits`. Gives in
 * *claimed the lanes that they account for. False if memory runs out. */
bool tasks_decode(struct node_table *table, struct names *texts, uint32_t node, bool has_waits,
                  uint64_t *claimed);

/* Gives an `instance` to those of a node's tasks that share a name, which must be kept once. */
void tasks_number_namesakes(struct run_task *tasks, uint32_t count);

/* In the region, of the task with that index in the run. */
static inline uint32_t tasks_number_of(const struct run_task *task, uint32_t index)
{
    return task->kind == TASK_OTHERS ? VPMT_OTHER_TASKS : index + 1;
}

/* The running time of all of them together, in ns. The region must be of version 2, and the node
 * have a boot. */
int64_t tasks_node_busy(const struct decoded_node *decoded);

#endif
