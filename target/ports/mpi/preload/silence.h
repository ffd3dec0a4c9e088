/* Tells the user, from the first rank alone, why a program goes unrecorded. */
#ifndef VPMT_MPI_PRELOAD_SILENCE_H
#define VPMT_MPI_PRELOAD_SILENCE_H

/* No recorder could be had for that library: for the given reason, or because none was built. */
void silence_explain(const char *mpi, const char *failure);

/* For a process that ends with no log. */
void silence_check(void);

#endif
