#include "host/collect/sources/serial/wiring.h"

#include <inttypes.h>

struct phrase {
    char text[256];
};

static struct phrase name_end(const struct network *network, uint32_t id, uint32_t port)
{
    const struct net *net = &network->harvest->net;
    struct phrase node, end;
    if (id < net->nodes.count)
        snprintf(node.text, sizeof node.text, "%s", net->nodes.items[id].name);
    else
        snprintf(node.text, sizeof node.text, "node#%" PRIu32, id);
    if (port >= VPMT_LINKS)
        return node;
    snprintf(end.text, sizeof end.text, "%.240s.%" PRIu32, node.text, port);
    return end;
}

static void compare_link(const struct network *network, const struct peer *peer, uint32_t link)
{
    const struct probe *probe = &peer->probes[link];
    const struct net_end described = net_peer(&network->harvest->net, peer->id, link);
    const struct phrase here = name_end(network, peer->id, link);
    const struct phrase there = described.node == NET_NONE
                                    ? (struct phrase){"nothing"}
                                    : name_end(network, described.node, described.link);
    const struct peer *expected = network_find(network, described.node);
    if (probe->far && (probe->far->id != described.node ||
                       probe->far_port != MIN(described.link, VPMT_HOST_PORT)))
        warn(network->harvest->warnings,
             "%s leads to %s, but in the description to %s; mend the wiring or the description",
             here.text, name_end(network, probe->far->id, probe->far_port).text, there.text);
    else if (!probe->far && expected && expected->is_reached &&
             (described.link >= VPMT_LINKS || expected->probes[described.link].far ||
              peer->id <= expected->id)) /* a wire that is silent both ways is told once */
        warn(network->harvest->warnings,
             "nothing answers on %s, which in the description leads to %s; check that wire",
             here.text, there.text);
}

void wiring_check(const struct network *network)
{
    struct harvest *harvest = network->harvest;
    for (size_t i = 0; i < network->reached.count; i++) {
        const struct peer *peer = network->reached.items[i];
        for (uint32_t link = 0; link < VPMT_LINKS; link++) {
            const struct peer *far = peer->probes[link].far;
            if (far && !network_wire_is_mutual(peer, link)) {
                warn(harvest->warnings,
                     "two nodes have id %" PRIu32 ", so the one on %s was left out with any "
                     "behind it; give each node its own id",
                     far->id, name_end(network, peer->id, link).text);
                harvest->is_partial = true;
            } else if (peer->id < harvest->net.nodes.count) {
                compare_link(network, peer, link);
            }
        }
    }
    const struct phrase found =
        name_end(network, network->reached.items[0]->id, network->host_port);
    const struct net_end host = harvest->net.host;
    if (harvest->has_net && (host.node != network->reached.items[0]->id ||
                             MIN(host.link, VPMT_HOST_PORT) != network->host_port))
        warn(harvest->warnings, "%s leads to %s, but the description has the host on %s",
             network->exchange.line->name, found.text,
             name_end(network, host.node, host.link).text);
}

/* For a node that should lie on the link of a peer. */
static bool lose_beside(const struct network *network, uint32_t id, const struct peer *peer,
                        uint32_t link, struct error *error)
{
    struct error reason;
    const struct phrase end = name_end(network, peer->id, link);
    if (peer->route.depth == VPMT_MOST_HOPS)
        error_format(&reason, "it is more than %u hops from the root", VPMT_MOST_HOPS);
    else if (!(peer->ports >> link & 1))
        error_format(&reason, "the agent has no port on %s; give it one, or use a probe", end.text);
    else if (peer->probes[link].far)
        error_format(&reason, "another node answers on %s; check the wiring and the ids", end.text);
    else
        error_format(&reason, "it does not answer on %s; check its power, that wire and its agent",
                     end.text);
    return harvest_lose(network->harvest, id, reason.text, error);
}

/* By the description, or else by what the peer recorded. NET_NONE if nothing should be there. */
static uint32_t expected_on(const struct peer *peer, uint32_t link)
{
    const struct net *net = &peer->network->harvest->net;
    if (peer->id < net->nodes.count)
        return net_peer(net, peer->id, link).node;
    const struct vpmt_neighbour *met = &peer->copy.header.neighbours[link];
    return peer->copy.bytes && neighbour_was_met(met) ? met->id : NET_NONE;
}

bool wiring_explain_absent(const struct network *network, const char *reason, struct error *error)
{
    bool ok = true;
    for (uint32_t id = 0; ok && id < network->harvest->net.nodes.count; id++)
        if (!network_find(network, id))
            ok = harvest_lose(network->harvest, id,
                              reason ? reason : "every way to it leads through a missing node",
                              error);
    /* A later reason replaces an earlier one. */
    for (size_t i = 0; !reason && i < network->reached.count; i++) {
        const struct peer *peer = network->reached.items[i];
        for (uint32_t link = 0; ok && link < VPMT_LINKS; link++) {
            const uint32_t id = expected_on(peer, link);
            if (id != NET_NONE && !network_find(network, id))
                ok = lose_beside(network, id, peer, link, error);
        }
    }
    return ok;
}
