/* Which operations each request stands for, and every form of wait and test. */
#ifndef VPMT_MPI_WRAPPERS_REQUESTS_H
#define VPMT_MPI_WRAPPERS_REQUESTS_H

#include "operations.h"

/* For a call that made a request, or failed to. It takes the call's operations. */
void request_add(struct call *call, const MPI_Request *request, int result);

void requests_start(const struct call *call, int count, const MPI_Request *requests);
void request_free(struct call *call, const MPI_Request *request);

/* A poll has looked at the request, and left it to the program. */
void request_seen(struct call *call, MPI_Request handle, bool is_complete);

enum { FEW_CLAIMS = 16 };

struct claim {
    struct operation *request;
    MPI_Request handle;
};

/* A wait takes its requests out of the table before it calls MPI, since MPI may hand a finished
 * request's handle to another thread before this one has the lock again. */
struct claims {
    int count;
    enum vpmt_manner manner;
    const MPI_Request *requests;
    struct claim *items;
    MPI_Status *statuses; /* the caller's, unless it ignores them */
    struct claim few[FEW_CLAIMS];
    MPI_Status few_statuses[FEW_CLAIMS];
};

/* Gives the statuses to pass to MPI. */
MPI_Status *claim(struct claims *claims, struct call *call, int count, const MPI_Request *requests,
                  MPI_Status *statuses, enum vpmt_manner manner);

/* The call has completed `count` requests: those at `indices`, or else the first ones. */
void settle(struct claims *claims, struct call *call, int result, int count, const int *indices);

static inline bool has_results(int result)
{
    return result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS;
}

#endif
