#include "host/collect/output/run_description.h"

#include "base/units.h"
#include "host/collect/clocks/sampled.h"
#include "host/collect/output/events.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char *place_text(struct run *run, const struct vpmt_place *place)
{
    struct region_text source = region_text_end(place->text);
    if (!source.text[0] && place->address)
        snprintf(source.text, sizeof source.text, "0x%" PRIx32, place->address);
    return names_keep(&run->texts, source.text);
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
    const struct transfers *transfers = table->members.items[node].summary.transfers;
    return !table->is_described && node_table_link_peer(table, node, link) == NET_NONE &&
           transfers[link].count + transfers[VPMT_LINKS + link].count > 0;
}

static bool add_wait(struct run *run, const struct node_table *table, uint32_t node,
                     uint32_t process, const struct vpmt_wait *stored)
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
                            .source = place_text(run, &stored->place),
                            .role = role_of(stored->what)};
    bool ok = true;
    for (uint32_t lane = 0; lane < LOG_MOST_LANES; lane++) {
        if (stored->what >> VPMT_LINK_CLOCK_BITS >> lane & 1) {
            wait.kind = lane < VPMT_LINKS ? WAIT_SEND : WAIT_RECEIVE;
            wait.link = lane % VPMT_LINKS;
            wait.peer = node_table_link_peer(table, node, wait.link);
            if (has_unknown_peer(table, node, wait.link))
                wait.kind = WAIT_UNKNOWN;
            ok = ok && array_push(&run->waits, wait);
        }
    }
    wait.link = NET_NONE;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (stored->what & flags[i].flag) {
            const bool is_merged = flags[i].has_peer && stored->what & VPMT_WAIT_MERGED;
            wait.kind = is_merged ? WAIT_UNKNOWN : flags[i].kind;
            wait.peer =
                flags[i].has_peer && !is_merged ? node_table_find(table, stored->peer) : NET_NONE;
            ok = ok && array_push(&run->waits, wait);
        }
    }
    return ok;
}

static bool add_waits(struct run *run, const struct node_table *table, uint32_t node,
                      bool is_in_doubt)
{
    const struct member *member = &table->members.items[node];
    const struct vpmt_region *header = &member->region->header;
    /* Firmware that declares no waits has only its link bits, and any of them may be enough. */
    const struct vpmt_wait links = {
        member->summary.link_lanes << VPMT_LINK_CLOCK_BITS | VPMT_WAIT_ANY, VPMT_NO_PEER, {0, ""}};
    struct run_node *result = &run->nodes.items[node];
    result->first_wait = run->waits.count;
    bool ok = header->wait_count > 0 || add_wait(run, table, node, 0, &links);
    for (uint32_t i = 0; i < header->wait_count; i++)
        ok = ok && add_wait(run, table, node, i, &header->waits[i]);
    if (ok && is_in_doubt)
        ok = array_push(&run->waits,
                        (struct run_wait){WAIT_UNKNOWN, 0, true, NET_NONE, NET_NONE, .source = ""});
    if (ok && header->wait_count > 0 && run->waits.count == result->first_wait)
        ok = array_push(&run->waits,
                        (struct run_wait){WAIT_FOREVER, 0, false, NET_NONE, NET_NONE,
                                          .source = place_text(run, &header->waits[0].place)});
    result->wait_count = run->waits.count - result->first_wait;
    return ok;
}

/* What it was reset out of is often the fault. */
static const char *reset_reason(struct run *run, const struct member *member)
{
    const struct summary *summary = &member->summary;
    const uint64_t long_wait = member->region->header.config.clock_hz / 4;
    if (!summary->link_lanes || !summary->last_link_change || member->boot_count == 0 ||
        summary->end - summary->last_link_change < long_wait)
        return names_keep(&run->texts, "it was reset");
    const unsigned lane = (unsigned)__builtin_ctz(summary->link_lanes);
    char reason[96];
    snprintf(reason, sizeof reason, "it was reset, and had waited to %s on link %u since %s",
             lane < VPMT_LINKS ? "send" : "receive", lane % VPMT_LINKS,
             format_time(MAX(0, member_time(member, summary->last_link_change))).text);
    return names_keep(&run->texts, reason);
}

/* Firmware that declares no waits may wake for other things while it waits on a link. */
static uint64_t ending_ticks(const struct member *member, enum node_status status)
{
    const struct summary *summary = &member->summary;
    const struct vpmt_region *header = &member->region->header;
    const bool is_by_links = status == NODE_BLOCKED && header->wait_count == 0 &&
                             summary->last_link_change && !header->logs[VPMT_LINK_LOG].full;
    return is_by_links ? summary->last_link_change : summary->last_event;
}

static bool describe_status(struct run *run, const struct node_table *table, uint32_t node,
                            bool is_in_doubt)
{
    const struct member *member = &table->members.items[node];
    const struct vpmt_region *header = &member->region->header;
    struct run_node *result = &run->nodes.items[node];
    if (header->frozen || header->status == VPMT_HALTED)
        /* The runtime cuts a reason one byte short of the field. */
        result->reason =
            names_keep(&run->texts, region_text_of(header->reason, sizeof header->reason - 1).text);
    if (header->status == VPMT_FINISHED) {
        result->status = NODE_FINISHED;
    } else if (member_has_stopped(member)) {
        result->status = NODE_HALTED;
        result->source = place_text(run, &header->halt);
        if (header->frozen == VPMT_FROZEN_BY_RESET)
            result->reason = reset_reason(run, member);
    } else {
        if (!member->summary.is_running && !add_waits(run, table, node, is_in_doubt))
            return false;
        result->status = result->wait_count > 0 ? NODE_BLOCKED : NODE_RUNNING;
        if (result->status == NODE_RUNNING)
            result->source = place_text(run, &header->halt);
    }
    if (result->status != NODE_RUNNING && member->boot_count > 0)
        result->since = MAX(0, member_time(member, ending_ticks(member, result->status)));
    else if (header->frozen == VPMT_FROZEN_BY_PROGRAM && member->boot_count > 0)
        result->since = MAX(0, member_time(member, member->summary.end));
    if (member->boot_count > 0)
        result->log_end = MAX(0, member_time(member, member->summary.end));
    result->has_lost_tick = member->summary.gaps.at_end && !member_has_stopped(member);
    return true;
}

