/* All the calls of one rank: those in its threads' logs, and those that are still open. They are
 * numbered from 0 in the order in which they began. Records that only name time are left out.
 * The records stay in the regions. matching.h finds a call's counterparts on other ranks. */
#ifndef HOST_COLLECT_DECODE_MPI_CALL_LIST_H
#define HOST_COLLECT_DECODE_MPI_CALL_LIST_H

#include "host/collect/decode/mpi/key_table.h"
#include "host/collect/decode/mpi/rank.h"

struct listed_call {
    uint32_t place : 31; /* among its threads' records, one log after another, and then its slots */
    uint32_t is_in_doubt : 1;
    uint32_t serial;
};

/* The calls that MPI keeps in order: messages, probes or signals of one kind, peer, channel and
 * tag; or the collectives of one channel. */
struct stream {
    uint32_t first, count; /* of those that are listed, in `by_stream` */
    uint32_t begun;        /* the serial that a further one would have */
    bool is_exact;         /* or else `begun` may be too low */
};

struct call_list {
    ARRAY(struct listed_call) calls;
    uint32_t *first_places; /* for each of the rank's threads, and then for its slots */
    struct key_table keys;
    ARRAY(struct stream) streams; /* by the number of the key */
    uint32_t *by_stream;          /* the calls' numbers */
};

struct job_call {
    /* A message's serial counts those that began before it in its stream, as its partner's does. */
    struct vpmt_call record;
    uint32_t rank, number;
    uint32_t node;                     /* of the thread that completed it, or else began it */
    uint32_t index;                    /* in that thread's log, if it is complete */
    const struct vpmt_open_call *open; /* NULL if it is complete */
    bool is_in_doubt;                  /* lost calls leave this message's serial unknown */
};

/* Replaces the rank's list. False if memory runs out. It may run on any thread. */
bool call_list_make(const struct job *job, uint32_t rank);
void call_list_free(struct call_list *list);

/* 0 for a rank that is missing. */
static inline uint32_t job_call_count(const struct job *job, uint32_t rank)
{
    return job_rank(job, rank) ? (uint32_t)job->lists[rank].calls.count : 0;
}

struct job_call job_call(const struct job *job, uint32_t rank, uint32_t number);

/* Its `node`, which takes no reading of its record. */
uint32_t job_call_node(const struct job *job, uint32_t rank, uint32_t number);

/* Its start; or for a poll that found something, that of the polls that had not. */
uint64_t job_call_waited_since(const struct job *job, const struct job_call *call);

/* That of its stream, if it is of a kind that has one. */
struct call_key call_key_of(const struct vpmt_call *call);

/* One that has no calls, if the rank has no such stream or is missing. */
struct stream job_stream(const struct job *job, uint32_t rank, struct call_key key);

/* Serials wrap in a long run. */
static inline bool serial_is_before(uint32_t a, uint32_t b)
{
    return (int32_t)(a - b) < 0;
}

#endif
