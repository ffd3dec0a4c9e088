/* Finds where a job broke the rules of MPI, whether or not it got away with it. */
#ifndef HOST_COLLECT_DECODE_MPI_MISUSE_H
#define HOST_COLLECT_DECODE_MPI_MISUSE_H

#include "host/collect/decode/mpi/rank.h"
#include "host/collect/symbols/modules.h"

/* Fills in the table's misuses, once the calls are matched. False if memory ran out. */
bool misuse_find(const struct job *job, struct names *texts, struct modules *modules);

#endif
