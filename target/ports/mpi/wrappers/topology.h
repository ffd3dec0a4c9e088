/* What a communicator's topology tells. */
#ifndef VPMT_MPI_WRAPPERS_TOPOLOGY_H
#define VPMT_MPI_WRAPPERS_TOPOLOGY_H

#include "communicators.h"

/* Records the neighbours that send to this rank, the first time. */
void topology_find_sources(struct communicator *communicator, MPI_Comm handle);

/* The first grid that has every rank and two real dimensions gives the picture. */
void topology_note_grid(MPI_Comm grid, int dimensions, const int *sizes);

#endif
