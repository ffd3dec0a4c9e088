#include "requests.h"

#include <stdlib.h>

enum { MOST_COMPARED = 16 };

/* An MPI may give one handle to all the requests that were complete at once. So each handle leads
 * to the newest of a ring of requests. */
static struct map requests_by_handle;

static struct operation *find_newest(MPI_Request handle)
{
    return (void *)map_get(&requests_by_handle, KEY(handle));
}

static void put(MPI_Request handle, struct operation *request)
{
    struct operation *newest = find_newest(handle);
    request->next_alike = newest ? newest->next_alike : request;
    if (unlikely(newest))
        newest->next_alike = request;
    map_set(&requests_by_handle, KEY(handle), (uintptr_t)request);
}

static SLOW struct operation *take_from_ring(const MPI_Request *address, struct operation *newest)
{
    struct operation *before = newest;
    for (int i = 0; i < MOST_COMPARED && before->next_alike->address != address; i++)
        before = before->next_alike;
    const bool is_in_doubt = before->next_alike->address != address;
    before = is_in_doubt ? newest : before;
    struct operation *request = before->next_alike;
    before->next_alike = request->next_alike;
    map_set(&requests_by_handle, KEY(*address), (uintptr_t)(request == newest ? before : newest));
    request->is_in_doubt = is_in_doubt;
    return request;
}

static struct operation *take(const MPI_Request *address)
{
    struct operation *newest = (void *)map_remove(&requests_by_handle, KEY(*address));
    return newest && unlikely(newest->next_alike != newest) ? take_from_ring(address, newest)
                                                            : newest;
}

void request_add(struct call *call, const MPI_Request *request, int result)
{
    if (unlikely(result != MPI_SUCCESS || *request == MPI_REQUEST_NULL))
        return;
    call->is_named = call->form == FORM_IMMEDIATE && call->operations && call->log->number == 0;
    if (unlikely(!call->operations))
        operation_add(call, operation_new(VPMT_CALL_OTHER, NULL, VPMT_NO_PEER, 0));
    struct operation *first = call->operations;
    if (unlikely(!first))
        return;
    call->operations = NULL;
    first->is_persistent = call->form == FORM_PERSISTENT;
    first->is_in_doubt = false;
    first->address = request;
    put(*request, first);
}

void requests_start(const struct call *call, int count, const MPI_Request *requests)
{
    for (int i = 0; requests && i < count; i++)
        for (struct operation *each = find_newest(requests[i]); each; each = each->next)
            if (!operation_is_active(each))
                operation_begin(call, each, VPMT_CALL_NONBLOCKING);
}

/* The status of an exchange that does not block is not to be trusted. */
static const MPI_Status *status_for(const struct operation *request, const MPI_Status *status)
{
    return request->next ? NULL : status;
}

/* So which message its wildcard took is as unknown as if the request had been freed. */
static uint32_t flags_for(const struct operation *request)
{
    return request->next && request->next->what & VPMT_CALL_WILD ? VPMT_CALL_FREED : 0;
}

/* Its end cannot be seen. Unless it has been cancelled, it is taken to end as it was posted. */
void request_free(struct call *call, const MPI_Request *request)
{
    struct operation *first = request ? take(request) : NULL;
    if (!first)
        return;
    int is_done = false;
    MPI_Status status;
    if (operation_is_active(first)) {
        call_unlock();
        PMPI_Request_get_status(*request, &is_done, &status);
        call_lock();
    }
    operations_end(call, first, MPI_SUCCESS, is_done ? status_for(first, &status) : NULL,
                   VPMT_CALL_OPTIONAL | (is_done ? flags_for(first) : VPMT_CALL_FREED));
    if (first->is_persistent)
        communicator_free(first->collective);
    operations_free(first);
}

void request_seen(struct call *call, MPI_Request handle, bool is_complete)
{
    struct operation *first = find_newest(handle);
    if (!first || first->next_alike != first || !operation_is_active(first))
        return;
    call->has_found = is_complete;
    if (is_complete)
        operations_end(call, first, MPI_SUCCESS, status_for(first, call->status),
                       VPMT_CALL_OPTIONAL | flags_for(first));
    else
        operations_await(call, first, VPMT_POLLS);
}

MPI_Status *claim(struct claims *claims, struct call *call, int count, const MPI_Request *requests,
                  MPI_Status *statuses, enum vpmt_manner manner)
{
    /* NOLINTNEXTLINE(misc-redundant-expression): an MPI may make the two differ */
    const bool is_ignored = statuses == MPI_STATUSES_IGNORE || statuses == MPI_STATUS_IGNORE;
    claims->manner = manner;
    claims->requests = requests;
    claims->items = claims->few;
    claims->statuses = is_ignored ? claims->few_statuses : statuses;
    if (unlikely(count > FEW_CLAIMS)) {
        claims->items = malloc((size_t)count * (sizeof *claims->items + sizeof *statuses));
        if (is_ignored)
            claims->statuses = claims->items ? (MPI_Status *)(claims->items + count) : statuses;
    }
    claims->count = claims->items && requests ? count : 0;
    for (int i = 0; i < claims->count; i++) {
        claims->items[i].handle = requests[i];
        claims->items[i].request = take(&requests[i]);
        operations_await(call, claims->items[i].request, manner);
    }
    return claims->statuses;
}

static void complete(const struct claims *claims, struct call *call, struct claim *done, int result,
                     const MPI_Status *status)
{
    struct operation *first = done->request;
    call->has_found |= operation_is_active(first);
    operations_end(
        call, first, result, status_for(first, status),
        (claims->manner != VPMT_WAITS_FOR_ALL || first->is_in_doubt ? VPMT_CALL_OPTIONAL : 0) |
            flags_for(first));
    if (first->is_persistent)
        return;
    operations_free(first);
    done->request = NULL;
}

void settle(struct claims *claims, struct call *call, int result, int count, const int *indices)
{
    for (int i = 0; claims->statuses && i < count && i < claims->count; i++) {
        const int index = indices ? indices[i] : i;
        if (index < 0 || index >= claims->count || !claims->items[index].request)
            continue;
        const MPI_Status *status = &claims->statuses[i];
        const int own_result = unlikely(result == MPI_ERR_IN_STATUS) ? status->MPI_ERROR : result;
        if (own_result != MPI_ERR_PENDING)
            complete(claims, call, &claims->items[index], own_result, status);
    }
    for (int i = 0; i < claims->count; i++) {
        const struct claim *left = &claims->items[i];
        if (left->request && claims->requests[i] != MPI_REQUEST_NULL)
            put(left->handle, left->request);
        else
            operations_free(left->request); /* it failed */
    }
    if (unlikely(claims->items != claims->few))
        free(claims->items);
}
