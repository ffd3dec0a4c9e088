/* Tells whose code lies at an address. */
#ifndef VPMT_MPI_THREADS_OWNERS_H
#define VPMT_MPI_THREADS_OWNERS_H

#include "../thread_hooks.h"

/* Call it once, first. */
void owners_prepare(void);

/* It allocates nothing, since the caller may be an allocator. */
enum owner owner_of(const void *address);

/* The same, but an allocator that is linked into the program makes all its code the system's. */
enum owner owner_of_lock(const void *address);

/* The address if it is the program's, and else NULL. */
const void *owners_if_program(const void *address);

/* For a call from the C++ library: where the program called that. */
const void *owners_find_program(void);

#endif
