/* The misuses that the checks have found. Those of one kind between two places count as one. */
#ifndef HOST_COLLECT_DECODE_MPI_MISUSE_LIST_H
#define HOST_COLLECT_DECODE_MPI_MISUSE_LIST_H

#include "host/collect/decode/mpi/matching.h"

enum misuse_kind {
    MISUSE_OF_OWN, /* the rank has seen it by itself */
    MISUSE_OF_COLLECTIVE,
    MISUSE_OF_TYPE,
    MISUSE_OF_BUFFER,
    MISUSE_OF_REQUEST,
    MISUSE_OF_BUFFERING,
};

struct misuse {
    struct run_misuse first; /* with no text yet */
    struct buffer text;
    uint64_t count;
};

/* Set `job`, and leave the rest as zeros. */
struct misuse_list {
    const struct job *job;
    struct key_table keys;
    ARRAY(struct misuse) misuses; /* by the number of the key */
    bool failed;                  /* memory ran out; it sticks */
};

/* Counts `count` more. If they are the first, it gives their text, for the caller to go on with:
 * "rank0's MPI_Send at a.c:3". Otherwise NULL. `other` may be NULL. */
struct buffer *misuse_add(struct misuse_list *list, enum misuse_kind kind,
                          const struct job_call *call, const struct job_call *other,
                          uint64_t count);

/* "rank0's MPI_Send at a.c:3" */
void misuse_word_call(struct buffer *text, const struct job *job, const struct job_call *call);

/* " (tag 7, MPI_COMM_WORLD)" */
void misuse_word_arguments(struct buffer *text, const struct job *job, const struct job_call *call);

/* Whether the data of the two calls is known to be of different types. */
bool misuse_types_differ(const struct job *job, const struct job_call *a, const struct job_call *b);

/* "40 B of MPI_INT" */
void misuse_word_data(struct buffer *text, const struct job *job, const struct job_call *call);

static inline struct call_site job_call_site(const struct job *job, const struct job_call *call)
{
    return rank_site(&job->ranks[call->rank], call_site(&call->record));
}

#endif
