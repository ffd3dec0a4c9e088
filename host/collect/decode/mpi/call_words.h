/* Calls and communicators, in the words of MPI. */
#ifndef HOST_COLLECT_DECODE_MPI_CALL_WORDS_H
#define HOST_COLLECT_DECODE_MPI_CALL_WORDS_H

#include "host/collect/decode/mpi/rank.h"

/* "MPI_Irecv at a.c:3" */
void word_site(struct buffer *text, struct call_site site);

/* Its name, or "the communicator from MPI_Comm_split at a.c:3"; nothing if it has no record. */
void word_communicator(struct buffer *text, const struct rank *rank, uint32_t channel);

/* Adds to a list that may be empty: "any source, tag 7, MPI_COMM_WORLD". */
void word_arguments(struct buffer *text, const struct rank *rank, const struct vpmt_call *call);

/* Begins a further item of that list. */
void word_next(struct buffer *text);

#endif
