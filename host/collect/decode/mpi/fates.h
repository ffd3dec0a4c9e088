/* How each thread of a job ended: halted, finished, running or blocked. */
#ifndef HOST_COLLECT_DECODE_MPI_FATES_H
#define HOST_COLLECT_DECODE_MPI_FATES_H

#include "host/collect/decode/mpi/rank.h"

/* The sites must have their names. False if memory ran out. */
bool fates_find(const struct job *job, struct names *texts);

#endif
