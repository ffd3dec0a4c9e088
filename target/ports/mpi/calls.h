/* What every wrapper is made of:
 *
 *     if (!ENTER())
 *         return PMPI_Send(...);
 *     struct operation *send = operation_block(plan_send(...));
 *     const int result = INSIDE(PMPI_Send(...));
 *     operation_end(send, result, NULL);
 *     return call_leave(result);
 *
 * The lock is held from ENTER() to call_leave(), except within INSIDE(). */
#ifndef VPMT_MPI_CALLS_H
#define VPMT_MPI_CALLS_H

#include "communicators.h"
#include "log.h"

/* False if the call is not to be recorded: the log is off, or MPI itself made the call. */
#define ENTER() call_enter(__func__, __builtin_return_address(0))
#define INSIDE(call) (log_unlock(), call_returned(call))

/* Inlines all that a wrapper calls. For the commonest only, since each is slow to compile. */
#define HOT(wrapper) __typeof__(wrapper)(wrapper) __attribute__((flatten))

bool call_enter(const char *name, const void *return_address);
int call_returned(int result);
int call_leave(int result);

/* A poll that found nothing leaves no record, or a busy wait would wipe out the event log. */
int call_leave_poll(int result, bool has_found);

/* A send, a receive or a collective. Each function takes NULL, for one that is not recorded. */
struct operation {
    struct vpmt_open_call *slot; /* in the region, unless that has no more */
    enum vpmt_call_kind kind;
    const struct group *peers;
    uint32_t *count; /* of its stream's complete messages, if that was known as it began */
    bool is_persistent;
    bool is_claimed; /* a wait or a test is using it */
    struct operation *next_free;
};

static inline bool operation_is_active(const struct operation *operation)
{
    return operation->slot->call.event.what != 0;
}

/* 0 for a null type. */
uint64_t size_of(int count, MPI_Datatype type);

struct operation *plan_message(enum vpmt_call_kind kind, uint64_t bytes, int peer, int tag,
                               MPI_Comm handle);
struct operation *plan_collective(uint64_t bytes, int root, MPI_Comm handle);

#define plan_send(count, type, ...) plan_message(VPMT_CALL_SEND, size_of(count, type), __VA_ARGS__)
#define plan_receive(count, type, ...)                                                             \
    plan_message(VPMT_CALL_RECEIVE, size_of(count, type), __VA_ARGS__)

/* Both begin it, within the present call; the first also waits for it. */
struct operation *operation_block(struct operation *operation);
struct operation *operation_start(struct operation *operation);

void operation_await(const struct operation *operation, bool is_any);

/* Logs it, unless it failed or was cancelled, and frees it, unless it is persistent. A receive
 * needs its status. */
void operation_end(struct operation *operation, int result, const MPI_Status *status);

void operation_free(struct operation *operation);

#endif