static struct run_traffic traffic(const struct member *member, enum vpmt_direction direction)
{
    const struct vpmt_region *header = &member->region->header;
    const struct vpmt_traffic *counted = &header->traffic[direction];
    /* The runtime sends no empty message, so one of the two is then damaged. */
    if (region_is_of_runtime(header) && vpmt_wide_get(&counted->bytes) > 0 &&
        vpmt_wide_get(&counted->messages) > vpmt_wide_get(&counted->bytes))
        return (struct run_traffic){RUN_UNKNOWN, RUN_UNKNOWN};
    if (header->config.options & VPMT_COUNTS_TRAFFIC)
        return (struct run_traffic){
            (int64_t)MIN(vpmt_wide_get(&counted->messages), LOG_LATEST_TIME),
            (int64_t)MIN(vpmt_wide_get(&counted->bytes), LOG_LATEST_TIME)};
    if (header->logs[VPMT_LINK_LOG].full || header->config.sample_period)
        return (struct run_traffic){RUN_UNKNOWN, RUN_UNKNOWN};
    int64_t messages = 0;
    for (uint32_t link = 0; link < VPMT_LINKS; link++)
        messages += member->summary.transfers[direction * VPMT_LINKS + link].count;
    return (struct run_traffic){messages, RUN_UNKNOWN};
}

static void describe_clock(struct run_node *result, const struct member *member)
{
    const struct vpmt_config *config = &member->region->header.config;
    result->tick = (int64_t)ceil(1e9 / config->clock_hz);
    result->sample_period = (int64_t)ceil(1e9 / config->clock_hz * config->sample_period);
    bool is_aligned = member->boot_count > 0;
    double error = 0;
    for (uint32_t i = 0; i < member->boot_count; i++) {
        is_aligned &= member->boots[i].is_aligned;
        error = fmax(error, member->boots[i].error);
    }
    if (is_aligned)
        result->clock_error = (int64_t)ceil(fmin(error, 0x1p60)) + result->tick;
}

static bool is_transferring(const struct node_table *table, uint32_t node, uint32_t link)
{
    const struct net_end far = net_peer(table->net, node, link);
    return far.node != NET_NONE && table->members.items[far.node].region &&
           !member_has_stopped(&table->members.items[far.node]) &&
           table->members.items[far.node].summary.link_lanes >> (VPMT_LINKS + far.link) & 1;
}

/* Whether the node would have gone on by itself, had it not been frozen. */
static bool is_live(const struct run *run, const struct node_table *table, uint32_t node)
{
    const struct run_node *result = &run->nodes.items[node];
    bool live = result->status == NODE_RUNNING || result->has_lost_tick;
    for (size_t i = 0; i < result->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[result->first_wait + i];
        live |= wait->kind == WAIT_TIMER || wait->kind == WAIT_ARRIVAL ||
                (wait->kind == WAIT_SEND && wait->link != NET_NONE &&
                 is_transferring(table, node, wait->link));
    }
    return live;
}

static const char *origin(uint32_t options, bool is_sampled)
{
    if (is_sampled)
        return "sampled";
    if (options & VPMT_OBSERVED)
        return "observed";
    return options & VPMT_SIMULATED ? RUN_ORIGIN_SIMULATED : RUN_ORIGIN_MEASURED;
}

bool outcome_describe(struct run *run, const struct node_table *table, struct error *error)
{
    if (!run_from_net(run, table->net, error))
        return false;
    const int64_t first_freeze = sampled_first_freeze(table);
    uint32_t options = 0;
    bool is_sampled = false;
    run->is_reproducible = true;
    for (uint32_t node = 0; node < table->members.count; node++) {
        const struct member *member = &table->members.items[node];
        struct run_node *result = &run->nodes.items[node];
        if (!member->region) {
            result->reason =
                names_keep(&run->texts, node_table_is_unmonitored(table, node) ? RUN_NOT_MONITORED
                                                                               : member->problem);
            continue;
        }
        const bool is_in_doubt = sampled_wait_is_in_doubt(member, first_freeze);
        if (!describe_status(run, table, node, is_in_doubt))
            return fail_memory(error);
        describe_clock(result, member);
        options |= member->region->header.config.options;
        run->is_reproducible &=
            member->region->mapped && member->region->header.config.options & VPMT_SIMULATED;
        is_sampled |= result->sample_period > 0;
        result->resets = member->region->header.reset_count;
        result->sent = traffic(member, VPMT_SENT);
        result->received = traffic(member, VPMT_RECEIVED);
        const uint64_t end = is_in_doubt || is_live(run, table, node) ? member->summary.end
                                                                      : member->summary.last_event;
        if (member->boot_count > 0)
            run->duration = MAX(run->duration, member_time(member, end));
    }
    for (uint32_t node = 0; node < table->members.count; node++)
        events_find_range(&run->nodes.items[node], &table->members.items[node], run->duration);
    run->origin = names_keep(&run->texts, origin(options, is_sampled));
    run->freezes_in_turn = !is_sampled && !(options & (VPMT_SIMULATED | VPMT_MPI_RANK));
    return !run->texts.failed || fail_memory(error);
}
