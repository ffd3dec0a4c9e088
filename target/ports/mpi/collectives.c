/* Collectives, the calls that make communicators, and others in which a rank may wait. */
#include "requests.h"

HOT(MPI_Allreduce);
HOT(MPI_Bcast);

#define NO_ROOT (-1)

#define COLLECTIVE(name, immediate, root, bytes, shape)                                            \
    BOTH_FORMS(name, immediate, root, bytes, shape)
#define BOTH_FORMS(name, immediate, root, bytes, parameters, arguments)                            \
    BLOCKING(name, plan_collective(bytes, root, comm), parameters, arguments, (void)0)             \
    IMMEDIATE(immediate, plan_collective(bytes, root, comm), parameters, arguments, (void)0)

/* The two sides of a collective, as parameters and as arguments. */
#define OUT const void *out, int out_count, MPI_Datatype out_type
#define IN void *in, int in_count, MPI_Datatype in_type
#define OUT_V const void *out, const int out_counts[], const int out_at[], MPI_Datatype out_type
#define IN_V void *in, const int in_counts[], const int in_at[], MPI_Datatype in_type
#define OUTS out, out_count, out_type
#define INS in, in_count, in_type
#define OUTS_V out, out_counts, out_at, out_type
#define INS_V in, in_counts, in_at, in_type

#define EVEN (OUT, IN, MPI_Comm comm), (OUTS, INS, comm)
#define UNEVEN_IN (OUT, IN_V, MPI_Comm comm), (OUTS, INS_V, comm)
#define UNEVEN (OUT_V, IN_V, MPI_Comm comm), (OUTS_V, INS_V, comm)
#define ROOTED (OUT, IN, int root, MPI_Comm comm), (OUTS, INS, root, comm)
#define MIXED(offset)                                                                              \
    (const void *out, const int out_counts[], const offset out_at[],                               \
     const MPI_Datatype out_types[], void *in, const int in_counts[], const offset in_at[],        \
     const MPI_Datatype in_types[], MPI_Comm comm),                                                \
        (out, out_counts, out_at, out_types, in, in_counts, in_at, in_types, comm)
#define REDUCTION                                                                                  \
    (const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),           \
        (out, in, count, type, op, comm)

/* Arguments that MPI ignores on this rank may hold anything. */
static uint64_t size_if_used(const void *data, int count, MPI_Datatype type, int root)
{
    return data == MPI_IN_PLACE || root < 0 ? 0 : size_of(count, type);
}

/* clang-format off */
BOTH_FORMS(Barrier, Ibarrier, NO_ROOT, 0, (MPI_Comm comm), (comm))
BOTH_FORMS(Bcast, Ibcast, root, size_if_used(NULL, count, type, root),
           (void *data, int count, MPI_Datatype type, int root, MPI_Comm comm),
           (data, count, type, root, comm))
BOTH_FORMS(Reduce, Ireduce, root, size_if_used(NULL, count, type, root),
           (const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, int root,
            MPI_Comm comm),
           (out, in, count, type, op, root, comm))
BOTH_FORMS(Reduce_scatter, Ireduce_scatter, NO_ROOT, 0,
           (const void *out, void *in, const int counts[], MPI_Datatype type, MPI_Op op,
            MPI_Comm comm),
           (out, in, counts, type, op, comm))
BOTH_FORMS(Gatherv, Igatherv, root, size_if_used(OUTS, root),
           (OUT, IN_V, int root, MPI_Comm comm), (OUTS, INS_V, root, comm))
BOTH_FORMS(Scatterv, Iscatterv, root, size_if_used(INS, root),
           (OUT_V, IN, int root, MPI_Comm comm), (OUTS_V, INS, root, comm))
COLLECTIVE(Gather, Igather, root, size_if_used(OUTS, root), ROOTED)
COLLECTIVE(Scatter, Iscatter, root, size_if_used(INS, root), ROOTED)
COLLECTIVE(Allreduce, Iallreduce, NO_ROOT, size_of(count, type), REDUCTION)
COLLECTIVE(Scan, Iscan, NO_ROOT, size_of(count, type), REDUCTION)
COLLECTIVE(Exscan, Iexscan, NO_ROOT, size_of(count, type), REDUCTION)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, NO_ROOT, size_of(count, type), REDUCTION)
COLLECTIVE(Allgather, Iallgather, NO_ROOT, size_of(in_count, in_type), EVEN)
COLLECTIVE(Alltoall, Ialltoall, NO_ROOT, size_of(in_count, in_type), EVEN)
COLLECTIVE(Allgatherv, Iallgatherv, NO_ROOT, size_if_used(OUTS, 0), UNEVEN_IN)
COLLECTIVE(Alltoallv, Ialltoallv, NO_ROOT, 0, UNEVEN)
COLLECTIVE(Alltoallw, Ialltoallw, NO_ROOT, 0, MIXED(int))
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, NO_ROOT, size_if_used(OUTS, 0), EVEN)
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, NO_ROOT, size_if_used(OUTS, 0), EVEN)
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, NO_ROOT, size_if_used(OUTS, 0), UNEVEN_IN)
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, NO_ROOT, 0, UNEVEN)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, NO_ROOT, 0, MIXED(MPI_Aint))
/* clang-format on */

/* The first grid that has every rank and two real dimensions gives the picture. Its last two are
 * across and down, and any others repeat that side by side. */
