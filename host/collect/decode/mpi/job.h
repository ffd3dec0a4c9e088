/* Decodes the regions of an MPI job's ranks. */
#ifndef HOST_COLLECT_DECODE_MPI_JOB_H
#define HOST_COLLECT_DECODE_MPI_JOB_H

#include "host/collect/decode/node_table.h"

/* The regions must be those that ranks_select() kept. Call node_table_free() whatever the result.
 */
bool job_decode(struct node_table *table, struct raw_regions *raw, struct error *error);

#endif
