/* Every form of wait and test. Operations are claimed before the call, since MPI may hand a
 * finished request's handle to another thread before we have the lock again. */
#include "requests.h"

#include "map.h"

#include <stdlib.h>

HOT(MPI_Wait);
HOT(MPI_Waitall);
HOT(MPI_Test);

enum manner { POLLS, WAITS_FOR_ALL, WAITS_FOR_ANY };
enum { FEW = 16 };

struct claim {
    struct operation *operation;
    uintptr_t handle;
};

struct claims {
    int count;
    struct claim *items;
    MPI_Status *statuses; /* the caller's, unless it ignores them */
    void *allocated;
    struct claim few[FEW];
    MPI_Status few_statuses[FEW];
};

static struct map operations;

static struct operation *find(uintptr_t handle)
{
    return (void *)map_get(&operations, handle);
}

/* An MPI may give one handle to all the requests that were complete at once. */
int request_add(struct operation *operation, const MPI_Request *request, int result)
{
    struct operation *earlier = result == MPI_SUCCESS ? find((uintptr_t)*request) : NULL;
    if (earlier) {
        map_remove(&operations, (uintptr_t)*request);
        if (!earlier->is_claimed)
            operation_end(earlier, MPI_SUCCESS, NULL);
    }
    if (operation &&
        (result != MPI_SUCCESS || !map_set(&operations, (uintptr_t)*request, (uintptr_t)operation)))
        operation_free(operation);
    return result;
}

int request_add_persistent(struct operation *operation, const MPI_Request *request, int result)
{
    if (operation)
        operation->is_persistent = true;
    return request_add(operation, request, result);
}

static void claim(struct claims *claims, int count, const MPI_Request *requests,
                  MPI_Status *statuses, enum manner manner)
{
    /* NOLINTNEXTLINE(misc-redundant-expression): an MPI may make the two differ */
    const bool is_ignored = statuses == MPI_STATUSES_IGNORE || statuses == MPI_STATUS_IGNORE;
    claims->items = claims->few;
    claims->statuses = is_ignored ? claims->few_statuses : statuses;
    claims->allocated = NULL;
    if (count > FEW) {
        claims->items = claims->allocated =
            malloc((size_t)count * (sizeof *claims->items + sizeof *statuses));
        if (is_ignored)
            claims->statuses = claims->items ? (MPI_Status *)(claims->items + count) : statuses;
    }
    claims->count = claims->items && requests ? count : 0;
    for (int i = 0; i < claims->count; i++) {
        struct operation *operation = find((uintptr_t)requests[i]);
        if (operation && (operation->is_claimed || !operation_is_active(operation)))
            operation = NULL;
        claims->items[i] = (struct claim){operation, (uintptr_t)requests[i]};
        if (operation)
            operation->is_claimed = true;
        if (manner != POLLS)
            operation_await(operation, manner == WAITS_FOR_ANY);
    }
}

static void complete(struct claims *claims, int index, int status_index, int result)
{
    if (index < 0 || index >= claims->count || !claims->items[index].operation)
        return;
    const MPI_Status *status = &claims->statuses[status_index];
    result = result == MPI_ERR_IN_STATUS ? status->MPI_ERROR : result;
    if (result == MPI_ERR_PENDING)
        return;
    struct claim *done = &claims->items[index];
    done->operation->is_claimed = false;
    if (!done->operation->is_persistent && find(done->handle) == done->operation)
        map_remove(&operations, done->handle);
    operation_end(done->operation, result, status);
    done->operation = NULL;
}

