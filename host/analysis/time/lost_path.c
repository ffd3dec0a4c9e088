/* Work after which its node waited for a late peer was not on the path. Of the rest, the busiest
 * node's is taken to be, and the others' fills the time that remains. Without that knowledge, only
 * the work that the totals show to have held a slice up counts. */
#include "host/analysis/time/lost_path.h"

#include <stdlib.h>

/* In a slice: the work that may have been on the path. */
struct candidates {
    double busiest, others;
    double others_share; /* that was */
};

/* NULL unless the share is of such a slice. */
static const struct slice *lost_slice(const struct bins *bins, const struct bin_share *part)
{
    const struct slice *slice = part->bin < bins->first_burst
                                    ? bins->periods.items[part->bin % bins->periods.count].slice
                                    : NULL;
    return slice && !slice_may_be_like_detail(slice) ? slice : NULL;
}

static double share_that_may_hold(const struct run *run, const struct bin_share *part,
                                  const struct slice *slice, uint32_t node)
{
    const struct profile_entry *entry = &run->profile.entries.items[part->entry];
    const double own = fmin(slice->loads[node].own_work * part->share / part->time, 1);
    if (run_node_is_unaligned(&run->nodes.items[node]) && run->nodes.count > 1)
        return 0;
    if (slice->kind == SLICE_IN_TURNS)
        return own;
    if (run->profile.nodes[node].knows_slack)
        return fmin(own, 1 - (double)entry->slack / (double)MAX(entry->time, 1));
    return slice->kind == SLICE_HELD_UP && slice->busiest == node ? own : 0;
}

/* Returns the time that is left over. */
static double fill_slice(struct candidates *work, const struct slice *slice)
{
    const struct slice_load *busiest = &slice->loads[slice->busiest];
    const double room =
        fmax(slice_length(slice) - busiest->transfers - busiest->sleep - work->busiest, 0);
    work->others_share = slice->kind == SLICE_IN_TURNS ? 1 : fmin(room / fmax(work->others, 1), 1);
    return fmax(room - work->others, 0);
}

bool lost_path_estimate(bin_shares *shares, const struct bins *bins, const struct run *run,
                        double *unexplained)
{
    const size_t count = bins->periods.count;
    struct candidates *works = calloc(count, sizeof *works);
    if (!works)
        return false;
    for (size_t i = 0; i < shares->count; i++) {
        struct bin_share *part = &shares->items[i];
        const struct slice *slice = lost_slice(bins, part);
        const uint32_t node = (uint32_t)(part->bin / count);
        if (!slice)
            continue;
        struct candidates *work = &works[part->bin % count];
        part->on_path = (float)share_that_may_hold(run, part, slice, node);
        *(node == slice->busiest ? &work->busiest : &work->others) += part->time * part->on_path;
    }
    for (size_t period = 0; period < count; period++) {
        const struct slice *slice = bins->periods.items[period].slice;
        if (slice && !slice_may_be_like_detail(slice))
            *unexplained += fill_slice(&works[period], slice);
    }
    for (size_t i = 0; i < shares->count; i++) {
        struct bin_share *part = &shares->items[i];
        const struct slice *slice = lost_slice(bins, part);
        if (slice && part->bin / count != slice->busiest)
            part->on_path *= (float)works[part->bin % count].others_share;
    }
    free(works);
    return true;
}
