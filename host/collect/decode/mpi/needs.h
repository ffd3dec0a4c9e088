/* Whom a call that is still open waits for. */
#ifndef HOST_COLLECT_DECODE_MPI_NEEDS_H
#define HOST_COLLECT_DECODE_MPI_NEEDS_H

#include "host/collect/decode/mpi/matching.h"

/* The call has been answered if it has no peers. */
struct need {
    enum wait_kind kind;   /* WAIT_UNKNOWN has one peer, NET_NONE */
    ARRAY(uint32_t) peers; /* nodes, or NET_NONE for any */
    bool is_any;           /* one of them is enough */
    struct buffer remark;  /* on a member that is in another collective; or empty */
    bool failed;           /* memory ran out */
};

/* `waiter` is a node. Call need_free() whatever the result. */
struct need need_find(const struct job *job, const struct job_call *call, uint32_t waiter);
void need_free(struct need *need);

#endif
