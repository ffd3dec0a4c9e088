/* A call of an MPI function that is under way, and the lock on the tables that such calls share. */
#ifndef VPMT_MPI_WRAPPERS_CALL_H
#define VPMT_MPI_WRAPPERS_CALL_H

#include "../log/sites.h"

#include <mpi.h>
#include <sched.h>

/* Any kind of handle, as a key of a map. */
#define KEY(handle) ((uint64_t)(uintptr_t)(handle))

enum form { FORM_BLOCKING, FORM_IMMEDIATE, FORM_PERSISTENT, FORM_POLL };

/* No slow function takes its address, so that it can stay in registers. */
struct call {
    struct thread_log *log;
    struct caller *caller;
    uint32_t site;
    enum form form;
    uint64_t start;
    uint32_t only_kind; /* of its operation, if it has just one; the compiler then knows it */
    struct operation *operations; /* that end with it, or go to its request */
    MPI_Status *status;           /* of its receive; or NULL */
    bool has_found;               /* what it polls for */
    bool is_named;                /* a record names, or will, the time in it */
};

struct call_lock {
    bool is_needed; /* only with MPI_THREAD_MULTIPLE */
    atomic_bool is_held;
};

extern struct call_lock calls_lock;

static inline void call_lock(void)
{
    while (unlikely(calls_lock.is_needed) &&
           atomic_exchange_explicit(&calls_lock.is_held, true, memory_order_acquire))
        sched_yield();
}

static inline void call_unlock(void)
{
    atomic_store_explicit(&calls_lock.is_held, false, memory_order_release);
}

/* Notes a breach of the standard. Those at one site are counted as one. */
void call_note_mistake(uint32_t site, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
