#include "host/analysis/replay/slices.h"

#include <stdlib.h>

#define EXTRAPOLATION_ERROR 0.1 /* of what a slice gains, where it is like the detail */

/* Of the node that would be busiest, for work and transfers. */
static double greatest_demand(const struct overview *overview, const struct slice *slice,
                              size_t count, const struct node_work *works, double link_factor)
{
    const double length = (double)(slice->time.end - slice->time.start);
    double most = 0;
    for (size_t node = 0; node < count; node++) {
        const struct slice_load load = slice->loads[node];
        const double transfers =
            fmin(overview->nodes[node].transfer_share * length, length - load.most_work);
        const double saved =
            works ? load.most_work * (1 - works[node].after / works[node].before) : 0;
        most = fmax(most, load.most_work - saved + transfers * link_factor);
    }
    return most;
}

/* A slice may hold times that different nodes held up. So a node that was clearly the busiest gains
 * all that it saves, though the totals alone would let another take over sooner. */
static double held_gain(const struct slice *slice, const struct node_work *works,
                        double lower_demand, double room)
{
    const struct node_work busiest = works[slice->busiest];
    const double saved =
        slice->loads[slice->busiest].own_work * (1 - busiest.after / busiest.before);
    return lower_demand <= 0 ? lower_demand
                             : fmin(CLAMP(saved, lower_demand, 2 * lower_demand), room);
}

struct gain slice_gain(const struct time_use *use, const struct speeds *speeds, double detail_gain,
                       const struct node_work *works, const struct slice *slice)
{
    const struct interval detail = use->graph.detail;
    const size_t count = use->graph.run->nodes.count;
    const double length = (double)(slice->time.end - slice->time.start);
    const double covered =
        (double)(MIN(detail.end, use->graph.window.end - use->path.quiet) - detail.start);
    const double like = covered > 0 ? detail_gain * length / covered : 0;
    if (!slice->loads)
        return gain_about(like, 0);
    const double before = greatest_demand(&use->overview, slice, count, NULL, 1);
    const double after = greatest_demand(&use->overview, slice, count, works, speeds->bytes);
    double own_saved = 0, all_saved = 0;
    for (size_t node = 0; node < count; node++) {
        const double part = 1 - works[node].after / works[node].before;
        const double on_links =
            use->overview.nodes[node].transfer_share * length * (1 - speeds->bytes);
        own_saved += slice->loads[node].own_work * part + on_links / 2;
        all_saved += slice->loads[node].most_work * part + on_links;
    }
    const double most = fmin(fmax(all_saved, 0), length - after), least = fmin(all_saved, 0);
    if (slice->kind == SLICE_UNEXPLAINED)
        return (struct gain){fmin(most, 0), fmin(least, most), most, 0};
    const double likely = slice->kind == SLICE_LIKE_DETAIL ? fmin(like, length - after)
                          : slice->kind == SLICE_IN_TURNS
                              ? own_saved
                              : held_gain(slice, works, before - after, length - after);
    if (slice->kind != SLICE_HELD_UP)
        return gain_about(likely, likely * EXTRAPOLATION_ERROR);
    return (struct gain){likely, fmax(least, likely - (length - before)), fmax(most, likely), 0};
}

bool slices_add_gains(const struct time_use *use, const struct speeds *speeds, double detail_gain,
                      struct gain *gain)
{
    struct node_work *works = use->overview.is_needed ? speeds_weigh(speeds, &use->graph) : NULL;
    *gain = gain_about(detail_gain, 0);
    for (size_t i = 0; (works || !use->overview.is_needed) && i < use->overview.slices.count; i++) {
        const struct gain part =
            slice_gain(use, speeds, detail_gain, works, &use->overview.slices.items[i]);
        gain->likely += part.likely;
        gain->least += part.least;
        gain->most += part.most;
    }
    const bool ok = works || !use->overview.is_needed;
    free(works);
    return ok;
}
