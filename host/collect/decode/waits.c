#include "host/collect/decode/waits.h"

#include "host/trace/model/span.h"

#include <inttypes.h>
#include <stdio.h>

const char *place_text(struct names *texts, const struct vpmt_place *place)
{
    struct region_text source = region_text_end(place->text);
    if (!source.text[0] && place->address)
        snprintf(source.text, sizeof source.text, "0x%" PRIx32, place->address);
    return names_keep(texts, source.text);
}

/* A slot that stands for several processes has the role of the least idle. */
static enum wait_role role_of(uint32_t flags)
{
    if (flags & VPMT_WAIT_CLIENT)
        return ROLE_CLIENT;
    if (flags & VPMT_WAIT_LISTENER)
        return ROLE_LISTENER;
    return flags & VPMT_WAIT_SERVER ? ROLE_SERVER : ROLE_UNKNOWN;
}

/* With no description, only a clock sample makes a wire. A link that was used has one anyway. */
static bool has_unknown_peer(const struct node_table *table, uint32_t node, uint32_t link)
{
    const struct summary *summary = &table->nodes.items[node].summary;
    const struct net_bus *bus = net_bus_on(table->net, node, link);
    if (table->is_described || bus)
        return !table->is_described && bus->end_count == 1;
    return node_table_link_peer(table, node, link) == NET_NONE &&
           summary_transfers(summary, VPMT_SENT, link)->count +
                   summary_transfers(summary, VPMT_RECEIVED, link)->count >
               0;
}

static bool add_locals(struct node_table *table, struct run_wait wait, uint32_t flags,
                       const struct local_waits *locals)
{
    bool ok = true;
    wait.kind = WAIT_LOCAL;
    wait.link = wait.peer = NET_NONE;
    wait.gives = flags & VPMT_WAIT_TO_GIVE;
    wait.awaited = locals->awaited;
    for (size_t i = MAX(locals->count, !!(flags & VPMT_WAIT_LOCAL)); ok && i-- > 0;) {
        wait.object = locals->objects[i];
        ok = array_push(&table->waits, wait);
    }
    return ok;
}

bool waits_add(struct node_table *table, struct names *texts, uint32_t node, struct run_wait model,
               const struct vpmt_wait *stored, const struct local_waits *locals)
{
    static const struct {
        enum vpmt_wait_flag flag;
        enum wait_kind kind;
        bool has_peer;
    } flags[] = {{VPMT_WAIT_SEND, WAIT_SEND, true},
                 {VPMT_WAIT_RECEIVE, WAIT_RECEIVE, true},
                 {VPMT_WAIT_TIMER, WAIT_TIMER, false},
                 {VPMT_WAIT_COLLECTIVE, WAIT_UNKNOWN, false},
                 {VPMT_WAIT_ARRIVING, WAIT_ARRIVAL, false}};
    struct run_wait wait = {.process = model.process,
                            .task = model.task,
                            .is_any = stored->flags & (VPMT_WAIT_ANY | VPMT_WAIT_ARRIVING),
                            .source = place_text(texts, &stored->place),
                            .role = role_of(stored->flags)};
    const uint32_t addressed =
        stored->flags & VPMT_WAIT_MERGED ? 0 : VPMT_WAIT_SEND | VPMT_WAIT_RECEIVE;
    uint32_t left = stored->flags;
    bool ok = true;
    for (uint64_t lanes = vpmt_wide_get(&stored->lanes); lanes; lanes &= lanes - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctzll(lanes);
        wait.kind = lane_is_input(lane) ? WAIT_RECEIVE : WAIT_SEND;
        wait.link = lane_link(lane);
        wait.peer = node_table_link_peer(table, node, wait.link);
        if (net_bus_on(table->net, node, wait.link)) { /* the peer goes with this lane */
            wait.peer = stored->flags & addressed ? node_table_find(table, stored->peer) : NET_NONE;
            left &= ~addressed;
        }
        if (has_unknown_peer(table, node, wait.link))
            wait.kind = WAIT_UNKNOWN;
        ok = ok && array_push(&table->waits, wait);
    }
    ok = ok && add_locals(table, wait, stored->flags, locals);
    wait.link = NET_NONE;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (left & flags[i].flag) {
            const bool is_merged = flags[i].has_peer && stored->flags & VPMT_WAIT_MERGED;
            wait.kind = is_merged ? WAIT_UNKNOWN : flags[i].kind;
            wait.peer =
                flags[i].has_peer && !is_merged ? node_table_find(table, stored->peer) : NET_NONE;
            ok = ok && array_push(&table->waits, wait);
        }
    }
    return ok;
}

bool waits_add_endless(struct node_table *table, struct names *texts, struct run_wait model,
                       const struct vpmt_wait *stored)
{
    model.kind = WAIT_FOREVER;
    model.link = model.peer = NET_NONE;
    model.source = place_text(texts, &stored->place);
    return array_push(&table->waits, model);
}
