#include "host/collect/sources/serial/wiring.h"

#include "base/text.h"

#include <inttypes.h>

static struct phrase name_end(const struct remote_net *remote, uint32_t id, uint32_t port)
{
    const struct net *net = &remote->raw->net;
    const struct phrase node = id < net->nodes.count ? phrase("%.255s", net->nodes.items[id].name)
                                                     : phrase("node#%" PRIu32, id);
    return port != NET_NONE ? phrase("%.240s.%" PRIu32, node.text, port) : node;
}

/* What the description has on a port. */
static struct phrase name_described(const struct remote_net *remote, uint32_t id, uint32_t port)
{
    const struct net_bus *bus = net_bus_on(&remote->raw->net, id, port);
    const struct net_end far = net_peer(&remote->raw->net, id, port);
    if (bus)
        return phrase("bus %.240s", bus->name);
    return far.node == NET_NONE ? phrase("nothing") : name_end(remote, far.node, far.link);
}

static void compare_link(const struct remote_net *remote, const struct peer *peer, uint32_t link)
{
    const struct link_probe *probe = &peer->probes[link];
    const struct net_end described = net_peer(&remote->raw->net, peer->id, link);
    const struct phrase here = name_end(remote, peer->id, link);
    const struct phrase there = name_described(remote, peer->id, link);
    const struct peer *expected = remote_net_find(remote, described.node);
    if (probe->far && (probe->far->id != described.node || probe->far_port != described.link))
        warn(remote->raw->warnings,
             "%s leads to %s, but in the description to %s; mend the wiring or the description",
             here.text, name_end(remote, probe->far->id, probe->far_port).text, there.text);
    else if (!probe->far && expected && expected->is_reached &&
             (described.link == NET_NONE || expected->probes[described.link].far ||
              peer->id <= expected->id)) /* a wire that is silent both ways is told once */
        warn(remote->raw->warnings,
             "nothing answers on %s, which in the description leads to %s; check that wire",
             here.text, there.text);
}

static void check_wires(const struct remote_net *remote, const struct peer *peer)
{
    struct raw_regions *raw = remote->raw;
    for (uint32_t link = 0; link < NET_LINKS; link++) {
        const struct peer *far = peer->probes[link].far;
        const struct net_bus *bus = net_bus_on(&raw->net, peer->id, link);
        if (far && !remote_net_wire_is_mutual(peer, link)) {
            warn(raw->warnings,
                 "two nodes have id %" PRIu32 ", so the one on %s was left out with any "
                 "behind it; give each node its own id",
                 far->id, name_end(remote, peer->id, link).text);
            raw->is_partial = true;
        } else if (bus && !far && !(peer->buses >> link & 1)) {
            warn(raw->warnings,
                 "the description has %s on bus %s, but its agent is on no bus there; call "
                 "vpmt_bus_join() for that link",
                 name_end(remote, peer->id, link).text, bus->name);
        } else if (peer->id < raw->net.nodes.count && !peer->probes[link].bus) {
            compare_link(remote, peer, link);
        }
    }
}

static struct phrase name_member(const struct remote_net *remote, const struct member *member)
{
    return name_end(remote, member->status.id, member->status.port);
}

static void check_member(const struct remote_net *remote, const struct remote_bus *bus,
                         const struct member *member, const struct net_bus *described)
{
    struct raw_regions *raw = remote->raw;
    const uint32_t id = member->status.id, port = member->status.port;
    if (!member->status.mark && !member->is_relay) {
        warn(raw->warnings,
             "%s answers on a bus as if it were alone there, and may drown the others; call "
             "vpmt_bus_join() for that link",
             name_member(remote, member).text);
        raw->is_partial = true;
    } else if (!remote_net_member(remote, bus, member)) {
        const struct member *first = bus->members.items;
        if (member == first || member[-1].status.id != id || member[-1].is_relay)
            warn(raw->warnings,
                 "two nodes have id %" PRIu32 ", so %s on a bus was left out with any behind it; "
                 "give each node its own id",
                 id, name_member(remote, member).text);
        raw->is_partial = true;
    } else if (id < raw->net.nodes.count &&
               (!described || net_bus_on(&raw->net, id, port) != described)) {
        warn(raw->warnings,
             "%s leads to %s%s, but in the description to %s; mend the wiring or the description",
             name_member(remote, member).text, described ? "bus " : "a bus",
             described ? described->name : "", name_described(remote, id, port).text);
    }
}

static void check_bus(const struct remote_net *remote, const struct remote_bus *bus)
{
    const struct net *net = &remote->raw->net;
    const struct net_bus *described = roll_call_match(net, &bus->members);
    for (size_t i = 0; i < bus->members.count; i++)
        check_member(remote, bus, &bus->members.items[i], described);
    for (size_t i = 0; described && i < described->end_count; i++) {
        const struct net_end end = net->bus_ends.items[described->first_end + i];
        const struct peer *peer = remote_net_find(remote, end.node);
        if (peer && peer->is_reached && peer->buses >> end.link & 1 &&
            !roll_call_has(&bus->members, end.node))
            warn(remote->raw->warnings, "%s does not answer %s on bus %s; check that line",
                 name_end(remote, end.node, end.link).text,
                 name_member(remote, bus->members.items).text, described->name);
    }
}

