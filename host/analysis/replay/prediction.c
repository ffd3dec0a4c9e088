#include "host/analysis/replay/prediction.h"

#include "base/units.h"
#include "host/analysis/replay/farm.h"
#include "host/analysis/replay/hub.h"
#include "host/analysis/replay/slices.h"
#include "host/analysis/replay/unknowns.h"
#include "host/analysis/replay/unseen_farm.h"

#include <stdlib.h>

#define LEAST_DOUBT 0.005  /* of the window */
#define HUB_AGREEMENT 0.75 /* the lesser of two gains over the greater, if they agree */

void predictor_free(struct predictor *predictor)
{
    spool_free(&predictor->memory.times);
    spool_free(&predictor->memory.successors);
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
        replay_run(&predictor->unchanged[mode], &predictor->memory, graph, &same, mode, error);
    speeds_free(&same);
    return ok;
}

static bool replay_change(struct predictor *predictor, const struct speeds *speeds,
                          enum replay_mode mode, bool is_farm, struct error *error)
{
    struct replay_result result = {0};
    if (!replay_unchanged(predictor, mode, error) ||
        (predictor->unchanged[mode].is_sound &&
         !replay_run(&result, &predictor->memory, &predictor->use->graph, speeds, mode, error)))
        return false;
    predictor->detail_gain = (double)(predictor->unchanged[mode].end - result.end);
    if (is_farm)
        predictor->detail_gain += (double)(result.imbalance - predictor->unchanged[mode].imbalance);
    predictor->changed = result;
    return true;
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
    ok = ok && replay_change(predictor, speeds, mode, is_farm, error);
    predictor->kept_order = !predictor->changed.is_sound;
    ok = ok &&
         (!predictor->kept_order ||
          replay_change(predictor, speeds, REPLAY_SAME_ORDER, is_farm, error)) &&
         (slices_add_gains(predictor->use, speeds, predictor->memory.times.data,
                           predictor->detail_gain, gain, NULL) ||
          fail_memory(error));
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
    return doubt == DOUBT_ORDER ? has_choice
           : doubt == DOUBT_TIMERS
               ? has_timer
               : graph->farmer && !graph->tasks[graph->farmer - 1].is_surely_farm;
}

bool predictor_has_readings(const struct predictor *predictor)
{
    const struct event_graph *graph = &predictor->use->graph;
    return has_reading(graph, DOUBT_ORDER) || graph->farmer || has_reading(graph, DOUBT_TIMERS);
}

static bool changes_anything(const struct speeds *speeds, const struct event_graph *graph)
{
    bool has_change = speeds->bytes != 1;
    for (uint32_t task = 0; task < graph->task_count; task++)
        has_change |= speeds->tasks[task] != 1;
    for (size_t i = 0; i < speeds->phases.count; i++)
        has_change |= speeds->phases.items[i].factor != 1;
    for (size_t node = 0; speeds->functions.nodes && node < graph->run->nodes.count; node++)
        has_change |= speeds->functions.nodes[node] != 1;
    return has_change;
}

static double longest_waiting(const struct event_graph *graph)
{
    int64_t most = 0;
    for (size_t node = 0; node < graph->run->nodes.count; node++)
        most = MAX(most, graph->nodes[node].totals[TIME_WAIT]);
    return (double)most;
}

static void widen(struct gain *gain, double least, double most, enum doubt doubt, double length)
{
    if (gain->likely - least < LEAST_DOUBT * length && most - gain->likely < LEAST_DOUBT * length)
        return;
    gain->least = fmin(gain->least, least);
    gain->most = fmax(gain->most, fmin(most, length));
    gain->doubts |= 1U << doubt;
}

/* The replay keeps the length of a wait whose cause is unknown, though the change may shorten it.
 * And the work of an unaligned node may become the limit. */
static void widen_for_unknown_path(struct gain *gain, const struct time_use *use, double length)
{
    const struct critical_path *path = &use->path;
    const double likely = gain->likely;
    double work = 0;
    for (size_t node = 0; use->graph.unaligned_count && node < use->graph.run->nodes.count; node++)
        if (use->graph.nodes[node].is_unaligned)
            work += (double)trace_usage(use->graph.trace, (uint32_t)node, use->graph.window.start,
                                        use->graph.window.end)
                        .busy;
    widen(gain, likely, likely + (double)(path->totals[TIME_NO_DETAIL] - path->unaligned),
          DOUBT_WAKES, length);
    widen(gain, fmax(likely - work, fmin(likely, 0)), likely + (double)path->unaligned,
          DOUBT_UNALIGNED, length);
}

