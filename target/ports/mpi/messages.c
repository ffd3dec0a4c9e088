/* The calls that send, receive and probe. */
#include "requests.h"

HOT(MPI_Send);
HOT(MPI_Isend);
HOT(MPI_Recv);
HOT(MPI_Irecv);
HOT(MPI_Sendrecv);

#define SEND_PLAN plan_send(count, type, to, tag, comm)
#define SEND_PARAMETERS                                                                            \
    const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm
#define SEND_ARGUMENTS data, count, type, to, tag, comm

/* One mode of sending: blocking, immediate and persistent. */
#define SEND_MODE(blocking, immediate)                                                             \
    BLOCKING(blocking, SEND_PLAN, (SEND_PARAMETERS), (SEND_ARGUMENTS), (void)0)                    \
    IMMEDIATE(immediate, SEND_PLAN, (SEND_PARAMETERS), (SEND_ARGUMENTS), (void)0)                  \
    int MPI_##blocking##_init(SEND_PARAMETERS, MPI_Request *request)                               \
    {                                                                                              \
        if (!ENTER())                                                                              \
            return PMPI_##blocking##_init(SEND_ARGUMENTS, request);                                \
        struct operation *send = SEND_PLAN;                                                        \
        const int result = INSIDE(PMPI_##blocking##_init(SEND_ARGUMENTS, request));                \
        return call_leave(request_add_persistent(send, request, result));                          \
    }

SEND_MODE(Send, Isend)
SEND_MODE(Bsend, Ibsend)
SEND_MODE(Ssend, Issend)
SEND_MODE(Rsend, Irsend)

/* We need the status even if the program does not. */
#define KEPT(status) ((status) == MPI_STATUS_IGNORE ? &(MPI_Status){0} : (status))

int MPI_Recv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    if (!ENTER())
        return PMPI_Recv(data, count, type, from, tag, comm, status);
    status = KEPT(status);
    struct operation *receive = operation_block(plan_receive(count, type, from, tag, comm));
    const int result = INSIDE(PMPI_Recv(data, count, type, from, tag, comm, status));
    operation_end(receive, result, status);
    return call_leave(result);
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (!ENTER())
        return PMPI_Irecv(data, count, type, from, tag, comm, request);
    struct operation *receive = operation_start(plan_receive(count, type, from, tag, comm));
    const int result = INSIDE(PMPI_Irecv(data, count, type, from, tag, comm, request));
    return call_leave(request_add(receive, request, result));
}

int MPI_Recv_init(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    if (!ENTER())
        return PMPI_Recv_init(data, count, type, from, tag, comm, request);
    struct operation *receive = plan_receive(count, type, from, tag, comm);
    const int result = INSIDE(PMPI_Recv_init(data, count, type, from, tag, comm, request));
    return call_leave(request_add_persistent(receive, request, result));
}

static int end_exchange(struct operation *send, struct operation *receive, const MPI_Status *status,
                        int result)
{
    operation_end(send, result, NULL);
    operation_end(receive, result, status);
    return call_leave(result);
}

int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                 void *in, int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                 MPI_Status *status)
{
    if (!ENTER())
        return PMPI_Sendrecv(out, out_count, out_type, to, out_tag, in, in_count, in_type, from,
                             in_tag, comm, status);
    status = KEPT(status);
    struct operation *send = operation_block(plan_send(out_count, out_type, to, out_tag, comm));
    struct operation *receive =
        operation_block(plan_receive(in_count, in_type, from, in_tag, comm));
    return end_exchange(send, receive, status,
                        INSIDE(PMPI_Sendrecv(out, out_count, out_type, to, out_tag, in, in_count,
                                             in_type, from, in_tag, comm, status)));
}

int MPI_Sendrecv_replace(void *data, int count, MPI_Datatype type, int to, int out_tag, int from,
                         int in_tag, MPI_Comm comm, MPI_Status *status)
{
    if (!ENTER())
        return PMPI_Sendrecv_replace(data, count, type, to, out_tag, from, in_tag, comm, status);
    status = KEPT(status);
    struct operation *send = operation_block(plan_send(count, type, to, out_tag, comm));
    struct operation *receive = operation_block(plan_receive(count, type, from, in_tag, comm));
    return end_exchange(
        send, receive, status,
        INSIDE(PMPI_Sendrecv_replace(data, count, type, to, out_tag, from, in_tag, comm, status)));
}

/* While it lasts, it waits as a receive does. */
int MPI_Probe(int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    if (!ENTER())
        return PMPI_Probe(from, tag, comm, status);
    struct operation *probe = operation_block(plan_message(VPMT_CALL_RECEIVE, 0, from, tag, comm));
    const int result = INSIDE(PMPI_Probe(from, tag, comm, status));
    operation_free(probe);
    return call_leave(result);
}

int MPI_Iprobe(int from, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    if (!ENTER())
        return PMPI_Iprobe(from, tag, comm, flag, status);
    const int result = INSIDE(PMPI_Iprobe(from, tag, comm, flag, status));
    return call_leave_poll(result, result == MPI_SUCCESS && *flag);
}

/* A matching probe is what takes the message, so it counts as the receive. */
int MPI_Mprobe(int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    if (!ENTER())
        return PMPI_Mprobe(from, tag, comm, message, status);
    status = KEPT(status);
    struct operation *probe = operation_block(plan_message(VPMT_CALL_RECEIVE, 0, from, tag, comm));
    const int result = INSIDE(PMPI_Mprobe(from, tag, comm, message, status));
    operation_end(probe, result, status);
    return call_leave(result);
}

int MPI_Improbe(int from, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    if (!ENTER())
        return PMPI_Improbe(from, tag, comm, flag, message, status);
    status = KEPT(status);
    const int result = INSIDE(PMPI_Improbe(from, tag, comm, flag, message, status));
    const bool has_found = result == MPI_SUCCESS && *flag;
    if (has_found)
        operation_end(operation_block(plan_message(VPMT_CALL_RECEIVE, 0, from, tag, comm)), result,
                      status);
    return call_leave_poll(result, has_found);
}
