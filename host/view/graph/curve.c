#include "host/view/graph/curve.h"

enum {
    FEWEST_POINTS = 201,
    WHOLE_RUN_BUDGET = 1 << 23, /* points over all nodes, so that a large network opens quickly */
};

/* Work is counted, not timed, so that every machine draws the same frames. */
enum {
    COST_OF_SPAN = 3,
    COST_OF_POINT = 4,
    COST_OF_MOVE = 10,
    COST_OF_JUMP = 24,
    FRAME_BUDGET = 1 << 21,
};

/* A prime above any count of nodes, so its multiples reach each node once. */
#define SCATTER UINT64_C(2654435761)

/* The least span of a fitted scale, so that noise on a flat curve is not magnified. */
#define LEAST_RISE 0.02 /* of a peak above its mean */
#define LEAST_FIT 0.04

/* One node's totals at the two ends of a sliding stretch, and what reading them has cost. */
struct slider {
    const struct trace *trace;
    uint32_t node;
    struct tally tail, head;
    size_t cost;
};

static inline struct usage slide(struct slider *slider, struct tally *tally, int64_t time)
{
    const struct tally_step step = tally_move(tally, slider->trace, slider->node, time);
    slider->cost += step.spans * COST_OF_SPAN + (step.spans > 0 ? COST_OF_MOVE : 0) +
                    (step.has_jumped ? COST_OF_JUMP : 0);
    return tally_until(tally, time);
}

static inline double efficiency_between(struct usage start, struct usage end)
{
    return usage_efficiency(tally_between(start, end, INT64_MAX));
}

static inline void mean_add(struct curve_mean *mean, double value)
{
    if (!isnan(value))
        mean->sum += value, mean->count++;
}

static void compute_means(struct curve *curve)
{
    for (struct curve_point *point = curve->points; point < curve->points + curve->count; point++) {
        point->window.value = point->window.count ? point->window.sum / point->window.count : NAN;
        point->column.value = point->column.count ? point->column.sum / point->column.count : NAN;
        point->extremes = (struct scale){point->column.value, point->column.value};
    }
}

/* A peak goes to every column that its span touches, however narrow that is. Among several nodes, a
 * steady one's would only hide the others'. Returns the cost. */
static size_t add_peaks(struct curve *curve, uint32_t node, const int64_t *times)
{
    const struct trace *trace = curve->source.trace;
    const int64_t period = trace_run(trace)->nodes.items[node].peak_period;
    size_t cost = 0, i = 1;
    for (struct span span = {.end = times[0]};
         period > 0 && trace_next_peak(trace, node, span.end, &span) &&
         span.start < times[curve->count - 1];
         cost += 2 * COST_OF_JUMP) {
        while (times[i] <= span.start)
            i++;
        const double mean = (double)span.totals[0] / (double)(span.end - span.start);
        const bool is_shown = curve->source.set.count == 1 || span.peak > mean + LEAST_RISE;
        for (size_t j = i; is_shown && j < curve->count && times[j - 1] < span.end; j++)
            curve->points[j].peak = fmax(curve->points[j].peak, span.peak);
        curve->shortest_period =
            curve->shortest_period ? MIN(curve->shortest_period, period) : period;
        curve->longest_period = MAX(curve->longest_period, period);
    }
    return cost;
}

/* Returns the cost. */
static size_t add_node(struct curve *curve, uint32_t node, const int64_t *times)
{
    const struct run *run = trace_run(curve->source.trace);
    if (run->nodes.items[node].only_listens && curve->source.set.count == run->nodes.count)
        return 0; /* as in the network's efficiency */
    const int64_t length = curve->source.window_length, duration = run->duration;
    struct slider slider = {curve->source.trace, node, .cost = curve->count * COST_OF_POINT};
    const struct usage first = trace_usage(curve->source.trace, node, 0, length);
    struct usage before = slide(&slider, &slider.head, times[0]);
    for (size_t i = 0; i < curve->count && times[i] <= duration; i++) {
        struct curve_point *point = &curve->points[i];
        const struct usage now = slide(&slider, &slider.head, times[i]);
        const struct usage end = times[i] < length ? first : now;
        const struct usage start = slide(&slider, &slider.tail, MAX(times[i] - length, 0));
        point->is_overview |= slider.head.value == SPAN_OVERVIEW;
        if (tally_between(start, end, INT64_MAX).known == length ||
            slider.head.value != SPAN_UNKNOWN) {
            const double value = efficiency_between(start, end);
            mean_add(&point->window, value);
            point->spread = scale_include(point->spread, value);
        }
        mean_add(&point->column, efficiency_between(before, now));
        before = now;
    }
    return slider.cost + add_peaks(curve, node, times);
}

/* Extremes occur only where an end of the sliding stretch meets the end of a span. This reads every
 * span in the range, so it stops between columns once it has spent the budget. */
