#include "host/analysis/time/attribution.h"

#include "host/analysis/time/fitting.h"
#include "host/analysis/time/lost_path.h"

#include <stdlib.h>

/* What is assumed of a bin, before its samples are seen, counts as so many of them. */
#define PRIOR_SAMPLES 0.05

/* The weight of an entry where it cannot have run, in case the clocks or the logs are a little off.
 */
#define UNLIKELY 1e-6

#define SURE_DEVIATIONS 3 /* of a count of samples */
#define HARDLY 0.01       /* of an entry's usual rate */
#define LEAST_SHARE 1e-6  /* of a bin; a smaller one is not kept */

/* One node's. Both tables have a column for each entry. */
struct attributor {
    struct attribution *attribution;
    const struct bins *bins;
    const struct event_graph *graph;
    uint32_t node;
    const struct node_profile *own;
    const struct profile_entry *entries;
    struct fitting periods;
    struct fitting bursts; /* by rank, and then a row for the rest of the detail */
};

static double overlap(struct interval time, const struct profile_entry *entry)
{
    const struct interval both = interval_meet(time, (struct interval){entry->first, entry->last});
    return both.start <= both.end ? (double)(both.end - both.start) + 1 : 0;
}

/* Its share of that time, if it ran evenly from its first sample to its last. */
static double even_share(struct interval time, const struct profile_entry *entry)
{
    return overlap(time, entry) / ((double)(entry->last - entry->first) + 1) + UNLIKELY;
}

static double sum_of(const double *cells, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += cells[i];
    return sum;
}

/* Where a period's samples are too many or too few to be chance, they replace what was assumed. */
static bool correct_by_samples(struct attributor *attributor)
{
    const struct profile *profile = &attributor->graph->run->profile;
    struct fitting *periods = &attributor->periods, counts;
    if (!fitting_open(&counts, periods->rows, periods->columns))
        return false;
    for (uint32_t i = 0; i < attributor->own->sample_count; i++) {
        const struct profile_sample sample =
            profile->samples.items[attributor->own->first_sample + i];
        const size_t period = bins_find_period(attributor->bins, sample.time);
        fitting_row(&counts, period)[sample.entry]++;
        counts.row_sums[period]++;
    }
    for (size_t period = 0; period < periods->rows; period++) {
        const double each = periods->row_sums[period] / fmax(counts.row_sums[period], 1);
        double *cells = fitting_row(periods, period);
        for (size_t i = 0; counts.row_sums[period] > 0 && each > 0 && i < periods->columns; i++) {
            const double seen = fitting_row(&counts, period)[i], expected = cells[i] / each;
            if (fabs(seen - expected) > SURE_DEVIATIONS * sqrt(expected) + 1)
                cells[i] = (seen + PRIOR_SAMPLES) * each;
        }
    }
    fitting_free(&counts);
    fitting_run(periods);
    return true;
}

static bool fit_periods(struct attributor *attributor)
{
    struct fitting *table = &attributor->periods;
    if (!fitting_open(table, attributor->bins->periods.count, attributor->own->entry_count))
        return false;
    for (size_t i = 0; i < table->columns; i++)
        table->column_sums[i] = (double)attributor->entries[i].time;
    double lacking = sum_of(table->column_sums, table->columns), unknown = 1;
    for (size_t period = 0; period < table->rows; period++) {
        const struct interval time = attributor->bins->periods.items[period].time;
        const struct usage usage =
            trace_usage(attributor->graph->trace, attributor->node, time.start, time.end);
        table->row_sums[period] = (double)usage.busy + UNLIKELY;
        fitting_row(table, period)[0] = (double)(time.end - time.start - usage.known);
        lacking -= (double)usage.busy;
        unknown += fitting_row(table, period)[0];
    }
    /* The totals hold also what ran while the logs were full. */
    for (size_t period = 0; period < table->rows; period++) {
        double *cells = fitting_row(table, period);
        table->row_sums[period] += fmax(lacking, 0) * cells[0] / unknown;
        for (size_t i = 0; i < table->columns; i++)
            cells[i] =
                table->column_sums[i] *
                even_share(attributor->bins->periods.items[period].time, &attributor->entries[i]);
    }
    fitting_run(table);
    return table->rows == 1 || correct_by_samples(attributor);
}

