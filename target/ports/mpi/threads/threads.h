/* Records the threads of a rank, whether or not they call MPI. */
#ifndef VPMT_MPI_THREADS_THREADS_H
#define VPMT_MPI_THREADS_THREADS_H

#include <stdbool.h>

/* The threads that the caller makes from now until the start are MPI's own. */
void threads_prepare(void);

/* Call it as the first log starts. */
void threads_start(bool may_all_call_mpi);

#endif
