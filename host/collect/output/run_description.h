/* How the run ended: its length, and each node's status and waits, from the regions' headers. */
#ifndef HOST_COLLECT_OUTPUT_RUN_DESCRIPTION_H
#define HOST_COLLECT_OUTPUT_RUN_DESCRIPTION_H

#include "host/collect/decode/node_table.h"
#include "host/trace/model/run.h"

/* The clocks must be aligned. Call run_free() whatever the result. */
bool outcome_describe(struct run *run, const struct node_table *table, struct error *error);

#endif