#define for_each_burst(burst, bins, node)                                                          \
    for (const struct burst_bin *(burst) = burst_at(bins, (bins)->last_bursts[node]); (burst);     \
         (burst) = burst_at(bins, (burst)->next))

static const struct burst_bin *burst_at(const struct bins *bins, uint32_t number)
{
    return number ? &bins->bursts.items[number - 1] : NULL;
}

/* A brief interrupt's time lies within the bursts of other tasks. */
static bool may_run_in(const struct attributor *attributor, const struct profile_entry *entry,
                       uint32_t task)
{
    return task == NET_NONE || entry->task == NET_NONE || entry->task == task ||
           run_task_of(attributor->graph->run, attributor->node, entry->task)->kind ==
               TASK_INTERRUPT;
}

static void assume_mix(struct attributor *attributor, size_t row, struct interval span,
                       uint32_t task)
{
    const struct fitting *table = &attributor->bursts;
    double *cells = fitting_row(table, row);
    for (size_t i = 0; i < table->columns; i++) {
        const struct profile_entry *entry = &attributor->entries[i];
        const bool is_possible = overlap(span, entry) > 0 && may_run_in(attributor, entry, task);
        cells[i] = table->column_sums[i] * (is_possible ? 1 : UNLIKELY);
    }
    const double factor = PRIOR_SAMPLES / fmax(sum_of(cells, table->columns), UNLIKELY);
    for (size_t i = 0; i < table->columns; i++)
        cells[i] *= factor;
}

static bool fit_bursts(struct attributor *attributor)
{
    const struct bins *bins = attributor->bins;
    const struct profile *profile = &attributor->graph->run->profile;
    const struct burst_bin *newest = burst_at(bins, bins->last_bursts[attributor->node]);
    const size_t rest = newest ? newest->rank + 1 : 0;
    struct fitting *table = &attributor->bursts;
    if (!fitting_open(table, rest + 1, attributor->own->entry_count))
        return false;
    for (size_t i = 0; i < table->columns; i++)
        table->column_sums[i] = fitting_row(&attributor->periods, bins->detail)[i];
    for_each_burst (burst, bins, attributor->node) {
        table->row_sums[burst->rank] = burst->work;
        assume_mix(attributor, burst->rank, burst->span, burst->task);
    }
    table->row_sums[rest] =
        fmax(sum_of(table->column_sums, table->columns) - sum_of(table->row_sums, rest), UNLIKELY);
    assume_mix(attributor, rest, bins->periods.items[bins->detail].time, NET_NONE);
    for (size_t i = attributor->own->first_sample, end = i + attributor->own->sample_count; i < end;
         i++) {
        const struct profile_sample sample = profile->samples.items[i];
        const struct burst_bin *burst =
            bins->of_samples[i] ? &bins->bursts.items[bins->of_samples[i] - bins->first_burst]
                                : NULL;
        if (burst ? may_run_in(attributor, &attributor->entries[sample.entry], burst->task)
                  : bins_find_period(bins, sample.time) == bins->detail)
            fitting_row(table, burst ? burst->rank : rest)[sample.entry]++;
    }
    fitting_run(table);
    return true;
}

static bool keep_share(const struct attributor *attributor, uint32_t bin, size_t column,
                       double time, double work, double on_path)
{
    const struct bin_share share = {bin, (uint32_t)(attributor->own->first_entry + column),
                                    (float)(time / work), (float)on_path, time};
    return time <= LEAST_SHARE * work || array_push(&attributor->attribution->shares, share);
}

static bool keep_bursts(const struct attributor *attributor)
{
    const struct bins *bins = attributor->bins;
    const struct fitting *table = &attributor->bursts;
    bool ok = true;
    for_each_burst (burst, bins, attributor->node) {
        const double *cells = fitting_row(table, burst->rank), work = sum_of(cells, table->columns);
        const uint32_t bin = bins->first_burst + (uint32_t)(burst - bins->bursts.items);
        for (size_t i = 0; ok && i < table->columns; i++)
            ok = keep_share(attributor, bin, i, cells[i], work, burst->critical / burst->work);
    }
    return ok;
}

/* Where the run is like the detail, an entry is on the path as much as it is there. One that is
 * hardly there is so as much as its node. */
