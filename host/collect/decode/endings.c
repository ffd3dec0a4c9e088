#include "host/collect/decode/endings.h"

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
static enum wait_role role_of(uint32_t what)
{
    if (what & VPMT_WAIT_CLIENT)
        return ROLE_CLIENT;
    if (what & VPMT_WAIT_LISTENER)
        return ROLE_LISTENER;
    return what & VPMT_WAIT_SERVER ? ROLE_SERVER : ROLE_UNKNOWN;
}

/* With no description, only a clock sample makes a wire. A link that was used has one anyway. */
static bool has_unknown_peer(const struct node_table *table, uint32_t node, uint32_t link)
{
    const struct transfers *transfers = table->nodes.items[node].summary.transfers;
    return !table->is_described && node_table_link_peer(table, node, link) == NET_NONE &&
           transfers[link].count + transfers[VPMT_BANK_LINKS + link].count > 0;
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
                            .is_any = stored->what & (VPMT_WAIT_ANY | VPMT_WAIT_ARRIVING),
                            .source = place_text(texts, &stored->place),
                            .role = role_of(stored->what)};
    bool ok = true;
    for (uint32_t lane = 0; lane < LOG_MOST_LANES; lane++) {
        if (stored->what >> VPMT_LINK_CLOCK_BITS >> lane & 1) {
            wait.kind = lane < VPMT_BANK_LINKS ? WAIT_SEND : WAIT_RECEIVE;
            wait.link = lane % VPMT_BANK_LINKS;
            wait.peer = node_table_link_peer(table, node, wait.link);
            if (has_unknown_peer(table, node, wait.link))
                wait.kind = WAIT_UNKNOWN;
            ok = ok && array_push(&table->waits, wait);
        }
    }
    wait.link = NET_NONE;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (stored->what & flags[i].flag) {
            const bool is_merged = flags[i].has_peer && stored->what & VPMT_WAIT_MERGED;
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
    const struct vpmt_region *header = &decoded->region->header;
    /* Firmware that declares no waits has only its link bits, and any of them may be enough. */
    const struct vpmt_wait links = {
        decoded->summary.link_lanes << VPMT_LINK_CLOCK_BITS | VPMT_WAIT_ANY, VPMT_NO_PEER, {0, ""}};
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
        const struct vpmt_region *header = &decoded->region->header;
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
