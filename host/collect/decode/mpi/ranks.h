/* All the ranks of an MPI job. */
#ifndef HOST_COLLECT_DECODE_MPI_RANKS_H
#define HOST_COLLECT_DECODE_MPI_RANKS_H

#include "host/collect/decode/mpi/rank.h"
#include "host/trace/model/run.h"

struct job {
    ARRAY(struct rank) ranks;
    struct rank **by_node; /* NULL for a node that is missing, or no rank */
    const struct node_table *table;
    struct names channels; /* a number for each communicator and tag */
};

/* NULL if there is no such, or its times are not known. */
static inline const struct rank *job_rank(const struct job *job, uint32_t node)
{
    return job->by_node && node < job->table->members.count ? job->by_node[node] : NULL;
}

#endif
