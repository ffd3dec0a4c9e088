/* Gives each communicator, window and file a channel that all its members agree on, with no message
 * between them. Each function takes NULL for one that is not known. */
#ifndef VPMT_MPI_WRAPPERS_COMMUNICATORS_H
#define VPMT_MPI_WRAPPERS_COMMUNICATORS_H

#include "call.h"

/* Ranks of MPI_COMM_WORLD. Equal groups are one, and last for ever. */
struct group {
    uint64_t hash;
    bool has_strangers; /* processes of another job */
    uint32_t offset;    /* of a copy of what follows, in the region; or 0 */
    uint32_t count;
    uint32_t ranks[];
};

struct communicator {
    uint32_t channel;
    const struct group *own, *peers; /* the same, except in an intercommunicator */
    int rank;                        /* in its own group */
    bool has_sources;
    struct vpmt_communicator *record; /* in the region, unless that has no more */
    struct communicator *next_free;

    /* Of a window: */
    const struct group *origins, *targets; /* of its open epochs, or NULL */
    struct operation *locks;
};

/* NULL for a handle that is null or not valid, or if memory ran out. */
struct communicator *communicator_of(MPI_Comm handle);
struct communicator *window_of(MPI_Win handle);
struct communicator *file_of(MPI_File handle);
const struct group *group_of(MPI_Group handle);

/* Those members, but for any that are MPI_PROC_NULL. */
const struct group *group_within(const struct group *whole, const int *members, int count);

/* For the calls that are collective over a group alone. */
struct communicator *communicator_of_group(MPI_Group handle, MPI_Comm parent);

/* `made` has the members of `like`. `parent` is one that they all made it from, or null. */
void communicator_add(MPI_Comm made, MPI_Comm like, MPI_Comm parent, uint32_t site);
void communicator_add_object(enum vpmt_communicator_kind kind, uint64_t key, MPI_Comm parent,
                             uint32_t site);

/* A channel of its own, with the parent's members and sources. */
struct communicator *communicator_copy(const struct communicator *parent,
                                       enum vpmt_communicator_kind kind, uint32_t site);

/* Forgets the handle before MPI frees it, since another thread may then be given it at once. */
struct communicator *communicator_take(enum vpmt_communicator_kind kind, uint64_t key);
void communicator_free(struct communicator *communicator);

void communicator_name(const struct communicator *communicator, const char *name);

/* Gives the collective its serial and its history. */
void communicator_count_collective(const struct communicator *communicator, uint32_t agreement,
                                   struct vpmt_call *call);

/* Undoes that, unless another has been counted since. */
void communicator_take_back(const struct communicator *communicator, const struct vpmt_call *call);

/* VPMT_NO_PEER for a wildcard, or a rank that the group or this job does not have. */
uint32_t world_rank(const struct group *group, int rank);

#endif
