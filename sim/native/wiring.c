#include "sim/native/wiring.h"

static int compare_ids(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool wiring_open(struct wiring *wiring, const struct network *network, struct arena *memory)
{
    const struct net *net = network->net;
    uint32_t *members = arena_take(memory, net->bus_ends.count * sizeof *members, sizeof *members);
    *wiring = (struct wiring){network, memory, members};
    if (!members)
        return false;
    for (size_t i = 0; i < net->bus_ends.count; i++)
        members[i] = net->bus_ends.items[i].node;
    for (size_t i = 0; i < net->buses.count; i++)
        array_qsort(&members[net->buses.items[i].first_end], net->buses.items[i].end_count,
                    sizeof *members, compare_ids);
    return true;
}

static bool describe_bus(const struct wiring *wiring, uint32_t id, uint32_t link,
                         struct vpmt_bus *result)
{
    const struct net *net = wiring->network->net;
    const struct net_bus *bus = net_bus_on(net, id, link);
    *result =
        (struct vpmt_bus){link, (uint32_t)bus->end_count, &wiring->members[bus->first_end], NULL};
    if (!net->monitor.logs_events)
        return true;
    result->serials =
        arena_take(wiring->memory, bus->end_count * sizeof *result->serials, sizeof(uint32_t));
    return result->serials;
}

bool wiring_configure(const struct wiring *wiring, struct vpmt_node_config *config)
{
    const struct net *net = wiring->network->net;
    const struct board *board = &wiring->network->boards[config->id];
    for (uint32_t link = 0; link < VPMT_LINKS; link++)
        config->peers[link] = link < board->link_count && board->links[VPMT_SENT][link]
                                  ? net_peer(net, config->id, link).node
                                  : VPMT_NO_PEER;
    const uint32_t on_buses = link_index_used(&net->links, config->id, LINK_BUS);
    struct vpmt_bus *bus = arena_take(
        wiring->memory, (size_t)__builtin_popcount(on_buses) * sizeof *bus, sizeof(void *));
    config->buses = bus;
    for_each_link (link, on_buses) {
        config->peers[link] = VPMT_ON_BUS;
        if (!bus || !describe_bus(wiring, config->id, link, bus++))
            return false;
    }
    return true;
}
