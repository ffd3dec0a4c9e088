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

static bool can_be_matched(const struct decoded_node *decoded, uint32_t link)
{
    if (decoded->boot_count == 0 || link >= VPMT_T_LINKS)
        return false;
    return decoded->config.sample_period && decoded->config.options & VPMT_PAIRED_TRANSFERS &&
           !decoded->reset_count && !decoded->neighbours[link].samples[VPMT_SYNC_BEFORE].round_trip;
}

static double skew_of(const struct decoded_node *decoded)
{
    return sampler_longest_step(&decoded->region->header) * decoded->boots->rate;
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
    if (a == b || wire->is_buffered || !can_be_matched(a, wire->a.link) ||
        !can_be_matched(b, wire->b.link))
        return true;
    if (!tie_channel(a, wire->a.link, b, VPMT_T_LINKS + wire->b.link, ties) ||
        !tie_channel(a, VPMT_T_LINKS + wire->a.link, b, wire->b.link, ties))
        return false;
    if (!is_consistent(ties, a->boots->rate))
        ties->count = 0;
    return true;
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
    /* A setting of the clock is placed only to within half a step. */
    const struct region_header *header = &decoded->region->header;
    const double lost = header->sampler.clock_settings * (sampler_longest_step(header) / 2.0);
    *moment = (struct reading){(double)(stop->time - decoded->boots->from) - stop->latency / 2.0,
                               .error = (stop->latency / 2.0 + 1 + lost) * decoded->boots->rate};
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
