/* What the ranks of an MPI job have added to their regions. */
#ifndef HOST_COLLECT_DECODE_MPI_RANK_H
#define HOST_COLLECT_DECODE_MPI_RANK_H

#include "host/collect/decode/node_table.h"

#include <vpmt/rank.h>

struct call_site {
    const char *name, *place; /* from one set of texts, so equal ones have the same address */
    uint32_t state;           /* the value of idle spans that end there */
};

struct rank {
    struct decoded_node *node; /* NULL if it is missing, or its times are not known */
    struct vpmt_rank facts;    /* a copy, since the rank may still run */
    ARRAY(struct vpmt_open_call) open;
    struct call_site *sites; /* from site 0; NULL until they are named */
};

struct job {
    struct call_reader reader;
    struct node_table *table;
    struct rank *ranks;    /* by node */
    struct names channels; /* a number for each communicator and tag */
};

/* NULL if there is no such node, or nothing is known of it. */
static inline const struct rank *job_rank(const struct job *job, uint32_t node)
{
    return node < job->table->nodes.count && job->ranks[node].node ? &job->ranks[node] : NULL;
}

/* Call rank_free() whatever the result. */
bool rank_read(struct rank *rank, struct decoded_node *node, struct error *error);
void rank_free(struct rank *rank);

/* Site 0 if there is no such. */
struct call_site rank_site(const struct rank *rank, uint32_t site);

/* The oldest is number 0. */
uint32_t rank_call_count(const struct rank *rank);
struct vpmt_call rank_call(const struct rank *rank, uint32_t number);

static inline uint32_t call_kind(const struct vpmt_call *call)
{
    return call->event.what & 0xFF;
}

static inline uint32_t call_site(const struct vpmt_call *call)
{
    return call->event.what >> 16;
}

static inline bool call_is_message(const struct vpmt_call *call)
{
    return call_kind(call) == VPMT_CALL_SEND || call_kind(call) == VPMT_CALL_RECEIVE;
}

/* MPI keeps the order of messages within a stream: one kind, peer, communicator and tag. */
int call_compare_streams(const struct vpmt_call *a, const struct vpmt_call *b);

/* Which of two calls of one rank began first. */
int call_compare_beginnings(const struct vpmt_call *a, const struct vpmt_call *b);

#endif
