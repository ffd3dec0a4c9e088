/* A slice that is like the detail gains as the replay does. Any other is judged by its totals,
 * which also set the bounds for both. */
#include "host/analysis/replay/slices.h"

#include "host/analysis/replay/demand.h"
#include "host/analysis/replay/trend.h"
#include "host/analysis/replay/workers.h"

#include <stdlib.h>

#define DETAIL_ERROR 0.05 /* of what a slice gains, where it is like the detail */
#define TURNS_ERROR 0.1   /* likewise, where the nodes take turns */
#define NEAR_DETAIL 0.3   /* the mismatch up to which the replay still says something */
#define SATURATED 0.85    /* the load of a node or a line that sets the length of the whole run */

struct judge {
    const struct time_use *use;
    const struct speeds *speeds;
    struct node_work *works;
    struct gain trend; /* its range is infinite if it is of no use */
};

static struct gain keep_within(struct gain gain, struct gain bounds)
{
    return (struct gain){CLAMP(gain.likely, bounds.least, bounds.most),
                         CLAMP(gain.least, bounds.least, bounds.most),
                         CLAMP(gain.most, bounds.least, bounds.most), gain.doubts};
}

/* A faster node may crowd others out of a bus or a server, which only the replay shows. */
static struct demand find_demand(const struct judge *judge, const struct slice *slice)
{
    struct demand demand = demand_find(judge->use, judge->speeds, judge->works, slice);
    if (demand.bounds.least == 0 && demand.strongest > 0 && judge->trend.most < 0)
        demand.bounds.least = judge->trend.least * slice_length(slice);
    return demand;
}

static struct gain gain_by_detail(const struct judge *judge, const struct slice *slice,
                                  double strongest)
{
    const struct gain trend = judge->trend;
    const double length = slice_length(slice);
    const double error = fabs(trend.likely) * DETAIL_ERROR + slice->mismatch * strongest / 2;
    return (struct gain){trend.likely * length, (trend.least - error) * length,
                         .most = (trend.most + error) * length};
}

static struct gain judge_slice(const struct judge *judge, const struct slice *slice)
{
    if (!slice->loads)
        return gain_about(judge->trend.likely * slice_length(slice), 0);
    const struct demand demand = find_demand(judge, slice);
    if (slice->kind == SLICE_IN_TURNS)
        return keep_within(gain_about(demand.in_turns, demand.in_turns * TURNS_ERROR),
                           demand.bounds);
    struct gain gain = keep_within(demand.estimate, demand.bounds);
    if (isinf(judge->trend.most) ||
        !function_speeds_are_like_detail(&judge->speeds->functions, judge->use->graph.run, slice))
        return gain;
    const struct gain by_detail =
        keep_within(gain_by_detail(judge, slice, demand.strongest), demand.bounds);
    if (slice->kind == SLICE_LIKE_DETAIL)
        return by_detail;
    if (slice->is_unknown)
        return (struct gain){by_detail.likely, demand.bounds.least, .most = demand.bounds.most};
    gain.likely += exp(-2 * slice->mismatch / NEAR_DETAIL) * (by_detail.likely - gain.likely);
    gain.least = fmin(gain.least, slice->mismatch < NEAR_DETAIL ? by_detail.likely : gain.likely);
    return gain;
}

/* A node that need not keep step with the rest can make up in one slice for what it loses in
 * another, so then the window is also judged as one. */
static struct gain judge_whole(const struct judge *judge, struct gain sum)
{
    const struct overview *overview = &judge->use->overview;
    const struct demand demand = find_demand(judge, &overview->whole);
    const struct gain as_one = keep_within(demand.estimate, demand.bounds);
    if (overview->has_early_finish)
        sum.most = fmax(sum.most, as_one.most);
    if (overview->has_early_finish && demand.busiest >= SATURATED * slice_length(&overview->whole))
        sum = (struct gain){as_one.likely, fmin(sum.least, as_one.least), .most = sum.most};
    return keep_within(sum, demand.bounds);
}

bool slices_add_gains(const struct time_use *use, const struct speeds *speeds, const int64_t *times,
                      double detail_gain, struct gain *gain, double *parts)
{
    const struct overview *overview = &use->overview;
    const struct slice *slices = overview->slices.items;
    struct judge judge = {use, speeds,
                          overview->is_needed ? speeds_weigh(speeds, &use->graph) : NULL,
                          trend_measure(use, times, detail_gain)};
    if (overview->is_needed && !judge.works)
        return false;
    if (judge.works && (workers_share(judge.works, use) || overview->habits.doubts_sleep))
        judge.trend = gain_about(0, INFINITY);
    struct gain sum = gain_about(detail_gain, 0);
    double length = 0;
    for (size_t i = 0; i < overview->slices.count; i++) {
        const struct gain part = judge_slice(&judge, &slices[i]);
        sum.likely += part.likely;
        sum.least += part.least;
        sum.most += part.most;
        length += slice_length(&slices[i]);
        if (parts)
            parts[i] = part.likely;
    }
    *gain = judge.works ? judge_whole(&judge, sum) : sum;
    for (size_t i = 0; parts && length > 0 && i < overview->slices.count; i++)
        parts[i] += (gain->likely - sum.likely) * slice_length(&slices[i]) / length;
    free(judge.works);
    return true;
}
