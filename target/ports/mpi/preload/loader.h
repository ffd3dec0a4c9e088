/* Finds the program's MPI, and loads the recorder that was built for it. */
#ifndef VPMT_MPI_PRELOAD_LOADER_H
#define VPMT_MPI_PRELOAD_LOADER_H

#include "../recorder.h"

/* NULL until the program's first MPI call, and if there is none for its MPI. */
extern const struct recorder *recorder;

/* What the name would mean without this library. */
void *loader_find_next(const char *name);

/* Where a call of that MPI_ or PMPI_ function is to go. */
void *loader_find(const char *name);

#endif
