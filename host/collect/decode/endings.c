#include "host/collect/decode/endings.h"

#include "host/trace/model/span.h"

#include <inttypes.h>
#include <stdio.h>

static const char *place_text(struct names *texts, const struct vpmt_place *place)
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

static bool add_wait(struct node_table *table, struct names *texts, uint32_t node, uint32_t process,
                     const struct vpmt_wait *stored)
{
    static const struct {
        enum vpmt_wait_flag flag;
        enum wait_kind kind;
        bool has_peer;
    } flags[] = {
        {VPMT_WAIT_SEND, WAIT_SEND, true},           {VPMT_WAIT_RECEIVE, WAIT_RECEIVE, true},
        {VPMT_WAIT_TIMER, WAIT_TIMER, false},        {VPMT_WAIT_LOCAL, WAIT_LOCAL, false},
        {VPMT_WAIT_COLLECTIVE, WAIT_UNKNOWN, false}, {VPMT_WAIT_ARRIVING, WAIT_ARRIVAL, false}};
    struct run_wait wait = {.process = process,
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

static bool add_waits(struct node_table *table, struct names *texts, uint32_t node)
{
    struct decoded_node *decoded = &table->nodes.items[node];
    const struct region_header *header = &decoded->region->header;
    /* Firmware that declares no waits has only its link bits, and any of them may be enough. */
    const uint64_t lanes = decoded->summary.link_lanes;
    const bool has_more = decoded->has_unlogged || decoded->summary.damage & DAMAGED_LINKS;
    const struct vpmt_wait links = {{(uint32_t)lanes, (uint32_t)(lanes >> 32)},
                                    VPMT_WAIT_ANY | (has_more ? WAIT_OF_UNKNOWN_KIND : 0),
                                    .peer = VPMT_NO_PEER};
    decoded->first_wait = table->waits.count;
    bool ok = header->wait_count > 0 || add_wait(table, texts, node, 0, &links);
    for (uint32_t i = 0; i < header->wait_count; i++)
        ok = ok && add_wait(table, texts, node, i, &header->waits[i]);
    if (ok && header->wait_count > 0 && table->waits.count == decoded->first_wait)
        ok = array_push(&table->waits,
                        (struct run_wait){WAIT_FOREVER, 0, false, NET_NONE, NET_NONE,
                                          .source = place_text(texts, &header->waits[0].place)});
    decoded->wait_count = table->waits.count - decoded->first_wait;
    return ok;
}

bool endings_decode(struct node_table *table, struct names *texts)
{
    for (uint32_t node = 0; node < table->nodes.count; node++) {
        struct decoded_node *decoded = &table->nodes.items[node];
        if (!decoded->region)
            continue;
        const struct region_header *header = &decoded->region->header;
        if (decoded->status == NODE_RUNNING && !decoded->summary.is_running &&
            !add_waits(table, texts, node))
            return false;
        if (decoded->wait_count > 0)
            decoded->status = NODE_BLOCKED;
        decoded->reason = decoded->place = "";
        if (decoded->frozen ||
            decoded->status == NODE_HALTED) /* the runtime cuts it a byte short */
            decoded->reason =
                names_keep(texts, region_text_of(header->reason, sizeof header->reason - 1).text);
        if (decoded->status == NODE_RUNNING || decoded->status == NODE_HALTED)
            decoded->place = place_text(texts, &header->halt);
    }
    return !texts->failed;
}
