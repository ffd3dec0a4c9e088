#include "host/analysis/replay/function_speeds.h"

#include <stdlib.h>
#include <string.h>

#define UNLIKE 0.25 /* of the largest change to any node's load */
#define LEAST_FACTOR 1e-9

static size_t count_bins(const struct bins *bins)
{
    return bins->first_burst + bins->bursts.count;
}

bool function_speeds_open(struct function_speeds *speeds, const struct run *run,
                          const struct attribution *attribution)
{
    if (speeds->attribution)
        return true;
    const size_t count = run->profile.entries.count;
    *speeds =
        (struct function_speeds){attribution, malloc((count + 1) * sizeof(double)),
                                 malloc(count_bins(&attribution->bins) * sizeof(double)),
                                 malloc(run->nodes.count * sizeof(double)),
                                 .saved = malloc(attribution->bins.periods.count * sizeof(double))};
    for (size_t i = 0; speeds->entries && i < count; i++)
        speeds->entries[i] = 1;
    return speeds->entries && speeds->bins && speeds->nodes && speeds->saved;
}

void function_speeds_free(struct function_speeds *speeds)
{
    free(speeds->entries);
    free(speeds->bins);
    free(speeds->nodes);
    free(speeds->saved);
    *speeds = (struct function_speeds){0};
}

void function_speeds_weigh(struct function_speeds *speeds, const struct run *run)
{
    const struct attribution *attribution = speeds->attribution;
    for (size_t bin = 0; bin < count_bins(&attribution->bins); bin++)
        speeds->bins[bin] = 1;
    memset(speeds->saved, 0, attribution->bins.periods.count * sizeof *speeds->saved);
    for (size_t i = 0; i < attribution->shares.count; i++) {
        const struct bin_share part = attribution->shares.items[i];
        speeds->bins[part.bin] =
            fmax(speeds->bins[part.bin] + part.share * (speeds->entries[part.entry] - 1), 0);
        if (part.bin < attribution->bins.first_burst)
            speeds->saved[part.bin % attribution->bins.periods.count] +=
                part.time * part.on_path * (1 - speeds->entries[part.entry]);
    }
    double variance = 0;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const struct node_profile *own = &run->profile.nodes[node];
        double work = 0, saved = 0, squares = 0, critical = 0;
        for (size_t i = own->first_entry; i < own->first_entry + own->entry_count; i++) {
            const double saving = 1 - speeds->entries[i];
            work += (double)attribution->self[i];
            saved += (double)attribution->self[i] * saving;
            critical += (double)attribution->critical[i] * saving;
            squares += (double)attribution->critical[i] * saving * saving;
        }
        speeds->nodes[node] = fmax(1 - saved / fmax(work, 1), LEAST_FACTOR);
        variance += fmax(squares - critical * critical / fmax(work, 1), 0) * (double)own->period;
    }
    speeds->error = 2 * sqrt(variance);
}

static double factor_in(const struct function_speeds *speeds, uint32_t node, size_t period)
{
    return speeds->bins[bins_of_period(&speeds->attribution->bins, node, period)];
}

double function_speeds_in_slice(const struct function_speeds *speeds, uint32_t node,
                                const struct slice *slice)
{
    if (!speeds->attribution)
        return 1;
    const struct bins *bins = &speeds->attribution->bins;
    const size_t period = bins_find_period(bins, slice->time.start);
    return bins->periods.items[period].slice == slice
               ? factor_in(speeds, node, period) / speeds->nodes[node]
               : 1;
}

double function_speeds_saving(const struct function_speeds *speeds, const struct slice *slice)
{
    const struct bins *bins = &speeds->attribution->bins;
    double saved = 0;
    for (size_t i = 0; i < bins->periods.count; i++) {
        const struct interval time = bins->periods.items[i].time;
        if (slice->time.start <= time.start && time.start < slice->time.end)
            saved += speeds->saved[i];
    }
    return saved;
}

bool function_speeds_are_like_detail(const struct function_speeds *speeds, const struct run *run,
                                     const struct slice *slice)
{
    if (!speeds->attribution)
        return true;
    const struct bins *bins = &speeds->attribution->bins;
    const size_t period = bins_find_period(bins, slice->time.start);
    double change = 0, difference = 0;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const double here = factor_in(speeds, node, period), work = slice->loads[node].own_work;
        const double usual = factor_in(speeds, node, bins->detail);
        change = fmax(change, work * fmax(fabs(1 - here), fabs(1 - usual)));
        difference = fmax(difference, work * fabs(here - usual));
    }
    return difference <= UNLIKE * change;
}
