/* What every wrapper is made of:
 *
 *     struct call call;
 *     if (!call_begin(&call, "MPI_Send", FORM_BLOCKING, CALLED_FROM))
 *         return real_Send(...);
 *     plan_send(&call, ...);
 *     call_unlock();
 *     const int result = real_Send(...);
 *     call_resume(&call);
 *     return call_end(&call, result);
 *
 * The lock is held throughout, except in MPI itself. */
#ifndef VPMT_MPI_WRAPPERS_WRAPPER_H
#define VPMT_MPI_WRAPPERS_WRAPPER_H

#include "call.h"

struct wrapped {
    const char *name; /* with PMPI_; NULL ends the list */
    void **real, *wrapper;
};

extern const struct wrapped wrapped_functions[];

/* False if the call is not to be recorded: the log is off, or MPI itself made the call. */
bool call_begin(struct call *call, const char *name, enum form form, const void *return_address,
                const void *frame);

/* The same, for a caller that is known. */
void call_begin_at(struct call *call, struct thread_log *log, struct caller *caller,
                   enum form form);

void call_resume(struct call *call);

/* Ends its operations, and gives `result`. */
int call_end(struct call *call, int result);

#endif
