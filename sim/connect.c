/* Joins the boards by the wires and buses of the description. */
#include "sim/network.h"

static bool add_board(struct network *network, uint32_t id)
{
    struct board *board = &network->boards[id];
    const uint32_t last =
        NET_LINKS - 1 - (uint32_t)__builtin_clz(net_links_in_use(network->net, id) | 1);
    board->link_count = (uint32_t)round_up(last + 1, NET_BANK_LINKS);
    const size_t size = board->link_count * sizeof(void *);
    board->links[VPMT_SENT] = arena_take(&network->memory, size, sizeof(void *));
    board->links[VPMT_RECEIVED] = arena_take(&network->memory, size, sizeof(void *));
    const bool has_bus = link_index_used(&network->net->links, id, LINK_BUS);
    if (has_bus)
        board->bus_ends = arena_take(&network->memory, size, sizeof(void *));
    return board->links[VPMT_SENT] && board->links[VPMT_RECEIVED] && (board->bus_ends || !has_bus);
}

static void leave_time_for_sync(struct network *network, int64_t bits_per_second,
                                int64_t latency_ns)
{
    network->engine.now =
        MIN(network->engine.now, -2 * network_sync_time(bits_per_second, latency_ns));
}

static bool add_link(struct network *network, const struct net_wire *wire, struct net_end from,
                     struct net_end to)
{
    struct board *sender = &network->boards[from.node], *receiver = &network->boards[to.node];
    struct link *link = &network->links[network->link_count++];
    *link = (struct link){
        .engine = &network->engine,
        .bits_per_second = wire->bits_per_second,
        .latency_ns = wire->latency_ns,
        .is_buffered = wire->is_buffered,
        .ends = {{.user = &sender->user, .number = from.link},
                 {.user = &receiver->user, .number = to.link}},
    };
    sender->links[VPMT_SENT][from.link] = receiver->links[VPMT_RECEIVED][to.link] = link;
    leave_time_for_sync(network, link->bits_per_second, link->latency_ns);
    return link_open(link);
}

static bool add_wires(struct network *network)
{
    for (size_t i = 0; i < network->net->wires.count; i++) {
        const struct net_wire *wire = &network->net->wires.items[i];
        if (wire->a.link != NET_NONE && wire->b.link != NET_NONE &&
            !(add_link(network, wire, wire->a, wire->b) &&
              add_link(network, wire, wire->b, wire->a)))
            return false;
    }
    return true;
}

static bool add_bus(struct network *network, size_t index)
{
    const struct net_bus *described = &network->net->buses.items[index];
    struct bus *bus = &network->buses[index];
    *bus = (struct bus){.engine = &network->engine,
                        .bits_per_second = described->bits_per_second,
                        .latency_ns = described->latency_ns};
    for (size_t i = described->first_end; i < described->first_end + described->end_count; i++) {
        const struct net_end end = network->net->bus_ends.items[i];
        struct board *board = &network->boards[end.node];
        board->bus_ends[end.link] = &network->bus_ends[i];
        network->bus_ends[i] = (struct bus_end){
            .bus = bus, .node = end.node, .number = end.link, .user = &board->user};
    }
    leave_time_for_sync(network, bus->bits_per_second, bus->latency_ns);
    return bus_open(bus);
}

bool network_connect(struct network *network)
{
    for (uint32_t id = 0; id < network->net->nodes.count; id++)
        if (!add_board(network, id))
            return false;
    for (size_t i = 0; i < network->net->buses.count; i++)
        if (!add_bus(network, i))
            return false;
    return add_wires(network);
}
