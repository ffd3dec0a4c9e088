#include "host/formats/import/otf2/definitions.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* libotf2 fixes the callbacks' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static OTF2_CallbackCode map_id(struct definitions *all, struct id_map *table, uint64_t id,
                                size_t number)
{
    all->builder->failed |= !id_map_set(table, id, (uint32_t)number);
    return all->builder->failed ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock(void *context, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t date)
{
    struct definitions *all = context;
    all->first_tick = all->ticks_per_second ? MIN(all->first_tick, offset) : offset;
    all->ticks_per_second = resolution;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef id, const char *text)
{
    struct definitions *all = context;
    return map_id(all, &all->text_ids, id, names_add(&all->texts, text));
}

static OTF2_CallbackCode on_process(void *context, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef host,
                                    OTF2_LocationGroupRef creator)
{
    struct definitions *all = context;
    return map_id(all, &all->process_names, id, name);
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    struct definitions *all = context;
    if (id_map_get(&all->location_ids, id) != ID_ABSENT)
        return OTF2_CALLBACK_SUCCESS;
    const struct location location = {id, name, group,
                                      .is_metric = type == OTF2_LOCATION_TYPE_METRIC};
    all->builder->failed |= !array_push(&all->locations, location);
    return map_id(all, &all->location_ids, id, all->locations.count - 1);
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    struct definitions *all = context;
    const struct region region = {.name = name, .role = role, .paradigm = paradigm};
    all->builder->failed |= !array_push(&all->regions, region);
    return map_id(all, &all->region_ids, id, all->regions.count - 1);
}

static OTF2_CallbackCode on_context(void *context, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent)
{
    struct definitions *all = context;
    return map_id(all, &all->contexts, id, region);
}

/* EZTrace gives one id to both the world's locations and its ranks. */
static OTF2_CallbackCode on_group(void *context, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    struct definitions *all = context;
    const bool is_world = type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
    const struct group group = {paradigm, type == OTF2_GROUP_TYPE_COMM_SELF,
                                is_world || flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                                all->members.count, count};
    for (uint32_t i = 0; i < count; i++)
        all->builder->failed |= !array_push(&all->members, members[i]);
    all->builder->failed |= !array_push(&all->groups, group);
    if (is_world)
        map_id(all, &all->worlds, paradigm, all->groups.count - 1);
    return map_id(all, &all->group_ids, id, all->groups.count - 1);
}

static OTF2_CallbackCode on_two_groups(void *context, OTF2_CommRef id, OTF2_StringRef name,
                                       OTF2_GroupRef one, OTF2_GroupRef other, OTF2_CommRef parent,
                                       OTF2_CommFlag flags)
{
    struct definitions *all = context;
    const struct communicator communicator = {{one, other}, NET_NONE, one};
    all->builder->failed |= !array_push(&all->communicators, communicator);
    return map_id(all, &all->communicator_ids, id, all->communicators.count - 1);
}

static OTF2_CallbackCode on_communicator(void *context, OTF2_CommRef id, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    return on_two_groups(context, id, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_metric_member(void *context, OTF2_MetricMemberRef id,
                                          OTF2_StringRef name, OTF2_StringRef description,
                                          OTF2_MetricType type, OTF2_MetricMode mode,
                                          OTF2_Type value_type, OTF2_Base base, int64_t exponent,
                                          OTF2_StringRef unit)
{
    struct definitions *all = context;
    return map_id(all, &all->metric_names, id, name);
}

static OTF2_CallbackCode on_metric_class(void *context, OTF2_MetricRef id, uint8_t count,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
    struct definitions *all = context;
    const struct group group = {.first = all->members.count, .count = count};
    for (size_t i = 0; i < count; i++)
        all->builder->failed |= !array_push(&all->members, members[i]);
    all->builder->failed |= !array_push(&all->groups, group);
    return map_id(all, &all->metric_classes, id, all->groups.count - 1);
}

static OTF2_CallbackCode on_metric_instance(void *context, OTF2_MetricRef id, OTF2_MetricRef class,
                                            OTF2_LocationRef recorder, OTF2_MetricScope scope_kind,
                                            uint64_t scope)
{
    struct definitions *all = context;
    return map_id(all, &all->metric_instances, id, class);
}

/* NOLINTEND(misc-unused-parameters) */

void definitions_listen(OTF2_GlobalDefReaderCallbacks *callbacks)
{
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_two_groups);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_metric_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_metric_instance);
}

void definitions_free(struct definitions *all)
{
    struct id_map *const tables[] = {
        &all->text_ids,         &all->location_ids,     &all->region_ids,     &all->group_ids,
        &all->communicator_ids, &all->worlds,           &all->metric_classes, &all->process_names,
        &all->metric_names,     &all->metric_instances, &all->contexts,       &all->states};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        id_map_free(tables[i]);
    names_free(&all->texts);
    free(all->locations.items);
    free(all->regions.items);
    free(all->groups.items);
    free(all->communicators.items);
    free(all->members.items);
}

static const char *text_of(const struct definitions *all, uint32_t id)
{
    return names_text(&all->texts, id_map_get(&all->text_ids, id));
}

/* A process's first thread takes the process's name. */
static bool add_node(struct definitions *all, struct location *location, bool is_first,
                     struct error *error)
{
    const char *process = text_of(all, id_map_get(&all->process_names, location->group));
    struct buffer name = {0};
    buffer_add_text(&name, process);
    if (!is_first || !*process)
        buffer_printf(&name, "%s%s", *process ? " " : "", text_of(all, location->name));
    if (name.size == 0 || names_find(&all->builder->run.texts, buffer_text(&name)))
        buffer_printf(&name, "%s(%" PRIu64 ")", name.size ? " " : "", location->id);
    location->node = build_add_node(all->builder, buffer_text(&name), error);
    buffer_free(&name);
    return location->node != NET_NONE;
}

static int by_process_then_thread(const void *left, const void *right)
{
    const struct location *a = left, *b = right;
    if (a->group != b->group)
        return ORDER(a->group, b->group);
    return a->is_metric != b->is_metric ? ORDER(a->is_metric, b->is_metric) : ORDER(a->id, b->id);
}

bool definitions_add_nodes(struct definitions *all, struct error *error)
{
    array_sort(&all->locations, by_process_then_thread);
    for (size_t i = 0; i < all->locations.count; i++) {
        struct location *location = &all->locations.items[i];
        const bool is_first = i == 0 || location[-1].group != location->group ||
                              location->group == OTF2_UNDEFINED_LOCATION_GROUP;
        if (!is_first && location->is_metric)
            location->node = location[-1].process;
        else if (!add_node(all, location, is_first, error))
            return false;
        location->process = is_first ? location->node : location[-1].process;
        map_id(all, &all->location_ids, location->id, i);
    }
    return true;
}

/* EZTrace calls every region the user's, and Fortran's names are in lower case. */
static bool is_mpi(const struct region *region, const char *name)
{
    const bool is_vague =
        region->paradigm == OTF2_PARADIGM_USER || region->paradigm == OTF2_PARADIGM_UNKNOWN;
    return region->paradigm == OTF2_PARADIGM_MPI || (is_vague && strncasecmp(name, "MPI_", 4) == 0);
}

static bool waits_for_threads(OTF2_RegionRole role)
{
    return role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ||
           role == OTF2_REGION_ROLE_TASK_WAIT || role == OTF2_REGION_ROLE_THREAD_WAIT;
}

static uint32_t keep_name(struct definitions *all, uint32_t text_id, const char *kind, uint32_t id)
{
    const char *name = text_of(all, text_id);
    return names_add(&all->builder->run.texts, *name ? name : phrase("%s %" PRIu32, kind, id).text);
}

/* Regions of one name share a state. */
static void give_state(struct definitions *all, struct region *region, uint32_t id)
{
    region->name = keep_name(all, region->name, "region", id);
    const char *name = names_text(&all->builder->run.texts, region->name);
    region->is_mpi = is_mpi(region, name);
    region->state = id_map_get(&all->states, region->name);
    if (region->state != ID_ABSENT)
        return;
    const bool is_running = !region->is_mpi && !waits_for_threads(region->role);
    region->state = build_add_state(all->builder, name, is_running, NET_NONE);
    map_id(all, &all->states, region->name, region->state);
}

struct region definitions_region(struct definitions *all, uint32_t id)
{
    const uint32_t index = id_map_get(&all->region_ids, id);
    struct region undefined = {.name = OTF2_UNDEFINED_STRING};
    struct region *region = index < all->regions.count ? &all->regions.items[index] : &undefined;
    if (!region->state)
        give_state(all, region, id);
    return *region;
}

static const struct group *group_in(const struct definitions *all, const struct id_map *table,
                                    uint32_t id)
{
    static const struct group empty = {0};
    const uint32_t index = id_map_get(table, id);
    return index < all->groups.count ? &all->groups.items[index] : &empty;
}

static uint64_t member(const struct definitions *all, const struct group *group, uint64_t index)
{
    return index < group->count ? all->members.items[group->first + index] : UINT64_MAX;
}

static uint32_t process_in(const struct definitions *all, const struct group *group, uint32_t rank)
{
    const uint64_t location = member(all, group_in(all, &all->worlds, group->paradigm),
                                     group->has_global_ranks ? rank : member(all, group, rank));
    const uint32_t index = id_map_get(&all->location_ids, location);
    return index < all->locations.count ? all->locations.items[index].process : NET_NONE;
}

/* In an intercommunicator, a rank is one of the group that the caller is not in. */
static void find_remote_group(const struct definitions *all, struct communicator *communicator,
                              uint32_t caller)
{
    struct group first = *group_in(all, &all->group_ids, communicator->groups[0]);
    first.has_global_ranks = false;
    bool is_in_first = false;
    for (uint32_t rank = 0; rank < first.count && !is_in_first; rank++)
        is_in_first = process_in(all, &first, rank) == caller;
    communicator->caller = caller;
    communicator->remote_group = communicator->groups[is_in_first];
}

uint32_t definitions_process(struct definitions *all, uint32_t id, uint32_t rank, uint32_t caller)
{
    const uint32_t index = id_map_get(&all->communicator_ids, id);
    if (index >= all->communicators.count)
        return NET_NONE;
    struct communicator *communicator = &all->communicators.items[index];
    if (communicator->groups[1] != OTF2_UNDEFINED_GROUP && communicator->caller != caller)
        find_remote_group(all, communicator, caller);
    const struct group *group = group_in(all, &all->group_ids, communicator->remote_group);
    return group->is_self ? caller : process_in(all, group, rank);
}

uint32_t definitions_counter(struct definitions *all, uint32_t metric, size_t index)
{
    const uint32_t class = id_map_get(&all->metric_instances, metric);
    const uint64_t id = member(
        all, group_in(all, &all->metric_classes, class == ID_ABSENT ? metric : class), index);
    return keep_name(all, id_map_get(&all->metric_names, id), "metric", metric);
}
