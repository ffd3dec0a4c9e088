/* Keeps the regions of different runs out of one trace. */
#ifndef HOST_COLLECT_DECODE_MIXED_RUNS_H
#define HOST_COLLECT_DECODE_MIXED_RUNS_H

#include "host/collect/decode/node_table.h"

/* A region that conflicts with the description or with the others is dropped from `raw`, and is
 * counted in *dropped; the table is then out of date. One that came from a live network only gets a
 * warning, since its node is to be told that the log is safe. The time is linear in the nodes. */
bool mixed_runs_drop(const struct node_table *table, struct raw_regions *raw, size_t *dropped,
                     struct error *error);

#endif
