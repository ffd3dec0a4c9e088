/* The members of a communicator must make the same collectives, in one order. */
#ifndef HOST_COLLECT_DECODE_MPI_MISUSE_COLLECTIVES_H
#define HOST_COLLECT_DECODE_MPI_MISUSE_COLLECTIVES_H

#include "host/collect/decode/mpi/misuse_list.h"

/* Compares the rank's collectives with those of each communicator's first member. */
void misuse_check_collectives(struct misuse_list *list, uint32_t rank);

#endif
