#include "host/analysis/replay/outcome.h"

#include "base/units.h"

#include <stdlib.h>

#define NEGLIGIBLE 0.0005 /* of the window; it would be printed as 0.0% */

static void limit_by_path(struct outcome *outcome, const struct critical_path *path,
                          const struct event_graph *graph)
{
    static const enum time_kind others[] = {TIME_TRANSFER, TIME_BUS_WAIT, TIME_SLEEP};
    int64_t most = scale_time(graph->window.end - graph->window.start, NEGLIGIBLE);
    *outcome = (struct outcome){outcome->gain, .limit = TIME_NO_DETAIL, .node = NET_NONE};
    for (uint32_t node = 0; node < graph->run->nodes.count; node++)
        if (path->nodes[node].work > most)
            most = path->nodes[node].work, outcome->limit = TIME_WORK, outcome->node = node;
    for (size_t i = 0;
         path->totals[TIME_WORK] < (path->to - path->from) / 2 && i < COUNT_OF(others); i++)
        if (path->totals[others[i]] > most)
            most = path->totals[others[i]], outcome->limit = others[i], outcome->node = NET_NONE;
}

/* The path is of the detail alone, so a node that would be busy for most of all the time goes
 * first. */
static bool limit_by_totals(struct outcome *outcome, const struct event_graph *graph,
                            const struct speeds *speeds)
{
    const struct interval window = graph->window;
    struct node_work *works = speeds_weigh(speeds, graph);
    double most = ((double)(window.end - window.start) - outcome->gain.likely) / 2;
    for (uint32_t node = 0; works && node < graph->run->nodes.count; node++) {
        const double work = (double)trace_usage(graph->trace, node, window.start, window.end).busy *
                            works[node].after / works[node].before;
        if (work > most)
            most = work, outcome->limit = TIME_WORK, outcome->node = node;
    }
    const bool ok = works;
    free(works);
    return ok;
}

bool outcome_find(struct outcome *outcome, struct predictor *predictor, const struct speeds *speeds,
                  bool has_range, struct error *error)
{
    const struct time_use *use = predictor->use;
    struct critical_path path;
    if (!predict(predictor, speeds, has_range, &outcome->gain, error))
        return false;
    const bool has_path = critical_path_find(&path, &use->graph, &predictor->memory.times) &&
                          prediction_doubt_new_path(&outcome->gain, use, speeds, &path);
    if (has_path)
        limit_by_path(outcome, &path, &use->graph);
    critical_path_free(&path);
    outcome->leaves_callees = speeds->functions.leaves_callees;
    return (has_path &&
            (!use->overview.is_needed || limit_by_totals(outcome, &use->graph, speeds))) ||
           fail_memory(error);
}

bool outcome_keeps_limit(const struct outcome *outcome, const struct time_use *use)
{
    struct outcome now = {0};
    limit_by_path(&now, &use->path, &use->graph);
    return outcome_limit_name(&now, &use->graph) == outcome_limit_name(outcome, &use->graph);
}

bool gain_is_nothing(double gain, int64_t length)
{
    return fabs(gain) < NEGLIGIBLE * (double)length;
}

static struct quantity format_gain(double gain, int64_t length)
{
    return format_percent(gain_is_nothing(gain, length) ? 0 : gain / (double)MAX(length, 1));
}

void outcome_word_gain(struct buffer *text, const struct gain *gain, int64_t length)
{
    const bool is_loss = gain->likely < 0;
    buffer_printf(text, "%s (%s", format_time(llround(fabs(gain->likely))).text,
                  format_gain(fabs(gain->likely), length).text);
    if (gain->doubts)
        buffer_printf(text, ", perhaps %s to %s",
                      format_gain(is_loss ? -gain->most : gain->least, length).text,
                      format_gain(is_loss ? -gain->least : gain->most, length).text);
    buffer_add_text(text, ")");
}

const char *outcome_limit_name(const struct outcome *outcome, const struct event_graph *graph)
{
    static const char *const names[TIME_KIND_COUNT] = {
        [TIME_TRANSFER] = "the time on the links",
        [TIME_BUS_WAIT] = "waiting for a bus",
        [TIME_SLEEP] = "sleep",
    };
    if (outcome->node == NET_NONE)
        return names[outcome->limit];
    return graph_farm_jobs(graph, outcome->node) > 0 ? "the farm's work"
                                                     : graph->run->nodes.items[outcome->node].name;
}
