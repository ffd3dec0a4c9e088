#include "host/trace/model/waits.h"

/* Whether the peer is blocked in the other half of the same transfer. */
static bool faces_its_peer(const struct run *run, uint32_t node, const struct run_wait *wait)
{
    const struct run_node *peer = &run->nodes.items[wait->peer];
    const enum wait_kind opposite = wait->kind == WAIT_SEND ? WAIT_RECEIVE : WAIT_SEND;
    const struct net_bus *bus = run_bus_on(run, node, wait->link);
    const uint32_t far_link =
        bus ? run_link_to_bus(run, wait->peer, bus) : run_far_end(run, node, wait->link).link;
    for (size_t i = 0; i < peer->wait_count; i++) {
        const struct run_wait *far = &run->waits.items[peer->first_wait + i];
        const bool takes_any_node = far->peer == NET_NONE && (bus || far->link == NET_NONE);
        if (far->kind == opposite && far->link == far_link && (far->peer == node || takes_any_node))
            return true;
    }
    return false;
}

enum wait_end wait_find_end(const struct run *run, uint32_t node, const struct run_wait *wait)
{
    switch (wait->kind) {
    case WAIT_TIMER:
        return ENDED_BY_TIMER;
    case WAIT_ARRIVAL:
        return ENDED_BY_TRANSFER;
    case WAIT_LOCAL:
        return ENDED_BY_LOCAL_PROCESS;
    case WAIT_FOREVER:
        return ENDED_BY_NOTHING;
    case WAIT_UNKNOWN:
        return ENDED_BY_UNKNOWN;
    case WAIT_SEND:
    case WAIT_RECEIVE:
    case WAIT_COLLECTIVE:
    case WAIT_SIGNAL:
        break;
    }
    if (wait->peer == NET_HOST) /* one that is sending takes no request */
        return run->host_state == HOST_IN_REPLY ? ENDED_BY_NOTHING : ENDED_BY_HOST;
    const struct net_bus *bus = run_bus_on(run, node, wait->link);
    if (wait->peer == NET_NONE && bus) /* nodes that were cut from a run count as the host */
        return bus->lacks_ends ? ENDED_BY_HOST : ENDED_BY_ANY_ON_BUS;
    if (wait->peer == NET_NONE) /* a link is then unwired */
        return wait->link == NET_NONE ? ENDED_BY_ANY_NODE : ENDED_BY_NOTHING;
    /* A virtual channel's wait that has been answered is recorded as WAIT_ARRIVAL. */
    const bool may_be_answered =
        wait->kind <= WAIT_RECEIVE && !wait->far_object && !run->capabilities.matches_by_tag;
    return may_be_answered && faces_its_peer(run, node, wait) ? ENDED_BY_TRANSFER : ENDED_BY_PEER;
}
