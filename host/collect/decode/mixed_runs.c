#include "host/collect/decode/mixed_runs.h"

#include "host/collect/decode/conflict.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Nodes are in one group if wires or buses with no conflict join them. */
struct membership {
    const char *problem; /* why it is left out, or NULL */
    uint32_t group;      /* a node that is nearer to the group's first */
    uint32_t conflicts;
    uint64_t weight; /* of the group, in its first node */
};

struct check {
    const struct node_table *table;
    struct raw_regions *raw;
    struct membership *memberships;
    uint32_t count;
};

typedef const char *conflict_finder(const struct decoded_node *a, const struct decoded_node *b);

static const struct decoded_node *decoded_at(const struct check *check, uint32_t node)
{
    return &check->table->nodes.items[node];
}

static const char *name_of(const struct check *check, uint32_t node)
{
    return check->table->net->nodes.items[node].name;
}

static bool is_in(const struct check *check, uint32_t node)
{
    return node < check->count && decoded_at(check, node)->region &&
           !check->memberships[node].problem;
}

/* What was read just now outweighs all that --append kept from before. */
static uint64_t weight_of(const struct check *check, uint32_t node)
{
    return decoded_at(check, node)->region->was_kept ? 1 : UINT64_C(1) << 32;
}

static void leave_out(const struct check *check, uint32_t node, uint32_t other,
                      const char *conflict)
{
    struct error reason;
    error_format(&reason,
                 "its log is of another run than that of %s: %s; collect every node from one run",
                 name_of(check, other), conflict);
    check->memberships[node].problem = names_keep(&check->raw->texts, reason.text);
}

/* A real node may have more wires than its description, and need not record all. */
static bool is_wired_as_described(const struct check *check, uint32_t node, uint32_t link)
{
    const struct decoded_node *decoded = decoded_at(check, node);
    const struct neighbour *met = decoded_neighbour(decoded, link);
    const struct net_end far = net_peer(check->table->net, node, link);
    if (decoded->config.options & VPMT_SIMULATED &&
        decoded_is_on_bus(decoded, link) != (net_bus_on(check->table->net, node, link) != NULL))
        return false;
    if (far.node == NET_NONE)
        return !met->was_met || !(decoded->config.options & VPMT_SIMULATED);
    if (met->was_met)
        return met->id == far.node && met->link == far.link;
    return !conflict_saw_simulation_end(decoded) || far.link == NET_NONE ||
           !decoded_at(check, far.node)->region;
}

/* A collection from a live network reports its wiring by itself. */
static void compare_with_description(const struct check *check)
{
    for (uint32_t node = 0; node < check->count; node++) {
        const uint32_t last =
            NET_LINKS - (uint32_t)__builtin_clz(net_links_in_use(check->table->net, node) | 1);
        for (uint32_t link = 0;
             link < MAX(last, decoded_at(check, node)->link_count) && is_in(check, node); link++) {
            if (decoded_at(check, node)->region->is_live ||
                is_wired_as_described(check, node, link))
                continue;
            struct error reason;
            error_format(&reason,
                         "its link %" PRIu32
                         " was not wired as in the description; give this run's "
                         "description, or none",
                         link);
            check->memberships[node].problem = names_keep(&check->raw->texts, reason.text);
        }
    }
}

/* The simulator and generated firmware take their names from the description. */
static void compare_names(const struct check *check)
{
    for (uint32_t node = 0; node < check->count; node++) {
        const struct decoded_node *decoded = decoded_at(check, node);
        if (!is_in(check, node) ||
            !(conflict_saw_simulation_end(decoded) || conflict_is_generated(decoded)))
            continue;
        const struct vpmt_config *config = &decoded->config;
        if (strncmp(config->name, name_of(check, node), sizeof config->name) != 0) {
            raw_regions_warn(check->raw,
                             "%s ran under the name %s; check that the description is this run's",
                             name_of(check, node), region_text(config->name).text);
            return;
        }
    }
}

static bool is_any(const struct decoded_node *decoded)
{
    (void)decoded;
    return true;
}

