#include "communicators.h"

#include "log.h"
#include "map.h"

#include <stdlib.h>

static struct map communicators, groups;
static struct map births; /* how many communicators were made with the same parent and members */

static struct group *read_group(MPI_Group handle)
{
    int count;
    PMPI_Group_size(handle, &count);
    struct group *group = malloc(sizeof *group + (size_t)count * sizeof *group->ranks);
    int *ranks = calloc(2 * (size_t)count, sizeof *ranks);
    if (!group || !ranks) {
        free(group);
        free(ranks);
        return NULL;
    }
    for (int i = 0; i < count; i++)
        ranks[i] = i;
    MPI_Group world;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(handle, count, ranks, world, ranks + count);
    PMPI_Group_free(&world);
    *group = (struct group){.count = (uint32_t)count};
    for (int i = 0; i < count; i++) {
        const int rank = ranks[count + i];
        group->ranks[i] = rank == MPI_UNDEFINED ? VPMT_NO_PEER : (uint32_t)rank;
        group->hash = map_key(group->hash, group->ranks[i]);
    }
    free(ranks);
    return group;
}

static const struct group *find_group(MPI_Comm communicator, int (*ask)(MPI_Comm, MPI_Group *))
{
    MPI_Group handle;
    if (ask(communicator, &handle) != MPI_SUCCESS)
        return NULL;
    struct group *group = read_group(handle);
    PMPI_Group_free(&handle);
    if (!group)
        return NULL;
    const struct group *known = (const void *)map_get(&groups, group->hash);
    if (known || !map_set(&groups, group->hash, (uintptr_t)group)) {
        free(group);
        return known;
    }
    group->offset = log_keep(&group->count, (1 + group->count) * (uint32_t)sizeof group->count);
    return group;
}

static __attribute__((noinline)) struct communicator *add(MPI_Comm made, MPI_Comm like,
                                                          uint32_t parent)
{
    int is_inter;
    if (made == MPI_COMM_NULL || PMPI_Comm_test_inter(like, &is_inter) != MPI_SUCCESS)
        return NULL;
    const struct group *own = find_group(like, PMPI_Comm_group);
    const struct group *peers = is_inter ? find_group(like, PMPI_Comm_remote_group) : own;
    communicator_forget(made);
    struct communicator *communicator = own && peers ? malloc(sizeof *communicator) : NULL;
    if (!communicator || !map_set(&communicators, (uintptr_t)made, (uintptr_t)communicator)) {
        free(communicator);
        return NULL;
    }
    const uint64_t family = map_key(own->hash + peers->hash, parent);
    const uintptr_t number = map_get(&births, family) + 1;
    map_set(&births, family, number);
    *communicator = (struct communicator){(uint32_t)map_key(family, number), 0, own, peers};
    return communicator;
}

struct communicator *communicator_find(MPI_Comm handle)
{
    struct communicator *known = (void *)map_get(&communicators, (uintptr_t)handle);
    return known ? known : add(handle, handle, 0);
}

void communicator_add(MPI_Comm made, MPI_Comm like, MPI_Comm parent)
{
    const struct communicator *known = communicator_find(parent);
    add(made, like, known ? known->id : 0);
}

void communicator_forget(MPI_Comm handle)
{
    free((void *)map_get(&communicators, (uintptr_t)handle));
    map_remove(&communicators, (uintptr_t)handle);
}

uint32_t world_rank(const struct group *group, int rank)
{
    return (uint32_t)rank < group->count ? group->ranks[rank] : VPMT_NO_PEER;
}
