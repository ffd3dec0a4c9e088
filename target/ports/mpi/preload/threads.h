/* Follows the threads that the process makes. */
#ifndef VPMT_MPI_PRELOAD_THREADS_H
#define VPMT_MPI_PRELOAD_THREADS_H

#include "../thread_hooks.h"

extern struct threads vpmt_mpi_threads;
extern _Thread_local __attribute__((tls_model("initial-exec"))) struct thread *own_thread;

void *threads_find_next(const char *name);

/* The library's function of that name. */
#define NEXT(name) NEXT_AS(name, #name)
#define NEXT_AS(name, symbol)                                                                      \
    (__extension__({                                                                               \
        static void *_Atomic known;                                                                \
        void *found = atomic_load_explicit(&known, memory_order_relaxed);                          \
        if (!found)                                                                                \
            known = found = threads_find_next(symbol);                                             \
        (__typeof__(name) *)found;                                                                 \
    }))

#endif
