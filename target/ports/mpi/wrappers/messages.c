#include "messages.h"

#include "buffers.h"

/* Partitioned messages match only each other. */
#define PARTITIONED_TAG 0x80000000U

enum { MOST_POLLED = 32 };

/* NULL if there is no peer, or if it may be a process of another job. */
static struct operation *new_message(uint32_t what, int peer, int tag, MPI_Comm comm)
{
    const struct communicator *communicator = peer == MPI_PROC_NULL ? NULL : communicator_of(comm);
    if (unlikely(!communicator))
        return NULL;
    const uint32_t rank = world_rank(communicator->peers, peer);
    if (rank == VPMT_NO_PEER && (peer != MPI_ANY_SOURCE || communicator->peers->has_strangers))
        return NULL;
    what |= rank == VPMT_NO_PEER || tag == MPI_ANY_TAG ? VPMT_CALL_WILD : 0;
    return operation_new(what, communicator, rank,
                         tag == MPI_ANY_TAG ? VPMT_ANY_TAG : (uint32_t)tag);
}

static struct operation *with_data(struct operation *operation, MPI_Count count, MPI_Datatype type)
{
    if (operation && count > 0) {
        operation->type = type_of(type);
        const uint64_t bytes = operation->type->size * (uint64_t)count;
        operation->slot->call.event.value = wide(bytes);
        operation->slot->call.signature = type_signature(operation->type, bytes);
    }
    return operation;
}

void plan_send(struct call *call, const void *data, MPI_Count count, MPI_Datatype type, int to,
               int tag, MPI_Comm comm, uint32_t flags)
{
    struct operation *send = new_message(VPMT_CALL_SEND | flags, to, tag, comm);
    if (send)
        buffers_note(call, VPMT_SENT, data, count, type);
    operation_add(call, with_data(send, count, type));
}

void plan_receive(struct call *call, const void *data, MPI_Count count, MPI_Datatype type, int from,
                  int tag, MPI_Comm comm)
{
    struct operation *receive = new_message(VPMT_CALL_RECEIVE, from, tag, comm);
    if (receive)
        buffers_note(call, VPMT_RECEIVED, data, count, type);
    operation_add(call, with_data(receive, count, type));
}

void plan_partitioned(struct call *call, enum vpmt_call_kind kind, MPI_Count count,
                      MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    struct operation *operation = with_data(new_message(kind, peer, tag, comm), count, type);
    if (operation)
        operation->slot->call.event.tag |= PARTITIONED_TAG;
    operation_add(call, operation);
}

static struct operation *new_probe(enum vpmt_call_kind kind, int from, int tag, MPI_Comm comm)
{
    struct operation *operation = new_message(kind, from, tag, comm);
    if (operation)
        operation->keeps_serial = kind == VPMT_CALL_PROBE;
    return operation;
}

void plan_probe(struct call *call, enum vpmt_call_kind kind, int from, int tag, MPI_Comm comm)
{
    operation_add(call, new_probe(kind, from, tag, comm));
}

static bool is_alike(const struct operation *first, const struct operation *second)
{
    const struct vpmt_event *a = &first->slot->call.event, *b = &second->slot->call.event;
    return first->what == second->what && a->peer == b->peer && a->channel == b->channel &&
           a->tag == b->tag;
}

/* A loop with more kinds of poll than are kept waits for something that is not known. */
void await_by_polling(const struct call *call, struct operation *operation)
{
    static THREAD_LOCAL struct {
        struct operation *first;
        uint32_t count, wait_number;
    } polled;
    if (polled.wait_number != call->log->wait_number) {
        operations_free(polled.first);
        polled.first = NULL;
        polled.count = 0;
        polled.wait_number = call->log->wait_number;
    }
    const struct operation *known = polled.first;
    while (known && operation && !is_alike(known, operation))
        known = known->next;
    if (!operation || known || polled.count > MOST_POLLED) {
        operations_free(operation);
        return;
    }
    if (polled.count++ == MOST_POLLED)
        operation->what = VPMT_CALL_OTHER;
    operation_begin(call, operation, 0);
    operations_await(call, operation, VPMT_POLLS);
    operation->next = polled.first;
    polled.first = operation;
}

void end_polled_probe(struct call *call, enum vpmt_call_kind kind, int from, int tag, MPI_Comm comm,
                      bool has_found)
{
    call->has_found = has_found;
    if (has_found)
        operation_add(call, new_probe(kind, from, tag, comm));
    else
        await_by_polling(call, new_probe(VPMT_CALL_PROBE, from, tag, comm));
}
