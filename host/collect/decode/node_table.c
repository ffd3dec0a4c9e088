#include "host/collect/decode/node_table.h"

#include "base/parallel.h"
#include "netdesc/layout/layout.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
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
        const struct vpmt_region *header = &raw->regions.items[i].header;
        ok = ok && array_push(ids, header->config.id);
        for (uint32_t link = 0; link < VPMT_BANK_LINKS; link++)
            if (neighbour_was_met(&header->neighbours[link]))
                ok = ok && array_push(ids, header->neighbours[link].id);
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
    const struct decoded_node *nodes = table->nodes.items;
    if (id < table->nodes.count && nodes[id].id == id)
        return id;
    const struct decoded_node *decoded =
        nodes ? bsearch(&id, nodes, table->nodes.count, sizeof *nodes, by_value) : NULL;
    return decoded ? (uint32_t)(decoded - nodes) : NET_NONE;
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
        summary_free(&node->summary);
        pthread_mutex_lock(&decoding->texts_lock);
        *node = (struct decoded_node){node->id, .problem = names_keep(decoding->texts, why.text)};
        pthread_mutex_unlock(&decoding->texts_lock);
    }
    region_set_aside(region);
}

static bool add_recorded_node(struct net *net, const struct decoded_node *node, const char *stem,
                              struct error *error)
{
    const struct region_text own = region_text(node->config.name);
    if (own.text[0] && net_find_node(net, own.text) == NET_NONE)
        return net_add_node(net, own.text, 0, error);
    char name[sizeof own.text + 16];
    snprintf(name, sizeof name, "%s%s%" PRIu32, own.text, own.text[0] ? "#" : stem, node->id);
    return net_add_node(net, name, 0, error);
}

static bool describe_from_regions(const struct node_table *table, struct net *net, const char *stem,
                                  struct error *error)
{
    for (size_t node = 0; node < table->nodes.count; node++)
        if (!add_recorded_node(net, &table->nodes.items[node], stem, error))
            return false;
    for (uint32_t node = 0; node < table->nodes.count; node++) {
        for (uint32_t link = 0; link < VPMT_BANK_LINKS; link++) {
            const struct neighbour *far = &table->nodes.items[node].neighbours[link];
            const struct net_wire wire = {.a = {node, link},
                                          .b = {node_table_find(table, far->id), far->link}};
            if (far->was_met && far->link < VPMT_BANK_LINKS && net_is_free(net, node, link) &&
                net_is_free(net, wire.b.node, far->link) &&
                (wire.b.node != node || far->link != link) && !net_add_wire(net, wire, error))
                return false;
        }
    }
    return true;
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
    return (raw->has_net || describe_from_regions(table, &raw->net, stem, error)) &&
           (raw->skips_layout || net_lay_out(&raw->net, error));
}

void node_table_free(struct node_table *table)
{
    for (size_t i = 0; i < table->nodes.count; i++)
        summary_free(&table->nodes.items[i].summary);
    if (table->calls)
        table->calls->free(table->calls);
    free(table->nodes.items);
    free(table->waits.items);
    free(table->states.items);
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
