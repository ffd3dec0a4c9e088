/* Keeps the regions of different runs out of one trace. */
#ifndef HOST_COLLECT_DECODE_ONE_RUN_H
#define HOST_COLLECT_DECODE_ONE_RUN_H

#include "host/collect/decode/node_table.h"

/* A region that conflicts with the description or with the others makes its node missing, and the
 * table is then made again. One that came from a live network only gets a warning, since its node
 * is to be told that the log is safe. The time taken is linear in the number of nodes. */
bool one_run_keep(struct node_table *table, struct raw_regions *raw, struct error *error);

#endif
