/* A node's tasks, on the run's clock. */
#ifndef HOST_COLLECT_OUTPUT_TASKS_H
#define HOST_COLLECT_OUTPUT_TASKS_H

#include "host/collect/decode/node_table.h"

/* The run's lists must be a copy of the table's. This turns the node's part into nanoseconds. */
void tasks_describe(struct run *run, uint32_t node, const struct decoded_node *decoded);

/* Writes which task had the processor when, and their events, as far back as its ring tells. */
void tasks_write_ring(struct trace_writer *writer, uint32_t node,
                      const struct decoded_node *decoded);

#endif
