/* Transfers that name their peer, as those on a bus must. */
#include "internal.h"

static const struct vpmt_bus *bus_on(const struct vpmt_runtime *runtime, int link)
{
    const struct vpmt_bus *bus = runtime->config->buses;
    while (bus->link != (uint32_t)link)
        bus++;
    return bus;
}

/* The index of the member with that id, or else of one next to where it would be. */
static uint32_t find_member(const struct vpmt_bus *bus, uint32_t id)
{
    uint32_t first = 0;
    for (uint32_t count = bus->member_count; count > 1; count -= count / 2)
        if (bus->members[first + count / 2] <= id)
            first += count / 2;
    return first;
}

static void set_peer(struct vpmt_process *process, const struct vpmt_bus *bus, uint32_t id)
{
    process->peer = id;
    if (bus->serials)
        process->serial = &bus->serials[find_member(bus, id)][process->direction];
}

static void check_member(struct vpmt_runtime *runtime, const struct vpmt_bus *bus, long id)
{
    if (id == (long)runtime->config->id)
        vpmt_end(runtime, "vpmt_send: the peer is this node; use vpmt_channel()");
    if (id != (long)bus->members[find_member(bus, (uint32_t)id)])
        vpmt_end(runtime, "vpmt_send: that node is not on this bus; check the id");
}

static void address_send(struct vpmt_runtime *runtime, const struct vpmt_transfer_call *call)
{
    const int link = runtime->current->link;
    const uint32_t far_end = vpmt_peer_on(runtime, link);
    if (far_end == VPMT_ON_BUS) {
        const struct vpmt_bus *bus = bus_on(runtime, link);
        check_member(runtime, bus, call->peer);
        set_peer(runtime->current, bus, (uint32_t)call->peer);
    } else if (far_end == VPMT_NO_PEER) {
        vpmt_end(runtime, "vpmt_send: the link is on no bus or wire; check its number");
    } else if (call->peer != (long)far_end) {
        vpmt_end(runtime, "vpmt_send: the wire leads to another node; see vpmt_peer()");
    }
}

void vpmt_send(int link, long peer_id, const void *data, size_t n)
{
    const struct vpmt_transfer_call call = {"vpmt_send", VPMT_SENT, address_send, peer_id};
    vpmt_transfer(link, (void *)data, n, __builtin_return_address(0), &call);
}

long vpmt_receive(int link, void *data, size_t n)
{
    static const struct vpmt_transfer_call call = {"vpmt_receive", VPMT_RECEIVED, NULL, 0};
    const struct vpmt_runtime *runtime =
        vpmt_transfer(link, data, n, __builtin_return_address(0), &call);
    if (n == 0)
        return -1;
    const uint32_t sender = vpmt_is_link(link) ? vpmt_peer_on(runtime, link) : runtime->config->id;
    return (long)(sender == VPMT_ON_BUS ? runtime->current->peer : sender);
}

void vpmt_runtime_sender(struct vpmt_runtime *runtime, uint32_t link, uint32_t id)
{
    if (runtime->status != VPMT_STARTED)
        return;
    struct vpmt_process *process = vpmt_holder(runtime, (int)link, VPMT_RECEIVED);
    const int is_news = process->peer != id;
    runtime->has_stale_waits |= is_news;
    set_peer(process, bus_on(runtime, (int)link), id);
    if (is_news)
        vpmt_log_wait(runtime, process);
}

void vpmt_runtime_bus(struct vpmt_runtime *runtime, uint32_t link, enum vpmt_bus_use use)
{
    if (runtime->monitor)
        vpmt_monitor_bus(runtime->monitor, link, use);
}