/* A node that agrees with most of those that can be compared, if any does (Boyer and Moore). */
static uint32_t find_majority(const struct check *check,
                              bool (*can_compare)(const struct decoded_node *),
                              conflict_finder *find_conflict)
{
    uint32_t leader = NET_NONE;
    uint64_t lead = 0;
    for (uint32_t node = 0; node < check->count; node++) {
        if (!is_in(check, node) || !can_compare(decoded_at(check, node)))
            continue;
        const uint64_t weight = weight_of(check, node);
        if (leader != NET_NONE &&
            !find_conflict(decoded_at(check, leader), decoded_at(check, node))) {
            lead += weight;
        } else if (lead >= weight) {
            lead -= weight;
        } else {
            leader = node;
            lead = weight - lead;
        }
    }
    return leader;
}

static void compare_with_majority(const struct check *check,
                                  bool (*can_compare)(const struct decoded_node *),
                                  conflict_finder *find_conflict)
{
    const uint32_t leader = find_majority(check, can_compare, find_conflict);
    for (uint32_t node = 0; node < check->count; node++) {
        if (!is_in(check, node) || !can_compare(decoded_at(check, node)))
            continue;
        const char *conflict = find_conflict(decoded_at(check, leader), decoded_at(check, node));
        if (conflict)
            leave_out(check, node, leader, conflict);
    }
}

static const char *conflict_of_build(const struct decoded_node *a, const struct decoded_node *b)
{
    return a->config.build != b->config.build ? "builds" : NULL;
}

/* If two nodes share an image, all should. One that differs only gets a warning: it may have been
 * flashed later. */
static void compare_builds(const struct check *check)
{
    const uint32_t leader = find_majority(check, conflict_is_generated, conflict_of_build);
    uint32_t sharing = 0, odd = NET_NONE;
    for (uint32_t node = 0; node < check->count; node++) {
        if (!is_in(check, node) || !conflict_is_generated(decoded_at(check, node)))
            continue;
        if (conflict_of_build(decoded_at(check, leader), decoded_at(check, node)))
            odd = MIN(odd, node);
        else
            sharing++;
    }
    if (sharing > 1 && odd != NET_NONE)
        raw_regions_warn(
            check->raw,
            "%s ran another build than the one that %s shares with others, so its log may be "
            "of another run; flash every board with one image",
            name_of(check, odd), name_of(check, leader));
}

static uint32_t group_of(const struct check *check, uint32_t node)
{
    struct membership *memberships = check->memberships;
    while (memberships[node].group != node)
        node = memberships[node].group = memberships[memberships[node].group].group;
    return node;
}

static void join(const struct check *check, uint32_t a, uint32_t b)
{
    const uint32_t one = group_of(check, a), other = group_of(check, b);
    if (one == other)
        return;
    check->memberships[MAX(one, other)].group = MIN(one, other);
    check->memberships[MIN(one, other)].weight += check->memberships[MAX(one, other)].weight;
}

/* Whether `a` is to be kept rather than `b`. */
static bool outweighs(const struct check *check, uint32_t a, uint32_t b)
{
    const struct membership *memberships = check->memberships;
    const uint32_t one = group_of(check, a), other = group_of(check, b);
    if (memberships[one].weight != memberships[other].weight)
        return memberships[one].weight > memberships[other].weight;
    if (memberships[one].conflicts != memberships[other].conflicts)
        return memberships[one].conflicts < memberships[other].conflicts;
    if (one != other)
        return one < other;
    if (weight_of(check, a) != weight_of(check, b))
        return weight_of(check, a) > weight_of(check, b);
    if (memberships[a].conflicts != memberships[b].conflicts)
        return memberships[a].conflicts < memberships[b].conflicts;
    return a < b;
}

struct conflict {
    uint32_t a, b;
    const char *reason;
};

typedef ARRAY(struct conflict) conflict_list;

static bool find_conflicts(const struct check *check, conflict_list *conflicts)
{
    for (uint32_t node = 0; node < check->count; node++) {
        for (uint32_t link = 0; link < decoded_at(check, node)->link_count && is_in(check, node);
             link++) {
            const struct decoded_node *decoded = decoded_at(check, node);
            const struct neighbour *met = &decoded->neighbours[link];
            const uint32_t far = node_table_find(check->table, met->id);
            if (!met->was_met || met->link == NET_NONE || far == node || !is_in(check, far))
                continue;
            const struct decoded_node *other = decoded_at(check, far);
            const struct neighbour *back = decoded_neighbour(other, met->link);
            const char *conflict = conflict_on_link(decoded, link, other);
            if (conflict) {
                check->memberships[node].conflicts++;
                check->memberships[far].conflicts++;
                if (!array_push(conflicts, (struct conflict){node, far, conflict}))
                    return false;
            } else if (decoded_is_on_bus(decoded, link) ||
                       (far < node && back->was_met &&
                        !conflict_on_link(other, met->link, decoded))) {
                join(check, node, far);
            }
        }
    }
    return true;
}

