/* The operations of collectives, with what their members must agree in. */
#ifndef VPMT_MPI_WRAPPERS_COLLECTIVES_H
#define VPMT_MPI_WRAPPERS_COLLECTIVES_H

#include "operations.h"

/* What a rank gives to each peer, or takes from each. Arguments that MPI ignores on this rank may
 * hold anything, so none is looked at until it is needed. */
struct blocks {
    const void *data;
    MPI_Count count;
    MPI_Datatype type;
    const void *counts; /* one for each peer, of `count_size` bytes; or NULL */
    size_t count_size;
    const MPI_Datatype *types; /* likewise */
};

#define BLOCK(data_, count_, type_)                                                                \
    (&(struct blocks){.data = (data_), .count = (count_), .type = (type_)})
#define BLOCKS(data_, counts_, type_)                                                              \
    (&(struct blocks){(data_), 0, (type_), (counts_), .count_size = sizeof *(counts_)})
#define MIXED(data_, counts_, types_)                                                              \
    (&(struct blocks){(data_), 0, MPI_BYTE, (counts_), sizeof *(counts_), .types = (types_)})

/* For one that moves no data of the program's. The communicator may be NULL. */
void plan_barrier(struct call *call, struct communicator *communicator, enum vpmt_pattern pattern);

void plan_broadcast(struct call *call, MPI_Comm comm, int root, const struct blocks *data);
void plan_reduce(struct call *call, MPI_Comm comm, int root, MPI_Op op, const struct blocks *out,
                 const void *in);
void plan_reduction(struct call *call, MPI_Comm comm, enum vpmt_pattern pattern, MPI_Op op,
                    const struct blocks *out, const void *in);
void plan_reduce_scatter(struct call *call, MPI_Comm comm, MPI_Op op, const struct blocks *data);
void plan_gather(struct call *call, MPI_Comm comm, int root, const struct blocks *out,
                 const struct blocks *in);
void plan_scatter(struct call *call, MPI_Comm comm, int root, const struct blocks *out,
                  const struct blocks *in);
void plan_exchange(struct call *call, MPI_Comm comm, const struct blocks *out,
                   const struct blocks *in);
void plan_gather_to_all(struct call *call, MPI_Comm comm, const struct blocks *out,
                        const struct blocks *in);
void plan_neighbours(struct call *call, MPI_Comm comm, const struct blocks *out);

/* Two groups meet through their leaders. Only at the end is it known who is in the other. */
void plan_meeting(struct call *call, MPI_Comm comm, int leader, MPI_Comm bridge, int far_leader);
void end_meeting(struct call *call, MPI_Comm made);

#endif
