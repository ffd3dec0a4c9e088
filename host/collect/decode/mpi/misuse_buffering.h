/* MPI may hold a send until its receive is posted, and a collective until all have come. A program
 * that would then hang has ended only because MPI buffered its data. */
#ifndef HOST_COLLECT_DECODE_MPI_MISUSE_BUFFERING_H
#define HOST_COLLECT_DECODE_MPI_MISUSE_BUFFERING_H

#include "host/collect/decode/mpi/misuse_list.h"

void misuse_check_buffering(struct misuse_list *list);

#endif
