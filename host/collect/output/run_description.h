/* Describes the run on the common clock: its length, and how each node ended. */
#ifndef HOST_COLLECT_OUTPUT_RUN_DESCRIPTION_H
#define HOST_COLLECT_OUTPUT_RUN_DESCRIPTION_H

#include "host/collect/decode/node_table.h"

/* The clocks must be aligned. Call run_free() whatever the result. */
bool run_describe(struct run *run, struct node_table *table, struct error *error);

#endif
