/* What one MPI rank has added to its region. */
#ifndef HOST_COLLECT_DECODE_MPI_RANK_H
#define HOST_COLLECT_DECODE_MPI_RANK_H

#include "host/collect/decode/node_table.h"

#include <vpmt/rank.h>

/* Numbers in the run's texts, and the value of idle spans that end there. */
struct call_site {
    uint32_t name, source, state;
};

struct rank {
    struct region *region;
    struct vpmt_rank facts; /* copies, like the region's header */
    ARRAY(struct vpmt_open_call) open;
    struct call_site *sites; /* from site 0; NULL until they are named */
    uint32_t last_site;      /* where it halted */
};

/* False if the region is damaged, or memory ran out. Call rank_free() whatever the result. */
bool rank_read(struct rank *rank, struct region *region, struct error *error);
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
