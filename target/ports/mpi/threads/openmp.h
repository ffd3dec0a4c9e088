/* Follows OpenMP's teams, barriers, tasks and locks through OMPT. */
#ifndef VPMT_MPI_THREADS_OPENMP_H
#define VPMT_MPI_THREADS_OPENMP_H

#include "../thread_hooks.h"

/* It may be called twice, and while teams are at work. */
void openmp_start(ompt_lookup *lookup);

#endif
