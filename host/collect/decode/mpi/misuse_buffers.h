/* A buffer that is a variable must be large enough, and of the type that the call names. */
#ifndef HOST_COLLECT_DECODE_MPI_MISUSE_BUFFERS_H
#define HOST_COLLECT_DECODE_MPI_MISUSE_BUFFERS_H

#include "host/collect/decode/mpi/misuse_list.h"
#include "host/collect/symbols/modules.h"

void misuse_check_buffers(struct misuse_list *list, uint32_t number, struct modules *modules);

#endif
