/* The steps that the collector adds for an MPI job. With no rank's region, each does nothing. */
#ifndef HOST_COLLECT_DECODE_MPI_JOB_H
#define HOST_COLLECT_DECODE_MPI_JOB_H

#include "host/collect/decode/mpi/ranks.h"

/* Before the node table: leaves out earlier jobs, notes the absent ranks, and ties together the
 * clocks of each host. Call job_free() whatever the result. */
bool job_gather(struct job *job, struct raw_regions *raw, struct error *error);
void job_free(struct job *job);

/* Before alignment: settles when and how each rank ended. */
bool job_settle(struct job *job, struct node_table *table, struct error *error);

/* Adds the states, the sources, the waits and the places. */
bool job_describe(const struct job *job, struct run *run, const struct raw_regions *raw,
                  struct error *error);

#endif
