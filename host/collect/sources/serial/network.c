#include "host/collect/sources/serial/network.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void network_init(struct network *network, struct harvest *harvest, struct byte_line *line,
                  const struct source_options *options)
{
    *network = (struct network){.harvest = harvest};
    exchange_init(&network->exchange, line, options);
}

void network_free(struct network *network)
{
    for (size_t i = 0; i < network->peers.count; i++) {
        free(network->peers.items[i]->copy.present);
        free(network->peers.items[i]);
    }
    free(network->peers.items);
    free(network->reached.items);
    names_free(&network->ids);
    exchange_free(&network->exchange);
}

struct id_text {
    char text[16];
};

static struct id_text format_id(uint32_t id)
{
    struct id_text decimal;
    snprintf(decimal.text, sizeof decimal.text, "%" PRIu32, id);
    return decimal;
}

struct peer *network_find(const struct network *network, uint32_t id)
{
    const uint32_t number = names_find(&network->ids, format_id(id).text);
    return number ? network->peers.items[number - 1] : NULL;
}

static struct peer *find_or_add(struct network *network, uint32_t id)
{
    struct peer *peer = network_find(network, id);
    if (peer)
        return peer;
    peer = calloc(1, sizeof *peer);
    if (!peer || !array_reserve(&network->peers, network->peers.count + 1) ||
        !names_add(&network->ids, format_id(id).text)) {
        free(peer);
        exchange_check_memory(&network->exchange, false);
        return NULL;
    }
    peer->network = network;
    peer->id = id;
    network->peers.items[network->peers.count++] = peer;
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

void network_ask(struct peer *peer, enum vpmt_message_kind kind)
{
    exchange_add(&peer->network->exchange,
                 (struct request){
                     .route = &peer->route, .kind = kind, .take = take_status, .context = peer});
}

static void take_greeting(const struct request *request, const uint8_t *reply)
{
    struct network *network = request->context;
    struct peer *root = find_or_add(network, vpmt_get32(reply + VPMT_AT_ID));
    if (!root || !exchange_check_memory(&network->exchange, array_push(&network->reached, root)))
        return;
    note_status(root, reply);
    root->is_found = root->is_reached = true;
    root->route = *request->route;
    network->host_port = reply[VPMT_AT_PORT];
}

bool network_greet(struct network *network, enum vpmt_message_kind kind)
{
    network->reached.count = 0;
    for (size_t i = 0; i < network->peers.count; i++) {
        struct peer *peer = network->peers.items[i];
        peer->is_found = peer->is_reached = false;
        memset(peer->probes, 0, sizeof peer->probes);
    }
    struct route route = {0};
    exchange_add(
        &network->exchange,
        (struct request){.route = &route, .kind = kind, .take = take_greeting, .context = network});
    return exchange_run(&network->exchange, SILENCE_ENDS_ALL);
}

static void take_probe(const struct request *request, const uint8_t *reply);

static void probe_links(struct peer *peer, uint32_t entry_port)
{
    for (uint32_t link = 0; link < VPMT_LINKS && peer->route.depth < VPMT_MOST_HOPS; link++) {
        struct route *route = &peer->probes[link].route;
        *route = (struct route){.via = &peer->route, .link = link, .depth = peer->route.depth + 1};
        if (link != entry_port && peer->ports >> link & 1)
            exchange_add(&peer->network->exchange, (struct request){.route = route,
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
    struct peer *far = find_or_add(near->network, vpmt_get32(reply + VPMT_AT_ID));
    struct probe *probe = &near->probes[request->route->link];
    probe->far = far;
    probe->far_port = reply[VPMT_AT_PORT];
    if (!far || far->is_found)
        return;
    note_status(far, reply);
    far->is_found = true;
    far->route = probe->route;
    probe_links(far, probe->far_port);
    if (probe->far_port < VPMT_LINKS) {
        struct probe *back = &far->probes[probe->far_port];
        back->far = near;
        back->far_port = probe->route.link;
        back->route.byte_ns = probe->route.byte_ns;
    }
}

bool network_wire_is_mutual(const struct peer *peer, uint32_t link)
{
    const struct probe *probe = &peer->probes[link];
    if (probe->far_port >= VPMT_LINKS) /* a port that cannot be probed from the other side */
        return probe->far->route.via == &peer->route && probe->far->route.link == link;
    const struct probe *back = &probe->far->probes[probe->far_port];
    return back->far == peer && back->far_port == link;
}

/* Breadth first, since on a noisy line the first way found need not be the shortest. */
static void choose_routes(struct network *network)
{
    for (size_t i = 0; i < network->reached.count; i++) {
        const struct peer *near = network->reached.items[i];
        for (uint32_t link = 0; link < VPMT_LINKS; link++) {
            struct peer *far = near->probes[link].far;
            if (!far || far->is_reached || !network_wire_is_mutual(near, link) ||
                !exchange_check_memory(&network->exchange, array_push(&network->reached, far)))
                continue;
            far->is_reached = true;
            far->route = near->probes[link].route;
            far->route.depth = near->route.depth + 1;
        }
    }
}

bool network_discover(struct network *network)
{
    if (!network_greet(network, VPMT_ASK_STATUS))
        return false;
    probe_links(network->reached.items[0], network->host_port);
    exchange_run(&network->exchange, SILENCE_IS_SKIPPED);
    choose_routes(network);
    return !network->exchange.is_stopped;
}