static void find_extremes(struct curve *curve, uint32_t node, const int64_t *times, size_t budget)
{
    const struct range range = curve->source.range;
    const int64_t column = (range.to - range.from) / (int64_t)(curve->count - 1);
    const int64_t length = MAX(MIN(column, curve->source.window_length), 1);
    const int64_t duration = trace_run(curve->source.trace)->duration;
    struct slider slider = {.trace = curve->source.trace, .node = node};
    for (; curve->points_done < curve->count && slider.cost < budget; curve->points_done++) {
        const size_t i = curve->points_done;
        if (times[i] > duration)
            continue;
        struct scale extremes = {NAN, NAN};
        for (int64_t time = MAX(times[i - 1], length); time <= times[i];) {
            const struct usage start = slide(&slider, &slider.tail, time - length);
            const struct usage end = slide(&slider, &slider.head, time);
            extremes = scale_include(extremes, efficiency_between(start, end));
            if (time == times[i])
                break;
            time += MIN(MIN(slider.head.end, times[i]) - time, slider.tail.end - (time - length));
        }
        curve->points[i].extremes = extremes;
    }
}

static void restart(struct curve *curve, struct curve_source source)
{
    const bool is_whole = source.range.to - source.range.from >= trace_run(source.trace)->duration;
    const size_t affordable = is_whole ? WHOLE_RUN_BUDGET / source.set.count : CURVE_MOST_POINTS;
    curve->source = source;
    curve->hash = node_set_hash(source.set);
    curve->nodes_done = 0;
    curve->shortest_period = curve->longest_period = 0;
    curve->count = CLAMP(affordable, FEWEST_POINTS, CURVE_MOST_POINTS);
    curve->points_done = source.set.count == 1 ? 1 : curve->count;
    for (size_t i = 0; i < curve->count; i++)
        curve->points[i] = (struct curve_point){.spread = {NAN, NAN}, .peak = NAN};
}

static bool is_done(const struct curve *curve)
{
    return curve->nodes_done == curve->source.set.count && curve->points_done == curve->count;
}

bool curve_has_source(const struct curve *curve, struct curve_source source)
{
    const struct curve_source old = curve->source;
    return old.trace == source.trace && curve->hash == node_set_hash(source.set) &&
           range_equals(old.range, source.range) && old.window_length == source.window_length;
}

bool curve_update(struct curve *curve, struct curve_source source, bool is_gradual)
{
    if (!curve_has_source(curve, source))
        restart(curve, source);
    const size_t total = source.set.count;
    if (is_done(curve))
        return true;
    int64_t times[CURVE_MOST_POINTS];
    for (size_t i = 0; i < CURVE_MOST_POINTS; i++)
        times[i] = curve_time(curve, i);
    const size_t budget = is_gradual ? FRAME_BUDGET : SIZE_MAX;
    if (curve->nodes_done < total) {
        for (size_t cost = 0; curve->nodes_done < total && cost < budget; curve->nodes_done++)
            cost += add_node(curve, node_set_at(source.set, curve->nodes_done * SCATTER % total),
                             times);
        compute_means(curve);
    }
    /* A part of the budget, since a frame may draw several such curves. */
    if (total == 1)
        find_extremes(curve, node_set_at(source.set, 0), times, budget / 4);
    return is_done(curve);
}

bool curve_has_overview(const struct curve *curve)
{
    for (size_t i = 0; i < curve->count; i++)
        if (curve->points[i].is_overview)
            return true;
    return false;
}

/* A box in which x is the number of a point. */
static struct box points_of(const struct curve *curve)
{
    return (struct box){.width = (double)(curve->count - 1)};
}

int64_t curve_time(const struct curve *curve, size_t point)
{
    return axis_time(curve->source.range, points_of(curve), (double)point);
}

const struct curve_point *curve_nearest(const struct curve *curve, int64_t time)
{
    const struct box points = points_of(curve);
    const double point = axis_x(curve->source.range, points, time);
    return &curve->points[lround(CLAMP(point, 0, points.width))];
}

struct scale scale_include(struct scale scale, double value)
{
    return (struct scale){isnan(scale.low) || value < scale.low ? value : scale.low,
                          isnan(scale.high) || value > scale.high ? value : scale.high};
}

struct scale curve_include(const struct curve *curve, struct scale scale, bool has_spread)
{
    for (const struct curve_point *point = curve->points; point < curve->points + curve->count;
         point++)
        scale = has_spread
                    ? scale_include(scale_include(scale, point->spread.low), point->spread.high)
                    : scale_include(scale, point->window.value);
    return scale;
}

struct scale curve_include_peaks(const struct curve *curve, struct scale scale)
{
    for (size_t i = 0; i < curve->count; i++)
        scale = scale_include(scale, curve->points[i].peak);
    return scale;
}

struct scale scale_around(double middle, double span)
{
    span = MIN(span, 1);
    const double low = CLAMP(middle - span / 2, 0, 1 - span);
    return (struct scale){low, low + span};
}

struct scale scale_fit(struct scale values)
{
    if (isnan(values.low))
        return (struct scale){0, 1};
    return scale_around((values.low + values.high) / 2,
                        MAX((values.high - values.low) * 1.2, LEAST_FIT));
}
