/* OMPT's callbacks for locks, critical sections and ordered regions. */
#ifndef VPMT_MPI_THREADS_OPENMP_LOCKS_H
#define VPMT_MPI_THREADS_OPENMP_LOCKS_H

#include <stdint.h>

void openmp_acquire(int kind, unsigned hint, unsigned method, uint64_t lock, const void *code);
void openmp_acquired(int kind, uint64_t lock, const void *code);
void openmp_release(int kind, uint64_t lock, const void *code);

#endif
