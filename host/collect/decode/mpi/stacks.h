/* Names each thread's last stack, and those of its profile, with only the program's own frames. */
#ifndef HOST_COLLECT_DECODE_MPI_STACKS_H
#define HOST_COLLECT_DECODE_MPI_STACKS_H

#include "host/collect/decode/mpi/rank.h"
#include "host/collect/symbols/modules.h"

/* Gives the regions their places, and an ending its line. How each thread ended must be known.
 * False if memory ran out. */
bool rank_stacks_name(const struct job *job, struct raw_regions *raw, struct modules *modules);

#endif