/* Faster links gain nothing by the totals, which is no reason to doubt the replay. */
static bool widen_for_hub(struct gain *gain, const struct event_graph *graph,
                          const struct speeds *speeds, double length)
{
    double paced;
    if (speeds->bytes != 1 || hub_find(graph) == NET_NONE)
        return true;
    if (!hub_predict(graph, speeds, &paced))
        return false;
    const double least = fmin(paced, gain->likely), most = fmax(paced, gain->likely);
    if (least < HUB_AGREEMENT * most)
        widen(gain, least, most, DOUBT_ORDER, length);
    return true;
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
    *gain = gain_about(likely.likely, 0);
    for (enum doubt doubt = 0; doubt < COUNT_OF(modes); doubt++)
        if (has_other[doubt])
            widen(gain, others[doubt].likely, others[doubt].likely, doubt, length);
    /* Where there is an overview, its totals bound this more closely. */
    if (predictor->kept_order && !use->overview.is_needed && changes_anything(speeds, &use->graph))
        widen(gain, likely.likely, likely.likely + longest_waiting(&use->graph), DOUBT_ORDER,
              length);
    /* A farm's last job may be a long one, or cease to be. */
    if (has_range && use->graph.farmer && changes_anything(speeds, &use->graph))
        widen(gain, gain->least - (double)use->graph.longest_job,
              gain->most + (double)use->graph.longest_job, DOUBT_FARM, length);
    const double timeouts = likely.likely != 0 ? (double)use->path.timeouts : 0;
    widen(gain, likely.likely, likely.likely + timeouts, DOUBT_TIMEOUTS, length);
    const struct replay_result *changed = &predictor->changed;
    if (likely.likely != 0)
        widen(gain, likely.likely - (double)(changed->possible_ends.end - changed->end),
              likely.likely + (double)(changed->end - changed->possible_ends.start),
              DOUBT_LAST_ROUND, length);
    const double unmatched =
        changes_anything(speeds, &use->graph) ? (double)use->graph.unmatched : 0;
    widen(gain, likely.likely - (likely.likely < 0 ? unmatched : 0), likely.likely + unmatched,
          DOUBT_PEERS, length);
    if (changes_anything(speeds, &use->graph))
        widen_for_unknown_path(gain, use, length);
    widen(gain, likely.least, likely.most, DOUBT_OVERVIEW, length);
    const double sampling = speeds->functions.error;
    widen(gain, likely.likely - sampling, likely.likely + sampling, DOUBT_SAMPLES, length);
    struct gain range = unknowns_vary_phases(use, speeds, *gain);
    if (range.least < gain->least || range.most > gain->most)
        widen(gain, range.least, range.most, DOUBT_PHASES, length);
    double farmed;
    if (!widen_for_hub(gain, &use->graph, speeds, length) ||
        !unseen_farm_predict(&use->graph, speeds, &farmed) ||
        !unknowns_vary_nodes(use, speeds, &range))
        return fail_memory(error);
    widen(gain, likely.likely, farmed, DOUBT_FARM, length);
    if (use->overview.has_unrecorded)
        widen(gain, range.least, range.most, DOUBT_UNRECORDED, length);
    return true;
}

bool prediction_doubt_new_path(struct gain *gain, const struct time_use *use,
                               const struct speeds *speeds, const struct critical_path *path)
{
    const double length = (double)(use->graph.window.end - use->graph.window.start);
    double paced;
    if (path->untold <= use->path.untold)
        return true;
    if (!hub_predict(&use->graph, speeds, &paced))
        return false;
    widen(gain, gain->likely, fmin(gain->likely + (double)path->untold, paced), DOUBT_WAKES,
          length);
    return true;
}

void prediction_word_doubts(struct buffer *text, const struct time_use *use, unsigned doubts)
{
    static const char *const sentences[DOUBT_OVERVIEW] = {
        [DOUBT_ORDER] = "A task serves whichever peer comes first, and that order would change.",
        [DOUBT_FARM] =
            "Work may be handed to whoever is free, and then it would be shared otherwise.",
        [DOUBT_TIMERS] = "The logs do not show whether a task keeps to a period.",
        [DOUBT_LAST_ROUND] = "A task stops only when it next wakes, which may be soon or late.",
        [DOUBT_PEERS] =
            "The logs do not show whom some transfers on a bus were with; events=on would.",
        [DOUBT_TIMEOUTS] = "Waits timed out that might then succeed.",
        [DOUBT_PHASES] =
            "The event log does not cover all the work, and the rest may lie in other phases.",
        [DOUBT_SAMPLES] = "The profile has few samples on the critical path.",
        [DOUBT_UNRECORDED] = "A node has no record, and it may be what holds the others up.",
        [DOUBT_WAKES] = "The samples do not show what ended some of the waits.",
        [DOUBT_UNALIGNED] = "A node that is not aligned may become the limit.",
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
        buffer_printf(text, " Only %s of the time has detail to replay, and %s.",
                      format_percent((double)(detail.end - detail.start) /
                                     (double)(window.end - window.start))
                          .text,
                      use->overview.whole.is_unknown ? "most of the rest has no record at all"
                                                     : "the rest is judged by the nodes' totals");
}
