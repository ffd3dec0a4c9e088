#include "host/collect/sources/serial/remote_net.h"

#include <stdlib.h>
#include <string.h>

void remote_net_free(struct remote_net *remote)
{
    for (size_t i = 0; i < remote->peers.count; i++) {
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

static void note_status(struct peer *peer, const uint8_t *reply)
{
    peer->version = reply[VPMT_AT_VERSION];
    peer->ports = reply[VPMT_AT_PORTS];
    peer->status = reply[VPMT_AT_STATUS];
    peer->frozen = reply[VPMT_AT_FROZEN];
}

static void take_status(const struct request *request, const uint8_t *reply)
{
    note_status(request->context, reply);
}

void remote_net_ask(struct peer *peer, enum vpmt_message_kind kind)
{
    exchange_add(&peer->remote->exchange,
                 (struct request){
                     .route = &peer->route, .kind = kind, .take = take_status, .context = peer});
}

static void take_greeting(const struct request *request, const uint8_t *reply)
{
    struct remote_net *remote = request->context;
    struct peer *root = find_or_add(remote, vpmt_get32(reply + VPMT_AT_ID));
    if (!root || !exchange_check_memory(&remote->exchange, array_push(&remote->reached, root)))
        return;
    note_status(root, reply);
    root->is_found = root->is_reached = true;
    root->route = *request->route;
    remote->host_port = reply[VPMT_AT_PORT];
}

bool remote_net_greet(struct remote_net *remote, enum vpmt_message_kind kind)
{
    remote->reached.count = 0;
    for (size_t i = 0; i < remote->peers.count; i++) {
        struct peer *peer = remote->peers.items[i];
        peer->is_found = peer->is_reached = false;
        memset(peer->probes, 0, sizeof peer->probes);
    }
    struct route route = {0};
    exchange_add(
        &remote->exchange,
        (struct request){.route = &route, .kind = kind, .take = take_greeting, .context = remote});
    return exchange_run(&remote->exchange, SILENCE_ENDS_ALL);
}

static void take_probe(const struct request *request, const uint8_t *reply);

static void probe_links(struct peer *peer, uint32_t entry_port)
{
    for (uint32_t link = 0; link < VPMT_BANK_LINKS && peer->route.depth < VPMT_MOST_HOPS; link++) {
        struct route *route = &peer->probes[link].route;
        *route = (struct route){.via = &peer->route, .link = link, .depth = peer->route.depth + 1};
        if (link != entry_port && peer->ports >> link & 1)
            exchange_add(&peer->remote->exchange, (struct request){.route = route,
                                                                   .kind = VPMT_ASK_STATUS,
                                                                   .take = take_probe,
                                                                   .context = peer});
    }
}

/* A new node is probed at once, so the waits for all the unwired ports overlap. Only the first way
 * to a node is followed: a node remembers just one way back for replies. */
static void take_probe(const struct request *request, const uint8_t *reply)
{
    struct peer *near = request->context;
    struct peer *far = find_or_add(near->remote, vpmt_get32(reply + VPMT_AT_ID));
    struct link_probe *probe = &near->probes[request->route->link];
    probe->far = far;
    probe->far_port = reply[VPMT_AT_PORT];
    if (!far || far->is_found)
        return;
    note_status(far, reply);
    far->is_found = true;
    far->route = probe->route;
    probe_links(far, probe->far_port);
    if (probe->far_port < VPMT_BANK_LINKS) {
        struct link_probe *back = &far->probes[probe->far_port];
        back->far = near;
        back->far_port = probe->route.link;
        back->route.byte_ns = probe->route.byte_ns;
    }
}

bool remote_net_wire_is_mutual(const struct peer *peer, uint32_t link)
{
    const struct link_probe *probe = &peer->probes[link];
    if (probe->far_port >= VPMT_BANK_LINKS) /* a port that cannot be probed from the other side */
        return probe->far->route.via == &peer->route && probe->far->route.link == link;
    const struct link_probe *back = &probe->far->probes[probe->far_port];
    return back->far == peer && back->far_port == link;
}

/* Breadth first, since on a noisy line the first way found need not be the shortest. */
static void choose_routes(struct remote_net *remote)
{
    for (size_t i = 0; i < remote->reached.count; i++) {
        const struct peer *near = remote->reached.items[i];
        for (uint32_t link = 0; link < VPMT_BANK_LINKS; link++) {
            struct peer *far = near->probes[link].far;
            if (!far || far->is_reached || !remote_net_wire_is_mutual(near, link) ||
                !exchange_check_memory(&remote->exchange, array_push(&remote->reached, far)))
                continue;
            far->is_reached = true;
            far->route = near->probes[link].route;
            far->route.depth = near->route.depth + 1;
        }
    }
}

bool remote_net_discover(struct remote_net *remote)
{
    if (!remote_net_greet(remote, VPMT_ASK_STATUS))
        return false;
    probe_links(remote->reached.items[0], remote->host_port);
    exchange_run(&remote->exchange, SILENCE_IS_SKIPPED);
    choose_routes(remote);
    return !remote->exchange.is_stopped;
}
