#include "host/collect/sources/serial/remote_net.h"

#include <stdlib.h>
#include <string.h>

#define FREEZE_BROADCASTS 2 /* nobody confirms one, and noise may spoil it */

static void forget_buses(struct remote_net *remote)
{
    for (size_t i = 0; i < remote->buses.count; i++) {
        free(remote->buses.items[i]->members.items);
        free(remote->buses.items[i]);
    }
    remote->buses.count = 0;
    remote->host_bus = NULL;
}

void remote_net_free(struct remote_net *remote)
{
    forget_buses(remote);
    free(remote->buses.items);
    for (size_t i = 0; i < remote->peers.count; i++) {
        snapshot_free(&remote->peers.items[i]->snapshot);
        free(remote->peers.items[i]->copy.present);
        free(remote->peers.items[i]);
    }
    free(remote->peers.items);
    free(remote->reached.items);
    id_map_free(&remote->ids);
    exchange_free(&remote->exchange);
}

struct peer *remote_net_find(const struct remote_net *remote, uint32_t id)
{
    const uint32_t index = id_map_get(&remote->ids, id);
    return index == ID_ABSENT ? NULL : remote->peers.items[index];
}

static struct peer *find_or_add(struct remote_net *remote, uint32_t id)
{
    struct peer *peer = remote_net_find(remote, id);
    if (peer)
        return peer;
    peer = calloc(1, sizeof *peer);
    if (!peer || !array_reserve(&remote->peers, remote->peers.count + 1) ||
        !id_map_set(&remote->ids, id, (uint32_t)remote->peers.count)) {
        free(peer);
        exchange_check_memory(&remote->exchange, false);
        return NULL;
    }
    peer->remote = remote;
    peer->id = id;
    remote->peers.items[remote->peers.count++] = peer;
    return peer;
}

struct peer *remote_net_member(const struct remote_net *remote, const struct remote_bus *bus,
                               const struct member *member)
{
    struct peer *peer = remote_net_find(remote, member->status.id);
    const uint32_t link = member->status.port;
    const bool is_there =
        peer && (link == NET_NONE ? member->is_addressable : peer->probes[link].bus == bus);
    return is_there && (member->is_addressable || member->is_relay) ? peer : NULL;
}

static void note_status(struct peer *peer, struct agent_status status)
{
    peer->version = status.version;
    peer->links = status.links;
    peer->buses = status.buses;
    peer->status = status.status;
    peer->frozen = status.frozen;
    peer->capabilities = status.capabilities;
}

static void take_status(const struct request *request, const uint8_t *reply)
{
    note_status(request->context, status_read(reply));
}

void remote_net_ask(struct peer *peer, enum vpmt_message_kind kind)
{
    exchange_add(&peer->remote->exchange,
                 (struct request){
                     .route = &peer->route, .kind = kind, .take = take_status, .context = peer});
}

static void take_probe(const struct request *request, const uint8_t *reply);

/* A bus is frozen at once, though its roll call has to wait. */
static void probe_links(struct peer *peer, uint32_t entry_port)
{
    struct exchange *exchange = &peer->remote->exchange;
    for_each_link (link, peer->links) {
        struct route *route = &peer->probes[link].route;
        const bool is_bus = peer->buses >> link & 1;
        *route = is_bus ? route_onto_bus(&peer->route, link) : route_over_wire(&peer->route, link);
        if (link == entry_port || !route_fits(route))
            continue;
        if (!is_bus)
            exchange_add(exchange, (struct request){.route = route,
                                                    .kind = VPMT_ASK_STATUS,
                                                    .is_urgent = route->is_shared,
                                                    .take = take_probe,
                                                    .context = peer});
        else if (peer->remote->greeting == VPMT_ASK_FREEZE)
            for (int i = 0; i < FREEZE_BROADCASTS; i++)
                exchange_add(exchange, (struct request){.route = route,
                                                        .kind = VPMT_ASK_FREEZE,
                                                        .is_urgent = true,
                                                        .detail = VPMT_NO_REPLY});
    }
}

/* A new node is probed at once, so the waits for all the unwired ports overlap. Only the first way
 * to a node is followed: a node remembers just one way back for replies. */
static void adopt(struct peer *peer, struct agent_status status, const struct route *route)
{
    note_status(peer, status);
    peer->is_found = true;
    peer->route = *route;
    probe_links(peer, status.port);
}

static void take_probe(const struct request *request, const uint8_t *reply)
{
    const struct agent_status status = status_read(reply);
    if (status.mark) /* the near node has no port for a bus, and cannot relay onto one */
        return;
    struct peer *near = request->context;
    struct peer *far = find_or_add(near->remote, status.id);
    struct link_probe *probe = &near->probes[request->route->link];
    probe->far = far;
    probe->far_port = status.port;
    if (!far || far->is_found)
        return;
    adopt(far, status, &probe->route);
    if (probe->far_port != NET_NONE) {
        struct link_probe *back = &far->probes[probe->far_port];
        back->far = near;
        back->far_port = probe->route.link;
        back->route.byte_ns = probe->route.byte_ns;
    }
}

