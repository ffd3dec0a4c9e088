#include "host/collect/clocks/sampled.h"

#include "host/collect/clocks/match.h"
#include "host/collect/decode/processes.h"
#include "host/collect/region/sampler.h"

#include <math.h>
#include <stdlib.h>
#include <vpmt/transputer.h>

/* How far apart unaligned nodes are taken to have started, in ns. */
#define ASSUMED_START_SKEW 500e6

#define PERIODS_TO_SETTLE 64

/* In ns: from a node's last byte of code until its monitor runs, and the widest tie of use. */
#define MOST_STARTUP 5e6
#define MOST_START_ERROR 50e6

static bool can_be_matched(const struct decoded_node *decoded, uint32_t link)
{
    if (decoded->boot_count == 0 || link >= VPMT_T_LINKS)
        return false;
    return decoded->config.sample_period && decoded->config.options & VPMT_PAIRED_TRANSFERS &&
           !decoded->reset_count && !decoded->neighbours[link].samples[VPMT_SYNC_BEFORE].round_trip;
}

static bool can_be_tied(const struct node_table *table, const struct net_wire *wire)
{
    return wire->a.node != wire->b.node && !wire->is_buffered &&
           can_be_matched(&table->nodes.items[wire->a.node], wire->a.link) &&
           can_be_matched(&table->nodes.items[wire->b.node], wire->b.link);
}

static double skew_of(const struct decoded_node *decoded)
{
    return sampler_longest_step(&decoded->region->header) * decoded->boots->rate;
}

/* In ns. A setting of the clock is placed only to within half a step. */
static double time_lost(const struct decoded_node *decoded)
{
    return decoded->region->header.sampler.clock_settings * skew_of(decoded) / 2;
}

static bool list_ends(const struct decoded_node *decoded, uint32_t lane, moment_list *ends)
{
    struct log_reader reader;
    log_open(&reader, decoded->region, &decoded->summary.banks->links.log);
    for (uint32_t old = reader.state; log_next(&reader); old = reader.state)
        if ((old & ~reader.state) >> lane & 1 &&
            !array_push(ends, (double)(reader.time - decoded->boots->from) * decoded->boots->rate))
            return false;
    return true;
}

static bool tie_channel(const struct decoded_node *a, uint32_t a_lane, const struct decoded_node *b,
                        uint32_t b_lane, struct sampled_ties *ties)
{
    moment_list near = {0}, far = {0};
    struct match match;
    const bool ok = list_ends(a, a_lane, &near) && list_ends(b, b_lane, &far) &&
                    match_ends(&near, &far, fmax(skew_of(a), skew_of(b)), &match);
    for (size_t i = 0; ok && match.is_found && i < COUNT_OF(match.points); i++)
        ties->items[ties->count++] = (struct reading){match.points[i].near / a->boots->rate,
                                                      match.points[i].far, match.points[i].error};
    free(near.items);
    free(far.items);
    return ok;
}

/* Whether two steady clocks could have given all the readings. */
static bool is_consistent(const struct sampled_ties *ties, double rate)
{
    const struct reading *const end = ties->items + ties->count;
    for (const struct reading *a = ties->items; a < end; a++) {
        for (const struct reading *b = a + 1; b < end; b++) {
            const double apart = (b->ticks - a->ticks) * rate;
            if (fabs(b->ns - a->ns - apart) > a->error + b->error + fabs(apart) * FIT_ASSUMED_DRIFT)
                return false;
        }
    }
    return true;
}

bool sampled_tie_wire(const struct node_table *table, const struct net_wire *wire,
                      struct sampled_ties *ties)
{
    const struct decoded_node *a = &table->nodes.items[wire->a.node];
    const struct decoded_node *b = &table->nodes.items[wire->b.node];
    ties->count = 0;
    if (!can_be_tied(table, wire))
        return true;
    if (!tie_channel(a, wire->a.link, b, VPMT_T_LINKS + wire->b.link, ties) ||
        !tie_channel(a, VPMT_T_LINKS + wire->a.link, b, wire->b.link, ties))
        return false;
    if (!is_consistent(ties, a->boots->rate))
        ties->count = 0;
    return true;
}