/* Of two groups that conflict, the one of less weight is left out. Within a group, only one node
 * is. */
static bool compare_neighbours(const struct check *check)
{
    conflict_list conflicts = {0};
    const char **group_problems = calloc(check->count + 1, sizeof *group_problems); /* by group */
    const bool ok = group_problems && find_conflicts(check, &conflicts);
    for (size_t i = 0; ok && i < conflicts.count; i++) {
        const struct conflict *conflict = &conflicts.items[i];
        const bool a_stays = outweighs(check, conflict->a, conflict->b);
        const uint32_t loser = a_stays ? conflict->b : conflict->a,
                       winner = a_stays ? conflict->a : conflict->b;
        leave_out(check, loser, winner, conflict->reason);
        if (group_of(check, loser) != group_of(check, winner))
            group_problems[group_of(check, loser)] = check->memberships[loser].problem;
    }
    for (uint32_t node = 0; ok && node < check->count; node++)
        if (is_in(check, node))
            check->memberships[node].problem = group_problems[group_of(check, node)];
    free(group_problems);
    free(conflicts.items);
    return ok;
}

/* Sets *count to the nodes that were lost. */
static bool lose_nodes(const struct check *check, size_t *count, struct error *error)
{
    bool has_warned = false;
    for (uint32_t node = 0; node < check->count; node++) {
        const struct decoded_node *decoded = decoded_at(check, node);
        const char **problem = &check->memberships[node].problem;
        if (*problem && decoded->region->is_live) {
            if (!has_warned)
                raw_regions_warn(check->raw, "%s is in doubt: %s", name_of(check, node), *problem);
            has_warned = true;
            *problem = NULL;
        } else if (*problem) {
            ++*count;
            raw_regions_lose(check->raw, decoded->id, *problem);
        }
    }
    return raw_regions_check(check->raw, error);
}

/* The regions that the node table left out go too, since it has warned of them. */
static void drop_regions(const struct check *check)
{
    struct raw_regions *raw = check->raw;
    size_t kept = 0;
    for (size_t i = 0; i < raw->regions.count; i++) {
        const struct region *region = &raw->regions.items[i];
        const uint32_t node = node_table_find(check->table, region->header.config.id);
        if (node == NET_NONE || check->memberships[node].problem)
            continue;
        const struct region *used = decoded_at(check, node)->region;
        if (!used || used == region)
            memmove(&raw->regions.items[kept++], region, sizeof *region);
    }
    raw->regions.count = kept;
}

static bool find_problems(const struct check *check)
{
    for (uint32_t node = 0; node < check->count; node++)
        check->memberships[node] = (struct membership){
            .group = node, .weight = decoded_at(check, node)->region ? weight_of(check, node) : 0};
    const bool has_ids = check->raw->has_net && !check->raw->net.is_renumbered;
    if (has_ids)
        compare_with_description(check);
    compare_with_majority(check, is_any, conflict_of_kind);
    if (!compare_neighbours(check))
        return false;
    compare_with_majority(check, conflict_saw_simulation_end, conflict_of_length);
    compare_builds(check);
    if (has_ids)
        compare_names(check);
    return !check->raw->texts.failed;
}

bool mixed_runs_drop(const struct node_table *table, struct raw_regions *raw, size_t *dropped,
                     struct error *error)
{
    const uint32_t count = (uint32_t)table->nodes.count;
    const struct check check = {table, raw, calloc(count + 1, sizeof *check.memberships), count};
    const bool ok = ((check.memberships && find_problems(&check)) || fail_memory(error)) &&
                    lose_nodes(&check, dropped, error);
    if (ok && *dropped > 0)
        drop_regions(&check);
    free(check.memberships);
    return ok;
}