static void find_shares_on_path(const struct attributor *attributor, double *shares)
{
    const struct fitting *periods = &attributor->periods, *bursts = &attributor->bursts;
    const double work = fmax(periods->row_sums[attributor->bins->detail], 1);
    const double usual = work / sum_of(periods->row_sums, periods->rows);
    double on_path = 0;
    for_each_burst (burst, attributor->bins, attributor->node)
        on_path += burst->critical;
    for (size_t i = 0; i < bursts->columns; i++) {
        double critical = 0;
        for_each_burst (burst, attributor->bins, attributor->node)
            critical += fitting_row(bursts, burst->rank)[i] * burst->critical / burst->work;
        const bool is_there = bursts->column_sums[i] > HARDLY * usual * periods->column_sums[i];
        shares[i] = fmin(is_there ? critical / bursts->column_sums[i] : on_path / work, 1);
    }
}

static bool keep_periods(const struct attributor *attributor)
{
    const struct bins *bins = attributor->bins;
    const struct fitting *table = &attributor->periods;
    double *on_path = table->scratch;
    int64_t *self = &attributor->attribution->self[attributor->own->first_entry];
    bool ok = true;
    find_shares_on_path(attributor, on_path);
    for (size_t row = 0; row < table->rows; row++) {
        const struct slice *slice = bins->periods.items[row].slice;
        const bool is_like = row == bins->detail || (slice && slice_may_be_like_detail(slice));
        const double *cells = fitting_row(table, row), work = sum_of(cells, table->columns);
        for (size_t i = 0; ok && i < table->columns && bins->periods.items[row].is_in_window; i++) {
            self[i] = time_after(self[i], llround(fmin(cells[i], 0x1p62)));
            ok = keep_share(attributor, bins_of_period(bins, attributor->node, row), i, cells[i],
                            work, is_like ? on_path[i] : 0);
        }
    }
    return ok;
}

static bool attribute_node(struct attribution *attribution, const struct event_graph *graph,
                           uint32_t node)
{
    const struct bins *bins = &attribution->bins;
    const struct node_profile *own = &graph->run->profile.nodes[node];
    struct attributor attributor = {
        attribution, bins, graph,
        node,        own,  .entries = &graph->run->profile.entries.items[own->first_entry]};
    const bool ok = fit_periods(&attributor) && fit_bursts(&attributor) &&
                    keep_periods(&attributor) && keep_bursts(&attributor);
    fitting_free(&attributor.periods);
    fitting_free(&attributor.bursts);
    return ok;
}

static void add_up(struct attribution *attribution)
{
    const struct bins *bins = &attribution->bins;
    for (size_t i = 0; i < attribution->shares.count; i++) {
        const struct bin_share *part = &attribution->shares.items[i];
        if (part->bin >= bins->first_burst)
            continue;
        const int64_t time = llround(fmin(part->time * part->on_path, 0x1p62));
        int64_t *critical = &attribution->critical[part->entry];
        *critical = MIN(time_after(*critical, time), attribution->self[part->entry]);
        if (part->bin % bins->periods.count != bins->detail)
            attribution->from_totals = time_after(attribution->from_totals, time);
    }
}

bool attribution_make(struct attribution *attribution, const struct event_graph *graph,
                      const struct critical_path *path, const struct overview *overview,
                      struct error *error)
{
    const struct profile *profile = &graph->run->profile;
    *attribution = (struct attribution){0};
    if (!profile->nodes)
        return true;
    if (!bins_fill(&attribution->bins, graph, path, overview, error))
        return false;
    attribution->self = calloc(profile->entries.count + 1, sizeof *attribution->self);
    attribution->critical = calloc(profile->entries.count + 1, sizeof *attribution->critical);
    bool ok = attribution->self && attribution->critical;
    for (uint32_t node = 0; ok && node < graph->run->nodes.count; node++)
        ok = profile->nodes[node].entry_count == 0 || attribute_node(attribution, graph, node);
    double unexplained = (double)MAX(MIN(path->from, graph->detail.end) - graph->detail.start, 0);
    if (!ok ||
        !lost_path_estimate(&attribution->shares, &attribution->bins, graph->run, &unexplained))
        return fail_memory(error);
    attribution->unexplained = llround(fmin(unexplained, 0x1p62));
    add_up(attribution);
    return true;
}

void attribution_free(struct attribution *attribution)
{
    free(attribution->self);
    free(attribution->critical);
    free(attribution->shares.items);
    bins_free(&attribution->bins);
    *attribution = (struct attribution){0};
}
