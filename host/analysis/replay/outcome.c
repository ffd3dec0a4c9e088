#include "host/analysis/replay/outcome.h"

#include "base/units.h"

#include <stdlib.h>

static void limit_by_path(struct outcome *outcome, const struct critical_path *path, size_t count)
{
    static const enum time_kind others[] = {TIME_TRANSFER, TIME_BUS_WAIT, TIME_SLEEP};
    int64_t most = 0;
    for (uint32_t node = 0; node < count; node++)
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
    *outcome = (struct outcome){.limit = TIME_NO_DETAIL, .node = NET_NONE};
    if (!predict(predictor, speeds, has_range, &outcome->gain, error))
        return false;
    const bool has_path = critical_path_find(&path, &use->graph, &predictor->memory.times);
    if (has_path)
        limit_by_path(outcome, &path, use->graph.run->nodes.count);
    critical_path_free(&path);
    return (has_path &&
            (!use->overview.is_needed || limit_by_totals(outcome, &use->graph, speeds))) ||
           fail_memory(error);
}

void outcome_word_gain(struct buffer *text, const struct gain *gain, int64_t length)
{
    const double sign = gain->likely < 0 ? -1 : 1, whole = (double)MAX(length, 1) * sign;
    buffer_printf(text, "%s (%s", format_time(llround(fabs(gain->likely))).text,
                  format_percent(gain->likely / whole).text);
    if (gain->doubts)
        buffer_printf(text, ", perhaps %s to %s",
                      format_percent((sign > 0 ? gain->least : gain->most) / whole).text,
                      format_percent((sign > 0 ? gain->most : gain->least) / whole).text);
    buffer_add_text(text, ")");
}

const char *outcome_limit_name(const struct outcome *outcome, const struct run *run)
{
    static const char *const names[TIME_KIND_COUNT] = {
        [TIME_TRANSFER] = "the time on the links",
        [TIME_BUS_WAIT] = "waiting for a bus",
        [TIME_SLEEP] = "sleep",
    };
    return outcome->node != NET_NONE ? run->nodes.items[outcome->node].name : names[outcome->limit];
}
