#include "host/analysis/replay/prediction.h"

#include "base/units.h"
#include "host/analysis/replay/farm.h"

#include <stdlib.h>

#define LEAST_DOUBT 0.005       /* of the window */
#define EXTRAPOLATION_ERROR 0.1 /* of what a slice gains, where it is like the detail */

void predictor_free(struct predictor *predictor)
{
    spool_free(&predictor->times);
}

/* A queue may settle a tie otherwise than the run did, so a change is set against the replay of
 * none. */
static bool replay_unchanged(struct predictor *predictor, enum replay_mode mode,
                             struct error *error)
{
    const struct event_graph *graph = &predictor->use->graph;
    struct speeds same;
    if (predictor->has_unchanged[mode])
        return true;
    predictor->has_unchanged[mode] = true;
    predictor->unchanged[mode] =
        (struct replay_result){predictor->use->path.last_act, .is_sound = true};
    if (!replay_needs_queue(graph, mode) && !graph->farmer)
        return true;
    const bool ok =
        (speeds_open(&same, graph) || fail_memory(error)) &&
        replay_run(&predictor->unchanged[mode], &predictor->times, graph, &same, mode, error);
    speeds_free(&same);
    return ok;
}

static bool replay_change(struct predictor *predictor, const struct speeds *speeds,
                          enum replay_mode mode, bool is_farm, bool *is_sound, struct error *error)
{
    struct replay_result result = {0};
    if (!replay_unchanged(predictor, mode, error) ||
        (predictor->unchanged[mode].is_sound &&
         !replay_run(&result, &predictor->times, &predictor->use->graph, speeds, mode, error)))
        return false;
    predictor->detail_gain = (double)(predictor->unchanged[mode].end - result.end);
    if (is_farm)
        predictor->detail_gain += (double)(result.imbalance - predictor->unchanged[mode].imbalance);
    *is_sound = result.is_sound;
    return true;
}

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

