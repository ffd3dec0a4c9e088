#include "host/collect/decode/node_table.h"

#include "base/parallel.h"
#include "host/collect/decode/recorded_net.h"
#include "netdesc/layout/layout.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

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
        const struct region *region = &raw->regions.items[i];
        ok = ok && array_push(ids, region->header.config.id);
        for_each_link (link, region_links(&region->header)) {
            const struct clock_sample met = region_neighbour(region, link);
            ok = ok && (!met.round_trip || array_push(ids, met.id));
        }
    }
    array_sort(ids, by_value);
    return ok;
}

static bool add_nodes(struct node_table *table, const struct raw_regions *raw)
{
    id_list ids = {0};
    bool ok = list_ids(raw, &ids);
    for (size_t i = 0; ok && i < ids.count; i++)
        if (i == 0 || ids.items[i] != ids.items[i - 1])
            ok = array_push(
                &table->nodes,
                (struct decoded_node){.id = ids.items[i], .problem = "its region was not found"});
    free(ids.items);
    return ok;
}

uint32_t node_table_find(const struct node_table *table, uint32_t id)
{
    return decoded_find(table->nodes.items, table->nodes.count, id);
}

static void assign_region(struct node_table *table, struct raw_regions *raw,
                          const struct region *region)
{
    const struct vpmt_config *config = &region->header.config;
    const uint32_t node = node_table_find(table, config->id);
    if (node == NET_NONE || table->nodes.items[node].region) {
        warn(raw->warnings, "left out a region with id %" PRIu32 ": %s", config->id,
             node == NET_NONE ? "the description has no such node; check that it is this run's"
                              : "another has that id; give each node its own, and each dump once");
        raw->is_partial = true;
        return;
    }
    table->nodes.items[node].region = region;
}

struct decoding {
    struct decoded_node *nodes;
    struct names *texts;
    pthread_mutex_t texts_lock;
};

static void decode(void *context, size_t index)
{
    struct decoding *decoding = context;
    struct decoded_node *node = &decoding->nodes[index];
    const struct region *region = node->region;
    struct error why;
    if (!region)
        return;
    if (!decoded_read(node, region, &why)) {
        decoded_free(node);
        pthread_mutex_lock(&decoding->texts_lock);
        *node = (struct decoded_node){node->id, .problem = names_keep(decoding->texts, why.text)};
        pthread_mutex_unlock(&decoding->texts_lock);
    }
    region_set_aside(region);
}

/* To a monitor of version 1, link 4 is the host's port. If the peer is missing, it is taken to be
 * of the node's own version. */
static void tell_ports_from_links(struct node_table *table)
{
    for (size_t i = 0; i < table->nodes.count; i++) {
        const struct decoded_node *node = &table->nodes.items[i];
        for (uint32_t link = 0; link < node->link_count; link++) {
            struct neighbour *met = &node->neighbours[link];
            const uint32_t far =
                met->link == VPMT_BANK_LINKS ? node_table_find(table, met->id) : NET_NONE;
            const struct region *region = far == NET_NONE ? NULL : table->nodes.items[far].region;
            if (met->link == VPMT_BANK_LINKS &&
                (region ? region : node->region)->header.format->version == 1)
                met->link = NET_NONE;
        }
    }
}

bool node_table_make(struct node_table *table, struct raw_regions *raw, const char *stem,
                     struct error *error)
{
    *table = (struct node_table){.net = &raw->net, .is_described = raw->has_net};
    if (!add_nodes(table, raw))
        return fail_memory(error);
    for (size_t i = 0; i < raw->losses.count; i++) {
        const uint32_t node = node_table_find(table, raw->losses.items[i].id);
        if (node != NET_NONE)
            table->nodes.items[node].problem = raw->losses.items[i].reason;
    }
    for (size_t i = 0; i < raw->regions.count; i++)
        assign_region(table, raw, &raw->regions.items[i]);
    parallel_for(table->nodes.count, decode,
                 &(struct decoding){table->nodes.items, &raw->texts, PTHREAD_MUTEX_INITIALIZER});
    tell_ports_from_links(table);
    return (raw->has_net ||
            recorded_net_make(table->nodes.items, table->nodes.count, &raw->net, stem, error)) &&
           (raw->skips_layout || net_lay_out(&raw->net, error));
}

void node_table_free(struct node_table *table)
{
    for (size_t i = 0; i < table->nodes.count; i++)
        decoded_free(&table->nodes.items[i]);
    if (table->calls)
        table->calls->free(table->calls);
    free(table->nodes.items);
    free(table->waits.items);
    task_lists_free(&table->lists);
    free(table->states.items);
    free(table->groups.items);
    free(table->totals.items);
    free(table->misuses.items);
    free(table->partners.table.items);
    *table = (struct node_table){0};
}

uint32_t node_table_link_peer(const struct node_table *table, uint32_t node, uint32_t link)
{
    const bool is_host = net_leads_to_host(table->net, node, link);
    return is_host ? NET_HOST : net_peer(table->net, node, link).node;
}

bool node_table_is_unmonitored(const struct node_table *table, uint32_t node)
{
    return !table->nodes.items[node].region && table->net->monitor.is_on &&
           net_reserve(table->net, node) == 0;
}
