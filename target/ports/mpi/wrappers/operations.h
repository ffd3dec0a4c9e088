/* An operation is a send, a receive, a collective or the like, from its posting to its record. */
#ifndef VPMT_MPI_WRAPPERS_OPERATIONS_H
#define VPMT_MPI_WRAPPERS_OPERATIONS_H

#include "communicators.h"
#include "types.h"

struct operation {
    struct vpmt_open_call *slot; /* in the region, unless that has no more */
    uint32_t what;               /* its kind and flags */
    const struct group *peers;
    const struct type *type;         /* of a receive */
    struct vpmt_stream *stream;      /* NULL for a wildcard, or one stream too many */
    struct communicator *collective; /* that gives it a serial each time it begins */
    uint32_t agreement;              /* a hash of what a collective's members must agree in */
    bool keeps_serial;               /* it leaves what it waits for to a later one */
    struct operation *next;          /* of the same call */

    /* The first operation of a request stands for it. */
    bool is_persistent;
    bool is_in_doubt;             /* a wait may have taken it for another with the same handle */
    const MPI_Request *address;   /* where the program was given the handle */
    struct operation *next_alike; /* with that handle; a ring */
};

static inline enum vpmt_call_kind operation_kind(const struct operation *operation)
{
    return operation->what & 0xFF;
}

static inline bool operation_is_active(const struct operation *operation)
{
    return operation->slot->call.event.what != 0;
}

/* One that is not yet begun, with no size and no signature. NULL if memory ran out. */
struct operation *operation_new(uint32_t what, const struct communicator *communicator,
                                uint32_t peer, uint32_t tag);

/* Gives it to the call, and begins it unless that is persistent. It may be NULL. */
void operation_add(struct call *call, struct operation *operation);

void operation_begin(const struct call *call, struct operation *operation, uint32_t flags);

/* Each of these takes a list. */
void operations_await(const struct call *call, const struct operation *first,
                      enum vpmt_manner manner);

/* Logs those that are active, unless they failed or were cancelled. With no status, a receive is
 * taken to be as it was posted. */
void operations_end(struct call *call, struct operation *first, int result,
                    const MPI_Status *status, uint32_t flags);

void operations_free(struct operation *first);

/* Ends and frees those that the call still has. */
void operations_finish(struct call *call, int result);

/* Until then, no status needs to be asked about one. */
void operations_expect_cancels(void);

#endif
