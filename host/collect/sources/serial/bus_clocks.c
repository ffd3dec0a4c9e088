#include "host/collect/sources/serial/bus_clocks.h"

#include <stdlib.h>

#define ROUNDS 8 /* the member keeps the quickest */

/* The lowest id, as firmware and the simulator choose, so that both phases have the same one. */
static const struct peer *find_reference(const struct remote_net *remote,
                                         const struct remote_bus *bus)
{
    for (size_t i = 0; i < bus->members.count; i++) {
        const struct member *member = &bus->members.items[i];
        const struct peer *peer = remote_net_member(remote, bus, member);
        if (peer && member->is_addressable && member->status.port != NET_NONE && peer->is_reached &&
            !peer->problem)
            return peer;
    }
    return NULL;
}

static bool needs_sample(struct peer *peer, uint32_t link, const struct peer *reference,
                         enum vpmt_sync_phase phase)
{
    if (phase == VPMT_SYNC_BEFORE)
        return !peer->is_watched && !peer->frozen && peer->status < VPMT_FINISHED;
    /* A sample ties nothing if its reference was lost, so the member is read afresh. */
    const struct peer *last = peer->references[link];
    if (last && last != reference && last->stage != STAGE_WHOLE && !peer->problem) {
        free(peer->copy.present);
        peer->copy = (struct region_copy){0};
        peer->stage = STAGE_HEADER;
    }
    if (peer->stage == STAGE_HEADER)
        peer->references[link] = reference;
    return peer->stage == STAGE_HEADER;
}

static void ignore(const struct request *request, const uint8_t *reply)
{
    (void)request;
    (void)reply;
}

static bool compare_on(struct remote_net *remote, const struct remote_bus *bus,
                       enum vpmt_sync_phase phase)
{
    struct exchange *exchange = &remote->exchange;
    const struct peer *reference = find_reference(remote, bus);
    struct route *routes = calloc(bus->members.count + 1, sizeof *routes);
    if (!exchange_check_memory(exchange, routes))
        return false;
    for (size_t i = 0; reference && i < bus->members.count; i++) {
        const uint32_t link = bus->members.items[i].status.port;
        struct peer *peer = remote_net_member(remote, bus, &bus->members.items[i]);
        if (!peer || !peer->is_reached || peer == reference || link == NET_NONE ||
            !needs_sample(peer, link, reference, phase))
            continue;
        const struct route onto_bus = route_onto_bus(&peer->route, link);
        routes[i] = route_to_member(&onto_bus, reference->id);
        routes[i].byte_ns = MAX(peer->route.byte_ns, reference->route.byte_ns);
        for (int round = 0; round < ROUNDS && route_fits(&routes[i]); round++)
            exchange_add(exchange, (struct request){.route = &routes[i],
                                                    .kind = VPMT_ASK_COMPARE,
                                                    .is_urgent = round == 0,
                                                    .detail = phase,
                                                    .take = ignore});
    }
    const bool ok = exchange_run(exchange, SILENCE_IS_SKIPPED);
    free(routes);
    return ok;
}

/* Two members that each answer us, but not one another, only lack a sample. */
bool bus_clocks_compare(struct remote_net *remote, enum vpmt_sync_phase phase)
{
    bool ok = true;
    for (size_t i = 0; i < remote->buses.count; i++)
        ok &= compare_on(remote, remote->buses.items[i], phase);
    for (size_t i = 0; !ok && i < remote->reached.count; i++)
        remote_net_ask(remote->reached.items[i], VPMT_ASK_STATUS);
    return exchange_run(&remote->exchange, SILENCE_ENDS_ALL);
}