/* Ends a call that completed `count` requests: those at `indices`, or else the first ones. */
static int settle(struct claims *claims, int count, const int *indices, int result)
{
    for (int i = 0; i < count && i < claims->count; i++)
        complete(claims, indices ? indices[i] : i, i, result);
    for (int i = 0; i < claims->count; i++) {
        struct operation *operation = claims->items[i].operation;
        if (!operation)
            continue;
        operation->is_claimed = false;
        operation->slot->waiter = 0;
        if (find(claims->items[i].handle) != operation)
            operation_end(operation, MPI_SUCCESS, NULL); /* its handle was a shared one */
    }
    if (claims->allocated) /* even free(NULL) is a call */
        free(claims->allocated);
    return call_leave_poll(result, count > 0);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    if (!ENTER())
        return PMPI_Wait(request, status);
    struct claims claims;
    claim(&claims, 1, request, status, WAITS_FOR_ALL);
    return settle(&claims, 1, NULL, INSIDE(PMPI_Wait(request, claims.statuses)));
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses)
{
    if (!ENTER())
        return PMPI_Waitall(count, requests, statuses);
    struct claims claims;
    claim(&claims, count, requests, statuses, WAITS_FOR_ALL);
    return settle(&claims, count, NULL, INSIDE(PMPI_Waitall(count, requests, claims.statuses)));
}

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    if (!index || !ENTER())
        return PMPI_Waitany(count, requests, index, status);
    struct claims claims;
    claim(&claims, count, requests, status, WAITS_FOR_ANY);
    return settle(&claims, 1, index, INSIDE(PMPI_Waitany(count, requests, index, claims.statuses)));
}

static bool has_results(int result)
{
    return result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS;
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    if (!ENTER())
        return PMPI_Waitsome(count, requests, done, indices, statuses);
    struct claims claims;
    claim(&claims, count, requests, statuses, WAITS_FOR_ANY);
    const int result = INSIDE(PMPI_Waitsome(count, requests, done, indices, claims.statuses));
    return settle(&claims, has_results(result) ? *done : 0, indices, result);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    if (!flag || !ENTER())
        return PMPI_Test(request, flag, status);
    struct claims claims;
    claim(&claims, 1, request, status, POLLS);
    const int result = INSIDE(PMPI_Test(request, flag, claims.statuses));
    return settle(&claims, *flag != 0, NULL, result);
}

int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status statuses[])
{
    if (!ENTER())
        return PMPI_Testall(count, requests, flag, statuses);
    struct claims claims;
    claim(&claims, count, requests, statuses, POLLS);
    const int result = INSIDE(PMPI_Testall(count, requests, flag, claims.statuses));
    return settle(&claims, has_results(result) && *flag ? count : 0, NULL, result);
}

int MPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    if (!index || !ENTER())
        return PMPI_Testany(count, requests, index, flag, status);
    struct claims claims;
    claim(&claims, count, requests, status, POLLS);
    const int result = INSIDE(PMPI_Testany(count, requests, index, flag, claims.statuses));
    return settle(&claims, *index != MPI_UNDEFINED, index, result);
}

int MPI_Testsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    if (!ENTER())
        return PMPI_Testsome(count, requests, done, indices, statuses);
    struct claims claims;
    claim(&claims, count, requests, statuses, POLLS);
    const int result = INSIDE(PMPI_Testsome(count, requests, done, indices, claims.statuses));
    return settle(&claims, has_results(result) ? *done : 0, indices, result);
}

int MPI_Start(MPI_Request *request)
{
    if (!request || !ENTER())
        return PMPI_Start(request);
    operation_start(find((uintptr_t)*request));
    return call_leave(INSIDE(PMPI_Start(request)));
}

int MPI_Startall(int count, MPI_Request requests[])
{
    if (!requests || !ENTER())
        return PMPI_Startall(count, requests);
    for (int i = 0; i < count; i++)
        operation_start(find((uintptr_t)requests[i]));
    return call_leave(INSIDE(PMPI_Startall(count, requests)));
}

int MPI_Cancel(MPI_Request *request)
{
    own_log.has_cancels = true;
    return PMPI_Cancel(request);
}

/* We cannot see it complete. Unless it was cancelled, it is taken to complete as it was posted. */
int MPI_Request_free(MPI_Request *request)
{
    if (!request || !ENTER())
        return PMPI_Request_free(request);
    struct operation *operation = find((uintptr_t)*request);
    if (operation && !operation->is_claimed) {
        int is_done = false;
        MPI_Status status;
        map_remove(&operations, (uintptr_t)*request);
        if (operation_is_active(operation))
            INSIDE(PMPI_Request_get_status(*request, &is_done, &status));
        operation->is_persistent = false;
        operation_end(operation, MPI_SUCCESS, is_done ? &status : NULL);
    }
    return call_leave(INSIDE(PMPI_Request_free(request)));
}
