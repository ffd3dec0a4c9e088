/* What the ranks of an MPI job, and their threads, have added to their regions. Each thread is a
 * node. The first threads come first, so a rank's number is also that of its first thread's node.
 */
#ifndef HOST_COLLECT_DECODE_MPI_RANK_H
#define HOST_COLLECT_DECODE_MPI_RANK_H

#include "host/collect/decode/node_table.h"
#include "host/collect/sources/mpi/ranks.h"

struct call_site {
    const char *name, *place; /* from one set of texts, so equal ones have the same address */
    uint32_t state;           /* the value of idle spans that end there */
};

struct thread {
    struct decoded_node *node; /* NULL if it is missing, or its times are not known */
    struct vpmt_rank facts;    /* a copy, since the thread may still run */
    struct call_ring ring;
    uint32_t rank, number;
};

struct rank {
    struct decoded_node *node; /* these two are its first thread's */
    struct vpmt_rank facts;
    ARRAY(uint32_t) threads; /* the nodes of those that have logs, from the first */
    ARRAY(struct vpmt_open_call) open;
    ARRAY(struct vpmt_communicator) communicators; /* in order of channel */
    struct call_site *sites;                       /* from site 0; NULL until they are named */
    bool is_whole; /* no call is lost to a ring that wrapped, a pause or a missing thread */
};

struct job {
    struct call_reader reader;
    struct node_table *table;
    uint32_t size;
    struct rank *ranks;         /* by number */
    struct thread *threads;     /* by node */
    struct call_list *lists;    /* by rank; see call_list.h */
    struct key_table *channels; /* that the trace's events have */
};

/* NULL if there is no such rank, or nothing is known of it. */
static inline const struct rank *job_rank(const struct job *job, uint32_t rank)
{
    return rank < job->table->nodes.count && job->ranks[rank].node ? &job->ranks[rank] : NULL;
}

/* Likewise. */
static inline const struct thread *job_thread(const struct job *job, uint32_t node)
{
    return node < job->table->nodes.count && job->threads[node].node ? &job->threads[node] : NULL;
}

/* The node of a rank's thread; NET_NONE if it has none. */
static inline uint32_t job_node(const struct job *job, uint32_t rank, uint32_t thread)
{
    return rank < job->size && thread < VPMT_RANK_MOST_THREADS
               ? node_table_find(job->table, rank + thread * job->size)
               : NET_NONE;
}

/* Fills in the job's size, ranks and threads. Call job_free_ranks() whatever the result. */
bool job_read_ranks(struct job *job, struct error *error);
void job_free_ranks(struct job *job);

/* Site 0 if there is no such. */
struct call_site rank_site(const struct rank *rank, uint32_t site);

/* NULL if the rank has no record of it. */
const struct vpmt_communicator *rank_communicator(const struct rank *rank, uint32_t channel);

/* Ranks of the job, in their order in a communicator. Check each before use. */
struct members {
    const uint32_t *ranks; /* NULL if they are not known */
    uint32_t count;
};

/* Those at an offset that a communicator or an open call gives. */
struct members rank_members(const struct rank *rank, uint32_t offset);

/* Those that its part in a scan or a neighbourhood collective needs; none for any other. */
struct members rank_needed_members(const struct rank *rank, const struct vpmt_call *collective);

/* From 0, the oldest, to below `ring.count`. */
static inline struct vpmt_call thread_record(const struct thread *thread, uint32_t number)
{
    struct vpmt_call call;
    call_ring_read(&thread->ring, number, &call);
    return call;
}

/* Whether the thread's log may lack calls that ended between those ticks. */
bool thread_has_gap(const struct thread *thread, uint64_t from, uint64_t to);

/* An interrupt or a sleep between two polls may have passed for work, and split their loop. Given
 * its last part, which follows that many of the thread's records, this is when the whole began.
 * It is `start` if the site is not of a poll. */
uint64_t rank_polled_since(const struct rank *rank, const struct thread *thread, uint32_t earlier,
                           uint32_t site, uint64_t start, uint64_t end);

/* Whether it was still waiting for that open call of its rank when its log ended. */
static inline bool thread_awaits(const struct thread *thread, const struct vpmt_open_call *open)
{
    return open->waiter == thread->number + 1 && open->wait_number == thread->facts.wait_number;
}

static inline uint32_t call_kind(const struct vpmt_call *call)
{
    return call->event.what & 0xFF;
}

static inline uint32_t call_site(const struct vpmt_call *call)
{
    return call->event.what >> 16;
}

/* Given VPMT_CALL_NONBLOCKING or the like. */
static inline bool call_is(const struct vpmt_call *call, uint32_t flag)
{
    return call->event.what & flag;
}

static inline bool call_is_message(const struct vpmt_call *call)
{
    return call_kind(call) == VPMT_CALL_SEND || call_kind(call) == VPMT_CALL_RECEIVE;
}

static inline enum vpmt_pattern call_pattern(const struct vpmt_call *collective)
{
    return (enum vpmt_pattern)(collective->event.peer & 0xFF);
}

static inline uint64_t call_start(const struct vpmt_call *call)
{
    return vpmt_wide_get(&call->start);
}

static inline uint64_t call_end(const struct vpmt_call *call)
{
    return vpmt_wide_get(&call->event.time);
}

static inline int64_t call_bytes(const struct vpmt_call *call)
{
    return (int64_t)MIN(vpmt_wide_get(&call->event.value), LOG_LATEST_TIME);
}

#endif