static void enrol(struct remote_net *remote, const struct remote_bus *bus, struct member *member,
                  const struct route *onto_bus)
{
    const uint32_t link = member->status.port;
    const struct route route = route_to_member(onto_bus, member->status.id);
    struct peer *peer = route_fits(&route) ? find_or_add(remote, member->status.id) : NULL;
    if (!peer)
        return;
    if (!peer->is_found) {
        adopt(peer, member->status, &route);
    } else if (link == NET_NONE || !(peer->buses >> link & 1) || peer->probes[link].bus) {
        member->is_addressable = false; /* a node that was found elsewhere has its id */
        return;
    }
    if (link != NET_NONE)
        peer->probes[link].bus = bus;
}

/* `relay` is NULL for the bus that the cable is on. NULL if memory runs out. */
static const struct remote_bus *call_bus(struct remote_net *remote, struct peer *relay,
                                         struct route *onto_bus)
{
    struct remote_bus *bus = calloc(1, sizeof *bus);
    if (!exchange_check_memory(&remote->exchange, bus && array_push(&remote->buses, bus))) {
        free(bus);
        return NULL;
    }
    const struct net_end caller = {relay ? relay->id : NET_NONE, relay ? onto_bus->link : NET_NONE};
    roll_call(&remote->exchange, onto_bus, remote->greeting, &remote->raw->net, caller,
              &bus->members);
    if (relay)
        relay->probes[caller.link].bus = bus;
    for (size_t i = 0; i < bus->members.count; i++)
        if (bus->members.items[i].is_addressable && !bus->members.items[i].is_relay)
            enrol(remote, bus, &bus->members.items[i], onto_bus);
    return bus;
}

static void reach(struct peer *peer, struct route route)
{
    if (peer->is_reached || !route_fits(&route) ||
        !exchange_check_memory(&peer->remote->exchange, array_push(&peer->remote->reached, peer)))
        return;
    peer->is_reached = true;
    peer->route = route;
}

static void reach_members(struct remote_net *remote, const struct remote_bus *bus,
                          const struct route *onto_bus)
{
    for (size_t i = 0; i < bus->members.count; i++) {
        const struct member *member = &bus->members.items[i];
        struct peer *peer = remote_net_member(remote, bus, member);
        if (peer && member->is_addressable)
            reach(peer, route_to_member(onto_bus, peer->id));
    }
}

static void take_greeting(const struct request *request, const uint8_t *reply)
{
    *(struct agent_status *)request->context = status_read(reply);
}

/* A node on a line of its own takes a roll call for a plain request. So one message serves. */
bool remote_net_greet(struct remote_net *remote, enum vpmt_message_kind kind)
{
    struct exchange *exchange = &remote->exchange;
    struct agent_status first = {.mark = remote->host_bus != NULL};
    struct route route = {0};
    remote->greeting = kind;
    remote->reached.count = 0;
    forget_buses(remote);
    for (size_t i = 0; i < remote->peers.count; i++) {
        struct peer *peer = remote->peers.items[i];
        peer->is_found = peer->is_reached = false;
        memset(peer->probes, 0, sizeof peer->probes);
    }
    if (!first.mark) {
        exchange_add(exchange, roll_call_first(exchange, &route, kind, take_greeting, &first));
        if (!exchange_run(exchange, SILENCE_ENDS_ALL))
            return false;
    }
    if (first.mark) {
        route = route_onto_bus(NULL, 0);
        remote->host_bus = call_bus(remote, NULL, &route);
        if (remote->host_bus)
            reach_members(remote, remote->host_bus, &route);
    } else {
        struct peer *root = find_or_add(remote, first.id);
        if (root) {
            adopt(root, first, &route);
            reach(root, route);
        }
        remote->host_port = first.port;
    }
    return remote->reached.count > 0 && !exchange->is_stopped;
}

bool remote_net_wire_is_mutual(const struct peer *peer, uint32_t link)
{
    const struct link_probe *probe = &peer->probes[link];
    if (probe->far_port == NET_NONE) /* a port that cannot be probed from the other side */
        return probe->far->route.via == &peer->route && probe->far->route.link == link;
    const struct link_probe *back = &probe->far->probes[probe->far_port];
    return back->far == peer && back->far_port == link;
}

/* Breadth first, since on a noisy line the first way found need not be the shortest. */
static void choose_routes(struct remote_net *remote)
{
    for (size_t i = 0; i < remote->reached.count; i++) {
        struct peer *near = remote->reached.items[i];
        for_each_link (link, near->links) {
            struct link_probe *probe = &near->probes[link];
            route_follow(&probe->route);
            if (probe->bus)
                reach_members(remote, probe->bus, &probe->route);
            else if (probe->far && remote_net_wire_is_mutual(near, link))
                reach(probe->far, probe->route);
        }
    }
}

/* One at a time, since two ports may turn out to be on one bus. False if none is left. */
static bool call_next_bus(struct remote_net *remote)
{
    for (size_t i = 0; i < remote->peers.count; i++) {
        struct peer *peer = remote->peers.items[i];
        for_each_link (link, peer->is_found ? peer->buses : 0) {
            struct link_probe *probe = &peer->probes[link];
            if (!probe->bus && probe->route.via && route_fits(&probe->route))
                return call_bus(remote, peer, &probe->route);
        }
    }
    return false;
}

bool remote_net_explore(struct remote_net *remote)
{
    do
        exchange_run(&remote->exchange, SILENCE_IS_SKIPPED);
    while (!remote->exchange.is_stopped && call_next_bus(remote));
    choose_routes(remote);
    return !remote->exchange.is_stopped;
}