static bool may_have_woken(const struct decoded_node *decoded, uint64_t until)
{
    const struct postmortem *found = decoded->postmortem;
    return !found || found->wakes_from > 0 ||
           (found->wakes.count > 0 && found->wakes.items[0] <= until);
}

/* The ns by which its neighbour is known to have started, or infinity. An ALT leaves a link without
 * a transfer, so only a node that had nothing else to wait for proves one. */
static double first_heard_on(const struct decoded_node *decoded, uint32_t link)
{
    const uint32_t others = ~(1U << link | 1U << (VPMT_T_LINKS + link));
    struct log_reader work, links;
    if (!log_open(&work, decoded->region, &decoded->summary.processor.log) ||
        !log_open(&links, decoded->region, &decoded->summary.banks->links.log) ||
        work.time != links.time)
        return INFINITY;
    uint32_t is_running = work.state, lanes = links.state;
    bool has_work = log_next(&work), has_links = log_next(&links);
    while (has_work || has_links) {
        const uint64_t time =
            MIN(has_work ? work.time : UINT64_MAX, has_links ? links.time : UINT64_MAX);
        const uint64_t seen_at = time + sampler_longest_step(&decoded->region->header);
        if (!is_running && lanes && !(lanes & others))
            return may_have_woken(decoded, seen_at)
                       ? INFINITY
                       : (double)(seen_at - decoded->boots->from) * decoded->boots->rate;
        if (has_work && work.time == time) {
            is_running = work.state;
            has_work = log_next(&work);
        }
        if (has_links && links.time == time) {
            lanes = links.state;
            has_links = log_next(&links);
        }
    }
    return INFINITY;
}

/* How much later than this end's node the other can have started. */
static double most_lead(const struct node_table *table, const struct net_end *end)
{
    const bool is_root = end->node == table->net->host.node;
    return MOST_STARTUP + (is_root ? 0 : first_heard_on(&table->nodes.items[end->node], end->link));
}

bool sampled_tie_starts(const struct node_table *table, const struct net_wire *wire,
                        struct reading *reading)
{
    const struct decoded_node *a = &table->nodes.items[wire->a.node];
    const struct decoded_node *b = &table->nodes.items[wire->b.node];
    if (!can_be_tied(table, wire))
        return false;
    const double earliest = -most_lead(table, &wire->a), latest = most_lead(table, &wire->b);
    *reading = (struct reading){0, (earliest + latest) / 2,
                                (latest - earliest) / 2 + time_lost(a) + time_lost(b)};
    return reading->error <= MOST_START_ERROR;
}

static bool is_sampled(const struct decoded_node *decoded)
{
    return decoded->boot_count > 0 && decoded->config.sample_period;
}

enum stop_signal sampled_find_stop(const struct decoded_node *decoded, struct reading *moment)
{
    if (!is_sampled(decoded) || !decoded->postmortem || !decoded->postmortem->stop.time)
        return STOPPED_ALONE;
    const struct postmortem_stop *stop = &decoded->postmortem->stop;
    *moment = (struct reading){(double)(stop->time - decoded->boots->from) - stop->latency / 2.0,
                               .error = (stop->latency / 2.0 + 1) * decoded->boots->rate +
                                        time_lost(decoded)};
    return stop->signal;
}

static int64_t doubt_of(const struct decoded_node *decoded)
{
    const struct boot *boot = &decoded->boots[decoded->boot_count - 1];
    return (int64_t)(boot->is_aligned ? fmin(boot->error, 0x1p60) : ASSUMED_START_SKEW / 2);
}

int64_t sampled_first_freeze(const struct node_table *table)
{
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < table->nodes.count; i++) {
        const struct decoded_node *decoded = &table->nodes.items[i];
        if (is_sampled(decoded) && decoded->frozen)
            first = MIN(first, decoded_time(decoded, decoded->summary.end) - doubt_of(decoded));
    }
    return first;
}

bool sampled_wait_is_in_doubt(const struct decoded_node *decoded, int64_t first_freeze)
{
    if (!is_sampled(decoded) || processes_are_known(decoded))
        return false;
    const uint64_t period = decoded->config.sample_period;
    const uint64_t settled = decoded->summary.last_event + PERIODS_TO_SETTLE * period;
    return settled > decoded->summary.end ||
           decoded_time(decoded, settled) + doubt_of(decoded) > first_freeze;
}
