#include "communicators.h"

#include "errors.h"

#include <stdio.h>
#include <stdlib.h>

static struct map by_handle[VPMT_FILE + 1], by_group, groups;
static struct map births; /* how many communicators were made with the same parent and members */
static struct communicator *oldest_free, *newest_free;

uint32_t world_rank(const struct group *group, int rank)
{
    return (uint32_t)rank < group->count ? group->ranks[rank] : VPMT_NO_PEER;
}

/* Takes over the group, whose ranks are filled in. */
static const struct group *keep_group(struct group *group)
{
    for (uint32_t i = 0; i < group->count; i++) {
        group->hash = map_key(group->hash, group->ranks[i]);
        group->has_strangers |= group->ranks[i] == VPMT_NO_PEER;
    }
    const struct group *known = (const void *)map_get(&groups, group->hash);
    if (known || !map_set(&groups, group->hash, (uintptr_t)group)) {
        free(group);
        return known;
    }
    log_lock();
    group->offset =
        log_keep(rank_log.first, &group->count, (1 + group->count) * (uint32_t)sizeof group->count);
    log_unlock();
    return group;
}

static struct group *new_group(int most)
{
    return calloc(1, sizeof(struct group) + (size_t)most * sizeof(uint32_t));
}

const struct group *group_of(MPI_Group handle)
{
    int count = -1;
    errors_ignore(true);
    if (handle && handle != MPI_GROUP_NULL)
        PMPI_Group_size(handle, &count);
    errors_ignore(false);
    struct group *group = count < 0 ? NULL : new_group(count);
    int *ranks = group ? calloc(2 * (size_t)count + 1, sizeof *ranks) : NULL;
    if (!ranks) {
        free(group);
        return NULL;
    }
    for (int i = 0; i < count; i++)
        ranks[i] = i;
    MPI_Group world;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(handle, count, ranks, world, ranks + count);
    PMPI_Group_free(&world);
    for (const int *rank = ranks + count; group->count < (uint32_t)count; rank++)
        group->ranks[group->count++] = *rank == MPI_UNDEFINED ? VPMT_NO_PEER : (uint32_t)*rank;
    free(ranks);
    return keep_group(group);
}

const struct group *group_within(const struct group *whole, const int *members, int count)
{
    struct group *group = new_group(count);
    for (int i = 0; group && i < count; i++)
        if (members[i] != MPI_PROC_NULL)
            group->ranks[group->count++] = world_rank(whole, members[i]);
    return group ? keep_group(group) : NULL;
}

static const struct group *ask_group(MPI_Comm communicator, int (*ask)(MPI_Comm, MPI_Group *))
{
    MPI_Group handle;
    if (ask(communicator, &handle) != MPI_SUCCESS)
        return NULL;
    const struct group *group = group_of(handle);
    PMPI_Group_free(&handle);
    return group;
}

/* The record of one that was freed stays for as long as there is room for others. */
static struct communicator *allocate(void)
{
    struct vpmt_communicator *record =
        log_extend(rank_log.first, &rank_log.first->facts->communicators,
                   rank_log.most_communicators, sizeof *record);
    if (!record && oldest_free) {
        struct communicator *reused = oldest_free;
        oldest_free = reused->next_free;
        return reused;
    }
    struct {
        struct communicator communicator;
        struct vpmt_communicator record;
    } *made = calloc(1, sizeof *made);
    if (made)
        made->communicator.record = record ? record : &made->record;
    return made ? &made->communicator : NULL;
}

static struct communicator *make(const struct group *own, const struct group *peers,
                                 uint32_t parent, enum vpmt_communicator_kind kind, uint32_t site)
{
    struct communicator *made = own && peers ? allocate() : NULL;
    if (!made)
        return NULL;
    const uint64_t family = map_key(own->hash + peers->hash, parent);
    const uintptr_t number = map_get(&births, family) + 1;
    map_set(&births, family, number);
    *made = (struct communicator){(uint32_t)map_key(family, number), own, peers,
                                  .record = made->record};
    while ((uint32_t)made->rank < own->count && own->ranks[made->rank] != rank_log.rank)
        made->rank++;
    *made->record =
        (struct vpmt_communicator){made->channel, kind, own->offset, peers->offset, .site = site};
    return made;
}

