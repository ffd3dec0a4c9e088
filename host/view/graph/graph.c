#include "host/view/graph/graph.h"

#define LEAST_SPAN 0.0005

static struct node_set all_nodes(const struct graph *graph)
{
    return (struct node_set){NULL, graph->view->run->nodes.count};
}

static struct node_set plotted_nodes(const struct graph *graph)
{
    const struct selection *selection = &graph->view->selection;
    return selection->count > 0 ? selection_nodes(selection) : all_nodes(graph);
}

/* A frame asks for a curve several times, but gives it only one share of work. */
static const struct curve *updated(struct graph *graph, struct curve *curve, struct node_set set,
                                   struct range range)
{
    struct view *view = graph->view;
    const struct curve_source source = {view->trace, set, range, view->window_length};
    if (!view->is_unfinished || !view->is_gradual)
        graph->waiting_count = 0;
    for (size_t i = 0; i < graph->waiting_count; i++)
        if (graph->waiting[i] == curve && curve_has_source(curve, source))
            return curve;
    if (!curve_update(curve, source, view->is_gradual)) {
        view->is_unfinished = true;
        if (graph->waiting_count < COUNT_OF(graph->waiting))
            graph->waiting[graph->waiting_count++] = curve;
    }
    return curve;
}

const struct curve *graph_whole_mean(struct graph *graph)
{
    return updated(graph, &graph->whole_mean, all_nodes(graph), view_whole_run(graph->view));
}

const struct curve *graph_range_mean(struct graph *graph)
{
    if (range_equals(graph->view->range, view_whole_run(graph->view)))
        return graph_whole_mean(graph);
    return updated(graph, &graph->range_mean, all_nodes(graph), graph->view->range);
}

bool graph_is_group(const struct graph *graph)
{
    return graph->view->selection.count > GRAPH_MOST_LINES;
}

size_t graph_line_count(const struct graph *graph)
{
    return graph_is_group(graph) ? 1 : graph->view->selection.count;
}

const struct curve *graph_line(struct graph *graph, size_t line)
{
    const struct node_set one = {&graph->view->selection.nodes[line], 1};
    return updated(graph, &graph->lines[line], graph_is_group(graph) ? plotted_nodes(graph) : one,
                   graph->view->range);
}

bool graph_can_split(const struct graph *graph)
{
    const struct selection *selection = &graph->view->selection;
    return selection->count == 1 && task_count_shown(graph->view->run, selection->nodes[0]) > 1;
}

static bool is_split(const struct graph *graph)
{
    return graph->view->options.splits_by_task && graph_can_split(graph);
}

size_t graph_layers(struct graph *graph, struct stack_layer layers[STACK_LAYERS])
{
    struct view *view = graph->view;
    const struct task_index *index =
        is_split(graph) ? view_tasks(view, view->selection.nodes[0]) : NULL;
    if (!index)
        return 0;
    stack_update(&graph->stack, index, graph_line(graph, 0));
    return stack_list_layers(&graph->stack, index, view->theme, layers);
}

static void search_counters(void *context)
{
    struct graph *graph = context;
    graph->has_counters = counters_next_name(graph->view->trace, all_nodes(graph), 0) != 0;
}

bool graph_has_counters(struct graph *graph)
{
    return view_run_once(graph->view, &graph->counter_search, search_counters, graph) &&
           graph->has_counters;
}

static uint32_t counter_name(const struct graph *graph)
{
    return names_find(&graph->view->run->texts, graph->counter.text);
}

const struct counters *graph_counters(struct graph *graph)
{
    struct counters *counters = &graph->counters;
    counters_update(counters, graph->view->trace, plotted_nodes(graph), counter_name(graph),
                    graph->view->range);
    return counters;
}

bool graph_is_fitted(const struct graph *graph)
{
    return graph->scale.low >= graph->scale.high;
}

struct scale graph_scale(struct graph *graph)
{
    if (!graph_is_fitted(graph))
        return graph->scale;
    if (is_split(graph))
        return scale_fit(curve_include(graph_line(graph, 0), (struct scale){0, 0}, false));
    struct scale values = curve_include(graph_range_mean(graph), (struct scale){NAN, NAN}, false);
    for (size_t i = 0; i < graph_line_count(graph); i++)
        values = curve_include_peaks(graph_line(graph, i),
                                     curve_include(graph_line(graph, i), values, true));
    if (graph_line_count(graph) == 0)
        values = curve_include_peaks(graph_range_mean(graph), values);
    return scale_fit(values);
}

static double zoomed_span(struct scale scale, double factor)
{
    return CLAMP((scale.high - scale.low) / factor, LEAST_SPAN, 1);
}

void graph_zoom_about(struct graph *graph, double about, double factor)
{
    const struct scale scale = graph_scale(graph);
    const double span = zoomed_span(scale, factor), off = (scale.low + scale.high) / 2 - about;
    graph->scale = scale_around(about + off * span / (scale.high - scale.low), span);
}

bool graph_choose_counter(struct graph *graph, const char *name, struct error *error)
{
    const struct view *view = graph->view;
    const uint32_t wanted = names_find(&view->run->texts, name);
    struct phrase known = {""};
    for (uint32_t next = 0; (next = counters_next_name(view->trace, all_nodes(graph), next));) {
        if (next == wanted) {
            graph->counter = phrase("%s", name);
            return true;
        }
        known = phrase("%s%s'%s'", known.text, *known.text ? ", " : "",
                       names_text(&view->run->texts, next));
    }
    if (*known.text)
        return fail(error, "%s has no counter '%s'; it has %s", view->title, name, known.text);
    return fail(error, "%s has no counters; call vpmt_counter() and run with --events",
                view->title);
}

/* Centres on the value at the playhead. */
static void zoom(struct key_press press)
{
    struct graph *graph = press.state;
    const struct scale scale = graph_scale(graph);
    const size_t lines = graph_line_count(graph);
    const struct curve *curve = lines > 0 ? graph_line(graph, lines - 1) : graph_range_mean(graph);
    const double focus = curve_nearest(curve, press.view->playhead)->window.value;
    graph->scale = scale_around(isnan(focus) ? (scale.low + scale.high) / 2 : focus,
                                zoomed_span(scale, press.amount));
}

static void fit(struct key_press press)
{
    struct graph *graph = press.state;
    graph->scale = (struct scale){0, 0};
}

static void next_counter(struct key_press press)
{
    struct graph *graph = press.state;
    const uint32_t shown = counter_name(graph);
    const uint32_t next = counters_next_name(press.view->trace, plotted_nodes(graph), shown);
    graph->found_no_counter = !shown && !next && !graph->found_no_counter;
    graph->counter = phrase("%s", names_text(&press.view->run->texts, next));
}

static void toggle_split(struct key_press press)
{
    press.view->options.splits_by_task ^= true;
}

const struct binding graph_keys[] = {
    {"", .help = "Graph"},
    {"Up", zoom, 2, "Zoom the % axis in or out"},
    {"Down", zoom, 0.5, NULL},
    {"0", fit, 0, "Fit the % axis to the curves"},
    {"c", next_counter, 0, "Plot the next counter, or none"},
    {"k", toggle_split, 0, "Split a node's graph by task"},
    {0},
};
