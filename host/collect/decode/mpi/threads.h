/* What a rank's threads do among themselves; see <vpmt/rank_threads.h>. */
#ifndef HOST_COLLECT_DECODE_MPI_THREADS_H
#define HOST_COLLECT_DECODE_MPI_THREADS_H

#include "host/collect/decode/mpi/rank.h"

/* Finishes the threads that have ended, and the workers that wait for a further parallel region. */
void threads_finish_idle(const struct job *job);

/* Call it once each thread's end is known. */
void threads_find_listeners(const struct job *job);

/* Adds to the table what a blocked thread waits for, if that is another thread. The rest of each
 * wait is as in the model. False if memory runs out. */
bool threads_add_waits(const struct job *job, uint32_t node, struct run_wait model);

#endif