static void add_grid(MPI_Comm made, MPI_Comm parent, int dimensions, const int *sizes)
{
    communicator_add(made, made, parent);
    const struct communicator *grid = communicator_find(made);
    volatile struct vpmt_rank *rank = own_log.rank;
    if (!grid || grid->own->count != rank->job_size || rank->has_place)
        return;
    uint32_t sides[2], found = 0;
    for (int i = dimensions - 1; i >= 0 && found < 2; i--)
        if (sizes[i] > 1)
            sides[found++] = (uint32_t)sizes[i];
    int own;
    if (found < 2 || PMPI_Comm_rank(made, &own) != MPI_SUCCESS)
        return;
    const uint32_t row = (uint32_t)own / sides[0];
    rank->x = (uint32_t)own % sides[0] + row / sides[1] * (sides[0] + 1);
    rank->y = row % sides[1];
    rank->has_place = true;
}

#define MAKING plan_collective(0, NO_ROOT, comm)
#define MAKER(name, parameters, arguments)                                                         \
    BLOCKING(name, MAKING, (MPI_Comm comm, LIST parameters), (comm, LIST arguments),               \
             communicator_add(*made, *made, comm))

/* A call that is recorded only as time in MPI. */
#define PLAIN(name, parameters, arguments) BLOCKING(name, NULL, parameters, arguments, (void)0)

#define FILE_ACCESS(name, data_type)                                                               \
    PLAIN(File_##name,                                                                             \
          (MPI_File file, data_type data, int count, MPI_Datatype type, MPI_Status *status),       \
          (file, data, count, type, status))
#define FILE_ACCESS_AT(name, data_type)                                                            \
    PLAIN(File_##name,                                                                             \
          (MPI_File file, MPI_Offset at, data_type data, int count, MPI_Datatype type,             \
           MPI_Status *status),                                                                    \
          (file, at, data, count, type, status))

/* clang-format off */
MAKER(Comm_dup, (MPI_Comm *made), (made))
MAKER(Comm_dup_with_info, (MPI_Info info, MPI_Comm *made), (info, made))
MAKER(Comm_create, (MPI_Group group, MPI_Comm *made), (group, made))
MAKER(Comm_split, (int colour, int key, MPI_Comm *made), (colour, key, made))
MAKER(Comm_split_type, (int type, int key, MPI_Info info, MPI_Comm *made), (type, key, info, made))
MAKER(Cart_sub, (const int kept[], MPI_Comm *made), (kept, made))
MAKER(Intercomm_merge, (int is_high, MPI_Comm *made), (is_high, made))
MAKER(Graph_create, (int count, const int index[], const int edges[], int reorders, MPI_Comm *made),
      (count, index, edges, reorders, made))
MAKER(Dist_graph_create,
      (int count, const int from[], const int degrees[], const int to[], const int weights[],
       MPI_Info info, int reorders, MPI_Comm *made),
      (count, from, degrees, to, weights, info, reorders, made))
MAKER(Dist_graph_create_adjacent,
      (int in_count, const int from[], const int in_weights[], int out_count, const int to[],
       const int out_weights[], MPI_Info info, int reorders, MPI_Comm *made),
      (in_count, from, in_weights, out_count, to, out_weights, info, reorders, made))
BLOCKING(Cart_create, MAKING,
         (MPI_Comm comm, int count, const int sizes[], const int wraps[], int reorders,
          MPI_Comm *made),
         (comm, count, sizes, wraps, reorders, made), add_grid(*made, comm, count, sizes))
BLOCKING(Intercomm_create, MAKING,
         (MPI_Comm comm, int leader, MPI_Comm bridge, int far_leader, int tag, MPI_Comm *made),
         (comm, leader, bridge, far_leader, tag, made),
         communicator_add(*made, *made, MPI_COMM_NULL))
IMMEDIATE(Comm_idup, MAKING, (MPI_Comm comm, MPI_Comm *made), (comm, made),
          communicator_add(*made, comm, comm))
BLOCKING(Comm_create_group, NULL, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made),
         (comm, group, tag, made), communicator_add(*made, *made, comm))

PLAIN(Mrecv, (void *data, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status),
      (data, count, type, message, status))
PLAIN(Buffer_detach, (void *buffer, int *size), (buffer, size))

PLAIN(Win_create, (void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win),
      (base, size, unit, info, comm, win))
PLAIN(Win_allocate,
      (MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win),
      (size, unit, info, comm, base, win))
PLAIN(Win_free, (MPI_Win *win), (win))
PLAIN(Win_fence, (int hints, MPI_Win win), (hints, win))
PLAIN(Win_start, (MPI_Group group, int hints, MPI_Win win), (group, hints, win))
PLAIN(Win_complete, (MPI_Win win), (win))
PLAIN(Win_wait, (MPI_Win win), (win))
PLAIN(Win_lock, (int type, int rank, int hints, MPI_Win win), (type, rank, hints, win))
PLAIN(Win_unlock, (int rank, MPI_Win win), (rank, win))
PLAIN(Win_lock_all, (int hints, MPI_Win win), (hints, win))
PLAIN(Win_unlock_all, (MPI_Win win), (win))
PLAIN(Win_flush, (int rank, MPI_Win win), (rank, win))
PLAIN(Win_flush_all, (MPI_Win win), (win))

PLAIN(File_open, (MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *file),
      (comm, name, mode, info, file))
PLAIN(File_close, (MPI_File *file), (file))
PLAIN(File_sync, (MPI_File file), (file))
FILE_ACCESS(read, void *)
FILE_ACCESS(read_all, void *)
FILE_ACCESS(write, const void *)
FILE_ACCESS(write_all, const void *)
FILE_ACCESS_AT(read_at, void *)
FILE_ACCESS_AT(read_at_all, void *)
FILE_ACCESS_AT(write_at, const void *)
FILE_ACCESS_AT(write_at_all, const void *)
/* clang-format on */

int MPI_Comm_free(MPI_Comm *comm)
{
    if (!comm || !ENTER())
        return PMPI_Comm_free(comm);
    communicator_forget(*comm);
    return call_leave(INSIDE(PMPI_Comm_free(comm)));
}
