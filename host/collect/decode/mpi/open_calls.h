/* Whom each blocked rank waits for, judged from its open calls and the other ranks' logs. */
#ifndef HOST_COLLECT_DECODE_MPI_OPEN_CALLS_H
#define HOST_COLLECT_DECODE_MPI_OPEN_CALLS_H

#include "host/collect/decode/mpi/ranks.h"

/* Replaces the blocked ranks' waits. False if memory ran out. */
bool waits_describe(const struct job *job, struct run *run);

#endif
