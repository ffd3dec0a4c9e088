/* Which calls of different ranks belong together. */
#ifndef HOST_COLLECT_DECODE_MPI_MATCHING_H
#define HOST_COLLECT_DECODE_MPI_MATCHING_H

#include "host/collect/decode/mpi/call_list.h"

enum presence {
    CALL_FOUND,
    CALL_LOST,    /* it was made, but a pause or a ring that wrapped has left no record */
    CALL_UNKNOWN, /* the logs do not tell whether it was made, or which it is */
    CALL_ABSENT,  /* it had not been made when the rank's log ended */
};

/* If it was found, job_call() gives it. */
struct match {
    enum presence presence;
    uint32_t rank, number;
};

/* Makes every rank's list of calls. An open receive from any source, or with any tag, gets the peer
 * and tag of a message that has been sent and that no other takes. False if memory runs out; call
 * matching_free() whatever the result. */
bool matching_make(struct job *job);
void matching_free(struct job *job);

/* The other end of a message, or the signal that an AWAIT needs. */
struct match match_partner(const struct job *job, const struct job_call *call);

/* A member's part in a collective. It may be in another function. */
struct match match_collective(const struct job *job, uint32_t member, uint32_t channel,
                              uint32_t serial);

/* Of the probes that found the message of that receive, the one that took longest. */
struct match match_probe(const struct job *job, uint32_t rank, struct call_key receives,
                         uint32_t number);

#endif
