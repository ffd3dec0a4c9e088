#include "host/collect/decode/node_table.h"

#include "base/parallel.h"
#include "netdesc/layout/layout.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* A clock that counts less of the time than this is stuck, or stops in sleep. */
#define LEAST_CLOCK_SHARE 0.9

typedef ARRAY(uint32_t) id_list;

static int by_value(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool list_ids(const struct raw_regions *raw, id_list *ids)
{
    bool ok = true;
    for (uint32_t id = 0; id < raw->net.nodes.count; id++)
        ok = ok && array_push(ids, id);
    if (raw->has_net)
        return ok;
    for (size_t i = 0; i < raw->losses.count; i++)
        ok = ok && array_push(ids, raw->losses.items[i].id);
    for (size_t i = 0; i < raw->regions.count; i++) {
        const struct vpmt_region *header = &raw->regions.items[i].header;
        ok = ok && array_push(ids, header->config.id);
        for (uint32_t link = 0; link < VPMT_LINKS; link++)
            if (neighbour_was_met(&header->neighbours[link]))
                ok = ok && array_push(ids, header->neighbours[link].id);
    }
    array_sort(ids, by_value);
    return ok;
}

static bool add_members(struct node_table *table, const struct raw_regions *raw)
{
    id_list ids = {0};
    bool ok = list_ids(raw, &ids);
    for (size_t i = 0; ok && i < ids.count; i++)
        if (i == 0 || ids.items[i] != ids.items[i - 1])
            ok =
                array_push(&table->members, (struct member){.id = ids.items[i],
                                                            .problem = "its region was not found"});
    free(ids.items);
    return ok;
}

uint32_t node_table_find(const struct node_table *table, uint32_t id)
{
    const struct member *members = table->members.items;
    if (id < table->members.count && members[id].id == id)
        return id;
    const struct member *member =
        members ? bsearch(&id, members, table->members.count, sizeof *members, by_value) : NULL;
    return member ? (uint32_t)(member - members) : NET_NONE;
}

static void add_boot(struct member *member, uint64_t from, uint64_t to)
{
    const double rate = 1e9 / member->region->header.config.clock_hz;
    member->boots[member->boot_count++] = (struct boot){.from = from, .to = to, .rate = rate};
}

static void find_boots(struct member *member)
{
    const struct vpmt_region *header = &member->region->header;
    const uint32_t count =
        header->config.options & VPMT_CONTINUE_ON_RESET ? header->reset_count : 0;
    const uint64_t end = member->summary.end;
    uint64_t from = MIN(vpmt_wide_get(&header->opened), end);
    bool is_one_boot = count <= VPMT_RESETS; /* else older resets lie in the first stretch */
    for (uint32_t i = count - MIN(count, VPMT_RESETS); i < count; i++) {
        const struct vpmt_reset *reset = &header->resets[i % VPMT_RESETS];
        const uint64_t down = vpmt_wide_get(&reset->down), up = vpmt_wide_get(&reset->up);
        if (down < from || up <= down || up > end)
            continue;
        if (is_one_boot)
            add_boot(member, from, down);
        is_one_boot = true;
        from = up;
    }
    add_boot(member, from, end);
}

static void enrol(struct node_table *table, struct raw_regions *raw, const struct region *region)
{
    const struct vpmt_config *config = &region->header.config;
    const uint32_t node = node_table_find(table, config->id);
    if (node == NET_NONE || table->members.items[node].region) {
        warn(raw->warnings, "left out a region with id %" PRIu32 ": %s", config->id,
             node == NET_NONE ? "the description has no such node; check that it is this run's"
                              : "another has that id; give each node its own, and each dump once");
        raw->is_partial = true;
        return;
    }
    table->members.items[node].region = region;
    table->members.items[node].problem = "";
}

struct examination {
    struct member *members;
    struct names *texts;
    pthread_mutex_t texts_lock;
};

static void examine(void *context, size_t node)
{
    struct examination *examination = context;
    struct member *member = &examination->members[node];
    const struct region *region = member->region;
    struct error why;
    if (!region)
        return;
    if (!summary_make(&member->summary, region, &why)) {
        summary_free(&member->summary);
        member->region = NULL;
        pthread_mutex_lock(&examination->texts_lock);
        member->problem = names_keep(examination->texts, why.text);
        pthread_mutex_unlock(&examination->texts_lock);
    } else if (summary_clock_share(&region->header) >= LEAST_CLOCK_SHARE) {
        find_boots(member);
    }
    region_set_aside(region);
}

static bool add_recorded_node(struct net *net, const struct member *member, struct error *error)
{
    struct region_text own = {""};
    if (member->region)
        own = region_text(member->region->header.config.name);
    if (own.text[0] && net_find_node(net, own.text) == NET_NONE)
        return net_add_node(net, own.text, 0, error);
    char name[sizeof own.text + 16];
    snprintf(name, sizeof name, "%s#%" PRIu32, own.text[0] ? own.text : "node", member->id);
    return net_add_node(net, name, 0, error);
}

static bool describe_from_regions(const struct node_table *table, struct net *net,
                                  struct error *error)
{
    for (size_t node = 0; node < table->members.count; node++)
        if (!add_recorded_node(net, &table->members.items[node], error))
            return false;
    for (uint32_t node = 0; node < table->members.count; node++) {
        const struct region *region = table->members.items[node].region;
        for (uint32_t link = 0; region && link < VPMT_LINKS; link++) {
            const struct vpmt_neighbour *far = &region->header.neighbours[link];
            const struct net_wire wire = {.a = {node, link},
                                          .b = {node_table_find(table, far->id), far->link}};
            if (neighbour_was_met(far) && far->link < VPMT_LINKS &&
                net->nodes.items[node].wires[link] == NET_NONE &&
                net->nodes.items[wire.b.node].wires[far->link] == NET_NONE &&
                (wire.b.node != node || far->link != link) && !net_add_wire(net, wire, error))
                return false;
        }
    }
    return true;
}

bool node_table_make(struct node_table *table, struct raw_regions *raw, struct error *error)
{
    *table = (struct node_table){.net = &raw->net, .is_described = raw->has_net};
    if (!add_members(table, raw))
        return fail_memory(error);
    for (size_t i = 0; i < raw->losses.count; i++) {
        const uint32_t node = node_table_find(table, raw->losses.items[i].id);
        if (node != NET_NONE)
            table->members.items[node].problem = raw->losses.items[i].reason;
    }
    for (size_t i = 0; i < raw->regions.count; i++)
        enrol(table, raw, &raw->regions.items[i]);
    parallel_for(
        table->members.count, examine,
        &(struct examination){table->members.items, &raw->texts, PTHREAD_MUTEX_INITIALIZER});
    return (raw->has_net || describe_from_regions(table, &raw->net, error)) &&
           net_lay_out(&raw->net, error);
}

void node_table_free(struct node_table *table)
{
    for (size_t i = 0; i < table->members.count; i++)
        summary_free(&table->members.items[i].summary);
    free(table->members.items);
    *table = (struct node_table){0};
}

uint32_t node_table_link_peer(const struct node_table *table, uint32_t node, uint32_t link)
{
    const bool is_host = table->net->nodes.items[node].wires[link] == NET_HOST;
    return is_host ? NET_HOST : net_peer(table->net, node, link).node;
}

int64_t member_time(const struct member *member, uint64_t ticks)
{
    const struct boot *boot = &member->boots[member->boot_count - 1];
    while (boot > member->boots && ticks < boot->from)
        boot--;
    return boot_time(boot, CLAMP(ticks, boot->from, boot->to));
}

bool node_table_is_unmonitored(const struct node_table *table, uint32_t node)
{
    return !table->members.items[node].region && table->net->monitor.is_on &&
           net_reserve(table->net, node) == 0;
}

bool member_has_stopped(const struct member *member)
{
    const struct vpmt_region *header = &member->region->header;
    return header->status >= VPMT_FINISHED || header->frozen == VPMT_FROZEN_BY_RESET;
}
