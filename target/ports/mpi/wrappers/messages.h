/* The operations of the calls that send, receive and probe. */
#ifndef VPMT_MPI_WRAPPERS_MESSAGES_H
#define VPMT_MPI_WRAPPERS_MESSAGES_H

#include "operations.h"

void plan_send(struct call *call, const void *data, MPI_Count count, MPI_Datatype type, int to,
               int tag, MPI_Comm comm, uint32_t flags);
void plan_receive(struct call *call, const void *data, MPI_Count count, MPI_Datatype type, int from,
                  int tag, MPI_Comm comm);
void plan_partitioned(struct call *call, enum vpmt_call_kind kind, MPI_Count count,
                      MPI_Datatype type, int peer, int tag, MPI_Comm comm);
void plan_probe(struct call *call, enum vpmt_call_kind kind, int from, int tag, MPI_Comm comm);

/* For a probe that does not wait, once it has returned. */
void end_polled_probe(struct call *call, enum vpmt_call_kind kind, int from, int tag, MPI_Comm comm,
                      bool has_found);

/* A poll has looked in vain for this operation, which has no request. It is taken over, and stays
 * open for as long as the loop of polls does. */
void await_by_polling(const struct call *call, struct operation *operation);

#endif