static void check_host(const struct remote_net *remote)
{
    const struct net *net = &remote->raw->net;
    const struct net_bus *described = net_bus_on(net, net->host.node, net->host.link);
    struct phrase found = name_end(remote, remote->reached.items[0]->id, remote->host_port);
    bool agrees = !described && net->host.node == remote->reached.items[0]->id &&
                  net->host.link == remote->host_port;
    if (remote->host_bus) {
        const struct net_bus *bus = roll_call_match(net, &remote->host_bus->members);
        found = bus ? phrase("bus %.240s", bus->name) : phrase("a bus");
        agrees = bus && bus == described;
    }
    if (!agrees)
        warn(remote->raw->warnings, "%s leads to %s, but the description has the host on %s",
             remote->exchange.line->name, found.text,
             described ? name_described(remote, net->host.node, net->host.link).text
                       : name_end(remote, net->host.node, net->host.link).text);
}

void wiring_check(const struct remote_net *remote)
{
    for (size_t i = 0; i < remote->reached.count; i++)
        check_wires(remote, remote->reached.items[i]);
    for (size_t i = 0; i < remote->buses.count; i++)
        check_bus(remote, remote->buses.items[i]);
    if (remote->raw->has_net)
        check_host(remote);
}

/* Records why a node that should be on that link of a peer is missing. */
static void lose_neighbour(const struct remote_net *remote, uint32_t id, const struct peer *peer,
                           uint32_t link)
{
    struct error reason;
    const struct phrase end = name_end(remote, peer->id, link);
    if (peer->route.length >= VPMT_MOST_HOPS)
        error_format(&reason, "it is more than %u hops from the root", VPMT_MOST_HOPS);
    else if (!(peer->links >> link & 1))
        error_format(&reason, "the agent has no port on %s; give it one, or use a probe", end.text);
    else if (peer->buses >> link & 1)
        error_format(&reason,
                     "it does not answer on the bus of %s; check its power, its agent, and its "
                     "connection to the line",
                     end.text);
    else if (peer->probes[link].far)
        error_format(&reason, "another node answers on %s; check the wiring and the ids", end.text);
    else
        error_format(&reason, "it does not answer on %s; check its power, that wire and its agent",
                     end.text);
    raw_regions_lose(remote->raw, id, reason.text);
}

/* By the description, or else by what the peer recorded. NET_NONE if nothing should be there. */
static uint32_t expected_on(const struct peer *peer, uint32_t link)
{
    const struct net *net = &peer->remote->raw->net;
    if (peer->id < net->nodes.count)
        return net_peer(net, peer->id, link).node;
    if (peer->stage < STAGE_LOGS)
        return NET_NONE;
    const struct clock_sample met = region_neighbour(&peer->copy.region, link);
    return met.round_trip ? met.id : NET_NONE;
}

static void lose_members(const struct remote_net *remote, const struct remote_bus *bus)
{
    const struct net *net = &remote->raw->net;
    const struct net_bus *described = roll_call_match(net, &bus->members);
    for (size_t i = 0; described && i < described->end_count; i++) {
        const struct net_end end = net->bus_ends.items[described->first_end + i];
        struct error reason;
        error_format(&reason, "it does not answer on bus %s; check its power, its agent, and %s",
                     described->name,
                     bus->members.count > 1 || bus == remote->host_bus
                         ? "its connection to the line"
                         : "that no node holds its driver on");
        if (!remote_net_find(remote, end.node))
            raw_regions_lose(remote->raw, end.node, reason.text);
    }
    for (size_t i = 0; i < bus->members.count; i++) {
        const struct agent_status *status = &bus->members.items[i].status;
        if (status->mark && !remote_net_find(remote, status->id))
            raw_regions_lose(remote->raw, status->id,
                             "two nodes on one bus have its id; give each node its own");
    }
}

void wiring_explain_absent(const struct remote_net *remote, const char *reason)
{
    for (uint32_t id = 0; id < remote->raw->net.nodes.count; id++)
        if (!remote_net_find(remote, id))
            raw_regions_lose(remote->raw, id,
                             reason ? reason : "every way to it leads through a missing node");
    /* A later reason replaces an earlier one. */
    for (size_t i = 0; !reason && i < remote->reached.count; i++) {
        const struct peer *peer = remote->reached.items[i];
        for (uint32_t link = 0; link < NET_LINKS; link++) {
            const uint32_t id = expected_on(peer, link);
            if (id != NET_NONE && !remote_net_find(remote, id))
                lose_neighbour(remote, id, peer, link);
        }
    }
    for (size_t i = 0; !reason && i < remote->buses.count; i++)
        lose_members(remote, remote->buses.items[i]);
}
