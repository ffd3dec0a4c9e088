#include "host/collect/decode/recorded_net.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_HOPS = 8 };

struct recording {
    const struct decoded_node *nodes;
    size_t count;
    struct net *net;
    struct error *error;
};

static bool add_node(struct net *net, const struct decoded_node *node, const char *stem,
                     struct error *error)
{
    const struct region_text own = region_text(node->config.name);
    if (own.text[0] && net_find_node(net, own.text) == NET_NONE)
        return net_add_node(net, own.text, 0, error);
    char name[sizeof own.text + 16];
    snprintf(name, sizeof name, "%s%s%" PRIu32, own.text, own.text[0] ? "#" : stem, node->id);
    return net_add_node(net, name, 0, error);
}

/* Its link is NET_NONE unless the node compared clocks with another's link there. */
static struct net_end end_met_by(const struct recording *recording, struct net_end end)
{
    const struct decoded_node *node = &recording->nodes[end.node];
    const struct neighbour *met = end.link < node->link_count ? &node->neighbours[end.link] : NULL;
    const uint32_t far =
        met && met->was_met ? decoded_find(recording->nodes, recording->count, met->id) : NET_NONE;
    return (struct net_end){far, far == NET_NONE ? NET_NONE : met->link};
}

static bool add_wire(const struct recording *recording, struct net_end end)
{
    const struct net_wire wire = {.a = end, .b = end_met_by(recording, end)};
    return wire.b.link == NET_NONE || !net_is_free(recording->net, wire.b.node, wire.b.link) ||
           (wire.b.node == end.node && wire.b.link == end.link) ||
           net_add_wire(recording->net, wire, recording->error);
}

static bool is_member(const struct net *net, uint32_t node, uint32_t bus)
{
    for_each_link (link, link_index_used(&net->links, node, LINK_BUS))
        if (link_index_get(&net->links, node, link, LINK_BUS) == bus)
            return true;
    return false;
}

/* Each member has met one other. That leads, perhaps by way of more, to one that is on the bus
 * already; or else this is a new bus. */
static bool add_to_bus(const struct recording *recording, struct net_end first)
{
    struct net *net = recording->net;
    uint32_t bus = NET_NONE;
    struct net_end end = first;
    for (int hops = 0; hops < MOST_HOPS && bus == NET_NONE && end.link != NET_NONE; hops++) {
        bus = link_index_get(&net->links, end.node, end.link, LINK_BUS);
        end = end_met_by(recording, end);
    }
    if (bus == NET_NONE) {
        bus = (uint32_t)net->buses.count;
        if (!net_add_bus(net, (struct net_bus){.name = phrase("bus#%" PRIu32, bus).text},
                         recording->error))
            return false;
    }
    for (end = first; end.link != NET_NONE && net_is_free(net, end.node, end.link) &&
                      !is_member(net, end.node, bus);
         end = end_met_by(recording, end))
        if (!net_add_bus_end(net, bus, end, recording->error))
            return false;
    return true;
}

bool recorded_net_make(const struct decoded_node *nodes, size_t count, struct net *net,
                       const char *stem, struct error *error)
{
    const struct recording recording = {nodes, count, net, error};
    bool ok = true;
    for (size_t node = 0; ok && node < count; node++)
        ok = add_node(net, &nodes[node], stem, error);
    for (uint32_t node = 0; node < count; node++)
        for_each_link (link, nodes[node].config.buses)
            ok = ok && (!net_is_free(net, node, link) ||
                        add_to_bus(&recording, (struct net_end){node, link}));
    for (uint32_t node = 0; node < count; node++)
        for (uint32_t link = 0; ok && link < nodes[node].link_count; link++)
            ok =
                !net_is_free(net, node, link) || add_wire(&recording, (struct net_end){node, link});
    return ok && (net_gather_bus_ends(net) || fail_memory(error));
}
