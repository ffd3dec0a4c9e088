/* What the blocked threads wait for, from their ranks' open calls. */
#ifndef HOST_COLLECT_DECODE_MPI_OPEN_CALLS_H
#define HOST_COLLECT_DECODE_MPI_OPEN_CALLS_H

#include "host/collect/decode/mpi/rank.h"

/* Each unanswered call becomes a wait. A thread whose calls have been answered waits for their
 * data to arrive. False if memory ran out. */
bool open_calls_find_waits(const struct job *job, struct names *texts);

#endif