static struct communicator *enter(enum vpmt_communicator_kind kind, uint64_t key,
                                  struct communicator *made)
{
    communicator_free(communicator_take(kind, key));
    return made && map_set(&by_handle[kind], key, (uintptr_t)made) ? made : NULL;
}

static SLOW struct communicator *add(MPI_Comm made, MPI_Comm like, uint32_t parent, uint32_t site)
{
    int is_inter = -1;
    errors_ignore(true);
    if (made && made != MPI_COMM_NULL)
        PMPI_Comm_test_inter(like, &is_inter);
    errors_ignore(false);
    if (is_inter < 0)
        return NULL;
    const struct group *own = ask_group(like, PMPI_Comm_group);
    const struct group *peers = is_inter ? ask_group(like, PMPI_Comm_remote_group) : own;
    return enter(VPMT_COMMUNICATOR, KEY(made), make(own, peers, parent, VPMT_COMMUNICATOR, site));
}

struct communicator *communicator_of(MPI_Comm handle)
{
    struct communicator *known = (void *)map_get(&by_handle[VPMT_COMMUNICATOR], KEY(handle));
    return known ? known : add(handle, handle, 0, 0);
}

struct communicator *window_of(MPI_Win handle)
{
    return (void *)map_get(&by_handle[VPMT_WINDOW], KEY(handle));
}

struct communicator *file_of(MPI_File handle)
{
    return (void *)map_get(&by_handle[VPMT_FILE], KEY(handle));
}

static uint32_t channel_of(MPI_Comm handle)
{
    const struct communicator *known = communicator_of(handle);
    return known ? known->channel : 0;
}

struct communicator *communicator_of_group(MPI_Group handle, MPI_Comm parent)
{
    const struct group *group = group_of(handle);
    const uint64_t key = group ? map_key(group->hash, channel_of(parent)) : 0;
    struct communicator *known = (void *)map_get(&by_group, key);
    if (!known && (known = make(group, group, (uint32_t)key, VPMT_COMMUNICATOR, 0))) {
        communicator_name(known, "a group");
        map_set(&by_group, key, (uintptr_t)known);
    }
    return known && (uint32_t)known->rank < known->own->count ? known : NULL;
}

void communicator_add(MPI_Comm made, MPI_Comm like, MPI_Comm parent, uint32_t site)
{
    add(made, like, channel_of(parent), site);
}

struct communicator *communicator_copy(const struct communicator *parent,
                                       enum vpmt_communicator_kind kind, uint32_t site)
{
    struct communicator *made =
        parent ? make(parent->own, parent->peers, parent->channel, kind, site) : NULL;
    if (made)
        made->record->sources = parent->record->sources;
    return made;
}

void communicator_add_object(enum vpmt_communicator_kind kind, uint64_t key, MPI_Comm parent,
                             uint32_t site)
{
    enter(kind, key, communicator_copy(communicator_of(parent), kind, site));
}

struct communicator *communicator_take(enum vpmt_communicator_kind kind, uint64_t key)
{
    return (void *)map_remove(&by_handle[kind], key);
}

void communicator_free(struct communicator *communicator)
{
    if (!communicator)
        return;
    communicator->next_free = NULL;
    *(oldest_free ? &newest_free->next_free : &oldest_free) = communicator;
    newest_free = communicator;
}

void communicator_name(const struct communicator *communicator, const char *name)
{
    if (communicator)
        snprintf(communicator->record->name, sizeof communicator->record->name, "%s", name);
}

void communicator_count_collective(const struct communicator *communicator, uint32_t agreement,
                                   struct vpmt_call *call)
{
    struct vpmt_communicator *record = communicator->record;
    call->event.serial = record->collectives++;
    call->history = record->history;
    record->history = (record->history + agreement) * 0x9E3779B1U;
}

void communicator_take_back(const struct communicator *communicator, const struct vpmt_call *call)
{
    struct vpmt_communicator *record = communicator->record;
    if (record->channel == call->event.channel && record->collectives == call->event.serial + 1) {
        record->collectives--;
        record->history = call->history;
    }
}
