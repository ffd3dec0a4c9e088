#include "host/view/graph/graph.h"

#define LEAST_SPAN 0.0005

static struct node_set all_nodes(const struct view *view)
{
    return (struct node_set){NULL, view->replay.run->nodes.count};
}

static struct node_set plotted_nodes(const struct view *view)
{
    const struct selection *selection = &view->selection;
    return selection->count > 0 ? (struct node_set){selection->nodes, selection->count}
                                : all_nodes(view);
}

/* A frame asks for a curve several times, but gives it only one share of work. */
static const struct curve *updated(struct view *view, struct curve *curve, struct node_set set,
                                   struct range range)
{
    const struct curve_source source = {view->replay.trace, set, range, view->window_length};
    struct graph_cache *cache = &view->replay.curves;
    if (!view->graph.is_unfinished || !view->graph.is_gradual)
        cache->waiting_count = 0;
    for (size_t i = 0; i < cache->waiting_count; i++)
        if (cache->waiting[i] == curve && curve_has_source(curve, source))
            return curve;
    if (!curve_update(curve, source, view->graph.is_gradual)) {
        view->graph.is_unfinished = true;
        if (cache->waiting_count < COUNT_OF(cache->waiting))
            cache->waiting[cache->waiting_count++] = curve;
    }
    return curve;
}

const struct curve *graph_whole_mean(struct view *view)
{
    return updated(view, &view->replay.curves.whole_mean, all_nodes(view), view_whole_run(view));
}

const struct curve *graph_range_mean(struct view *view)
{
    if (view->range.from == 0 && view->range.to == view_whole_run(view).to)
        return graph_whole_mean(view);
    return updated(view, &view->replay.curves.range_mean, all_nodes(view), view->range);
}

bool graph_is_group(const struct view *view)
{
    return view->selection.count > GRAPH_MOST_LINES;
}

size_t graph_line_count(const struct view *view)
{
    return graph_is_group(view) ? 1 : view->selection.count;
}

const struct curve *graph_line(struct view *view, size_t line)
{
    const struct node_set one = {&view->selection.nodes[line], 1};
    return updated(view, &view->replay.curves.lines[line],
                   graph_is_group(view) ? plotted_nodes(view) : one, view->range);
}

static uint32_t counter_name(const struct view *view)
{
    return names_find(&view->replay.run->texts, view->graph.counter.text);
}

const struct counters *graph_counters(struct view *view)
{
    struct counters *counters = &view->replay.curves.counters;
    counters_update(counters, view->replay.trace, plotted_nodes(view), counter_name(view),
                    view->range);
    return counters;
}

bool graph_is_fitted(const struct view *view)
{
    return view->graph.scale.low >= view->graph.scale.high;
}

struct scale graph_scale(struct view *view)
{
    if (!graph_is_fitted(view))
        return view->graph.scale;
    struct scale values = curve_include(graph_range_mean(view), (struct scale){NAN, NAN}, false);
    for (size_t i = 0; i < graph_line_count(view); i++)
        values = curve_include(graph_line(view, i), values, true);
    return scale_fit(values);
}

static double zoomed_span(struct scale scale, double factor)
{
    return CLAMP((scale.high - scale.low) / factor, LEAST_SPAN, 1);
}

void graph_zoom_about(struct view *view, double about, double factor)
{
    const struct scale scale = graph_scale(view);
    const double span = zoomed_span(scale, factor), off = (scale.low + scale.high) / 2 - about;
    view->graph.scale = scale_around(about + off * span / (scale.high - scale.low), span);
}

void graph_zoom(struct view *view, double factor)
{
    if (factor == 0) {
        view->graph.scale = (struct scale){0, 0};
        return;
    }
    const struct scale scale = graph_scale(view);
    const size_t lines = graph_line_count(view);
    const struct curve *curve = lines > 0 ? graph_line(view, lines - 1) : graph_range_mean(view);
    const double focus = curve_nearest(curve, view->playhead)->window.value;
    view->graph.scale = scale_around(isnan(focus) ? (scale.low + scale.high) / 2 : focus,
                                     zoomed_span(scale, factor));
}

void graph_next_counter(struct view *view, double unused)
{
    (void)unused;
    const uint32_t shown = counter_name(view);
    const uint32_t next = counters_next_name(view->replay.trace, plotted_nodes(view), shown);
    view->graph.found_no_counter = !shown && !next && !view->graph.found_no_counter;
    view->graph.counter = phrase("%s", names_text(&view->replay.run->texts, next));
}

bool graph_choose_counter(struct view *view, const char *name, struct error *error)
{
    const struct replay *replay = &view->replay;
    const uint32_t wanted = names_find(&replay->run->texts, name);
    struct phrase known = {""};
    for (uint32_t next = 0; (next = counters_next_name(replay->trace, all_nodes(view), next));) {
        if (next == wanted) {
            view->graph.counter = phrase("%s", name);
            return true;
        }
        known = phrase("%s%s'%s'", known.text, *known.text ? ", " : "",
                       names_text(&replay->run->texts, next));
    }
    if (*known.text)
        return fail(error, "%s has no counter '%s'; it has %s", replay->title, name, known.text);
    return fail(error, "%s has no counters; call vpmt_counter() and run with --events",
                replay->title);
}