static struct gain about(double gain, double error)
{
    return (struct gain){gain, gain - fabs(error), gain + fabs(error), 0};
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

struct gain predict_slice(const struct predictor *predictor, const struct speeds *speeds,
                          const struct node_work *works, const struct slice *slice)
{
    const struct time_use *use = predictor->use;
    const struct interval detail = use->graph.detail;
    const size_t count = use->graph.run->nodes.count;
    const double length = (double)(slice->time.end - slice->time.start);
    const double covered =
        (double)(MIN(detail.end, use->graph.window.end - use->path.quiet) - detail.start);
    const double like = covered > 0 ? predictor->detail_gain * length / covered : 0;
    if (!slice->loads)
        return about(like, 0);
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
        return about(likely, likely * EXTRAPOLATION_ERROR);
    return (struct gain){likely, fmax(least, likely - (length - before)), fmax(most, likely), 0};
}

static bool add_slices(const struct predictor *predictor, const struct speeds *speeds,
                       struct gain *gain)
{
    const struct time_use *use = predictor->use;
    struct node_work *works = use->overview.is_needed ? speeds_weigh(speeds, &use->graph) : NULL;
    *gain = about(predictor->detail_gain, 0);
    for (size_t i = 0; (works || !use->overview.is_needed) && i < use->overview.slices.count; i++) {
        const struct gain part =
            predict_slice(predictor, speeds, works, &use->overview.slices.items[i]);
        gain->likely += part.likely;
        gain->least += part.least;
        gain->most += part.most;
    }
    const bool ok = works || !use->overview.is_needed;
    free(works);
    return ok;
}

static bool predict_reading(struct predictor *predictor, const struct speeds *speeds,
                            enum replay_mode mode, bool flips_farms, struct gain *gain,
                            struct error *error)
{
    const struct event_graph *graph = &predictor->use->graph;
    struct speeds shared = *speeds;
    shared.tasks = NULL;
    bool ok = !graph->farmer || farm_share_speeds(&shared, speeds, graph, flips_farms) ||
              fail_memory(error);
    speeds = graph->farmer ? &shared : speeds;
    const bool is_farm = graph->farmer && graph->tasks[graph->farmer - 1].is_farm != flips_farms;
    bool is_sound = false;
    ok = ok && replay_change(predictor, speeds, mode, is_farm, &is_sound, error) &&
         (is_sound ||
          replay_change(predictor, speeds, REPLAY_SAME_ORDER, is_farm, &is_sound, error)) &&
         (add_slices(predictor, speeds, gain) || fail_memory(error));
    free(shared.tasks);
    return ok;
}

static bool has_reading(const struct event_graph *graph, enum doubt doubt)
{
    bool has_choice = false, has_timer = false;
    for (size_t i = 0; i < graph->resources.count; i++)
        has_choice |= graph->resources.items[i].is_a_choice;
    for (uint32_t i = 0; i < graph->task_count; i++)
        has_timer |= graph->tasks[i].may_be_periodic;
    return doubt == DOUBT_ORDER ? has_choice : doubt == DOUBT_TIMERS ? has_timer : graph->farmer;
}

static void widen(struct gain *gain, double least, double most, enum doubt doubt, double length)
{
    if (gain->likely - least < LEAST_DOUBT * length && most - gain->likely < LEAST_DOUBT * length)
        return;
    gain->least = fmin(gain->least, least);
    gain->most = fmax(gain->most, most);
    gain->doubts |= 1U << doubt;
}

bool predict(struct predictor *predictor, const struct speeds *speeds, bool has_range,
             struct gain *gain, struct error *error)
{
    static const enum replay_mode modes[] = {[DOUBT_ORDER] = REPLAY_OTHER_ORDER,
                                             [DOUBT_FARM] = REPLAY_LIKELY,
                                             [DOUBT_TIMERS] = REPLAY_OTHER_TIMERS};
    const struct time_use *use = predictor->use;
    const double length = (double)(use->graph.window.end - use->graph.window.start);
    struct gain others[COUNT_OF(modes)], likely;
    bool has_other[COUNT_OF(modes)];
    for (enum doubt doubt = 0; doubt < COUNT_OF(modes); doubt++) {
        has_other[doubt] = has_range && has_reading(&use->graph, doubt);
        if (has_other[doubt] && !predict_reading(predictor, speeds, modes[doubt],
                                                 doubt == DOUBT_FARM, &others[doubt], error))
            return false;
    }
    if (!predict_reading(predictor, speeds, REPLAY_LIKELY, false, &likely, error))
        return false;
    *gain = about(likely.likely, 0);
    for (enum doubt doubt = 0; doubt < COUNT_OF(modes); doubt++)
        if (has_other[doubt])
            widen(gain, others[doubt].likely, others[doubt].likely, doubt, length);
    if (has_other[DOUBT_FARM] &&
        likely.likely != 0) /* the last job may be a long one, or cease to be */
        widen(gain, gain->least - (double)use->graph.longest_job,
              gain->most + (double)use->graph.longest_job, DOUBT_FARM, length);
    const double timeouts = likely.likely != 0 ? (double)use->path.timeouts : 0;
    widen(gain, likely.likely, fmin(likely.likely + timeouts, length), DOUBT_TIMEOUTS, length);
    widen(gain, likely.least, likely.most, DOUBT_OVERVIEW, length);
    return true;
}

void prediction_word_doubts(struct buffer *text, const struct time_use *use, unsigned doubts)
{
    static const char *const sentences[DOUBT_OVERVIEW] = {
        [DOUBT_ORDER] = "A task serves whichever peer comes first, and that order would change.",
        [DOUBT_FARM] =
            "Work may be handed to whoever is free, and then it would be shared otherwise.",
        [DOUBT_TIMERS] = "The logs do not show whether a task sleeps for a set time or until one.",
        [DOUBT_TIMEOUTS] = "Waits timed out that might then succeed.",
    };
    const struct interval detail = use->graph.detail, window = use->graph.window;
    for (enum doubt doubt = 0; doubt < DOUBT_OVERVIEW; doubt++)
        if (doubts >> doubt & 1)
            buffer_printf(text, " %s", sentences[doubt]);
    if (!(doubts >> DOUBT_OVERVIEW & 1))
        return;
    if (detail.start == detail.end)
        buffer_add_text(text, " There is no detail, so this is judged by the nodes' totals.");
    else
        buffer_printf(text,
                      " Only %s of the time has detail to replay, and the rest is judged by the "
                      "nodes' totals.",
                      format_percent((double)(detail.end - detail.start) /
                                     (double)(window.end - window.start))
                          .text);
}
