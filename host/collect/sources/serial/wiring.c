#include "host/collect/sources/serial/wiring.h"

#include "base/text.h"

#include <inttypes.h>

static struct phrase name_end(const struct remote_net *remote, uint32_t id, uint32_t port)
{
    const struct net *net = &remote->raw->net;
    const struct phrase node = id < net->nodes.count ? phrase("%.255s", net->nodes.items[id].name)
                                                     : phrase("node#%" PRIu32, id);
    return port < VPMT_BANK_LINKS ? phrase("%.240s.%" PRIu32, node.text, port) : node;
}

static void compare_link(const struct remote_net *remote, const struct peer *peer, uint32_t link)
{
    const struct link_probe *probe = &peer->probes[link];
    const struct net_end described = net_peer(&remote->raw->net, peer->id, link);
    const struct phrase here = name_end(remote, peer->id, link);
    const struct phrase there = described.node == NET_NONE
                                    ? (struct phrase){"nothing"}
                                    : name_end(remote, described.node, described.link);
    const struct peer *expected = remote_net_find(remote, described.node);
    if (probe->far && (probe->far->id != described.node ||
                       probe->far_port != MIN(described.link, VPMT_HOST_PORT)))
        warn(remote->raw->warnings,
             "%s leads to %s, but in the description to %s; mend the wiring or the description",
             here.text, name_end(remote, probe->far->id, probe->far_port).text, there.text);
    else if (!probe->far && expected && expected->is_reached &&
             (described.link >= VPMT_BANK_LINKS || expected->probes[described.link].far ||
              peer->id <= expected->id)) /* a wire that is silent both ways is told once */
        warn(remote->raw->warnings,
             "nothing answers on %s, which in the description leads to %s; check that wire",
             here.text, there.text);
}

void wiring_check(const struct remote_net *remote)
{
    struct raw_regions *raw = remote->raw;
    for (size_t i = 0; i < remote->reached.count; i++) {
        const struct peer *peer = remote->reached.items[i];
        for (uint32_t link = 0; link < VPMT_BANK_LINKS; link++) {
            const struct peer *far = peer->probes[link].far;
            if (far && !remote_net_wire_is_mutual(peer, link)) {
                warn(raw->warnings,
                     "two nodes have id %" PRIu32 ", so the one on %s was left out with any "
                     "behind it; give each node its own id",
                     far->id, name_end(remote, peer->id, link).text);
                raw->is_partial = true;
            } else if (peer->id < raw->net.nodes.count) {
                compare_link(remote, peer, link);
            }
        }
    }
    const struct phrase found = name_end(remote, remote->reached.items[0]->id, remote->host_port);
    const struct net_end host = raw->net.host;
    if (raw->has_net && (host.node != remote->reached.items[0]->id ||
                         MIN(host.link, VPMT_HOST_PORT) != remote->host_port))
        warn(raw->warnings, "%s leads to %s, but the description has the host on %s",
             remote->exchange.line->name, found.text, name_end(remote, host.node, host.link).text);
}

/* Records why a node that should be on that link of a peer is missing. */
static void lose_neighbour(const struct remote_net *remote, uint32_t id, const struct peer *peer,
                           uint32_t link)
{
    struct error reason;
    const struct phrase end = name_end(remote, peer->id, link);
    if (peer->route.depth == VPMT_MOST_HOPS)
        error_format(&reason, "it is more than %u hops from the root", VPMT_MOST_HOPS);
    else if (!(peer->ports >> link & 1))
        error_format(&reason, "the agent has no port on %s; give it one, or use a probe", end.text);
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
    const struct vpmt_neighbour *met = &peer->copy.header.neighbours[link];
    return peer->copy.bytes && neighbour_was_met(met) ? met->id : NET_NONE;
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
        for (uint32_t link = 0; link < VPMT_BANK_LINKS; link++) {
            const uint32_t id = expected_on(peer, link);
            if (id != NET_NONE && !remote_net_find(remote, id))
                lose_neighbour(remote, id, peer, link);
        }
    }
}
