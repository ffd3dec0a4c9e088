/* The graph page: the selected nodes' efficiency and counters, against the network's mean. */
#include "base/units.h"
#include "host/view/graph/graph.h"
#include "host/view/graph/plot.h"
#include "host/view/widgets/button.h"
#include "host/view/widgets/time_axis.h"

#define LINE 20.0
#define LEGEND_ENTRY 140.0

enum { MOST_SERIES = GRAPH_MOST_LINES + 1 + COUNTERS_MOST_NODES };

static struct buttons buttons_of(struct graph *graph)
{
    return (struct buttons){{
        {"k", graph_can_split(graph) ? 54 : 0, "Tasks", "Split a node's graph by task",
         .is_on = graph->view->options.splits_by_task},
        {"c", graph_has_counters(graph) ? 68 : 0, "Counter", "Plot the next counter, or none",
         .is_on = *graph->counter.text},
        {"Down", 28, "\u2212", .tip = "Show more of the % axis"},
        {"Up", 28, "+", .tip = "Magnify the % axis"},
        {"0", 36, "Fit", "Fit the % axis to the curves", .is_on = graph_is_fitted(graph)},
    }};
}

/* Something in the legend: a curve, or else a counter. */
struct series {
    const char *name;
    uint32_t colour;
    const struct curve *curve;
    const struct counter *counter;
};

struct chart {
    const struct graph *graph;
    struct series series[MOST_SERIES];
    size_t count;
    struct stack_layer layers[STACK_LAYERS]; /* under the first curve, if that is split by task */
    size_t layer_count;
    const struct counters *counters;
    struct plot plot, counts;
};

static const struct run_node *lone_node(const struct view *view)
{
    return view->selection.count == 1 ? &view->run->nodes.items[view->selection.nodes[0]] : NULL;
}

static size_t legend_columns(double width)
{
    return (size_t)MAX(width / LEGEND_ENTRY, 1);
}

/* Above the timeline and as wide, the graph takes its time axis. */
static void cut_margins(struct box axis, struct graph_parts *parts, struct box *page,
                        bool has_counts)
{
    const bool is_above = page->x < axis.x;
    parts->levels = box_cut_left(page, is_above ? axis.x - page->x : 48);
    parts->counts = box_cut_right(page, is_above ? page->width - axis.width : has_counts ? 62 : 0);
}

struct graph_parts graph_parts_of(struct graph *graph, struct box page)
{
    const struct run_node *node = lone_node(graph->view);
    const size_t counters = graph_counters(graph)->count, columns = legend_columns(page.width);
    struct stack_layer layers[STACK_LAYERS];
    const size_t layer_count = graph_layers(graph, layers);
    const size_t entries = graph_line_count(graph) + counters + MAX(layer_count, 1);
    const size_t legend_rows = (entries + columns - 1) / columns;
    struct graph_parts parts;
    parts.title = box_cut_top(&page, 24);
    parts.buttons = box_cut_right(&parts.title, buttons_width(buttons_of(graph)));
    parts.summary = box_cut_top(&page, LINE);
    parts.source = box_cut_top(&page, node && *node->source ? LINE : 0);
    parts.reason = box_cut_top(&page, node && *node->reason ? LINE : 0);
    parts.legend = box_cut_top(&page, LINE * (double)legend_rows);
    box_cut_top(&page, 8);
    parts.key = box_cut_bottom(&page, 12);
    parts.key.height += 6; /* from the card's margin */
    cut_margins(graph->time_axis, &parts, &page, counters > 0);
    parts.ruler = box_cut_bottom(&page, 18);
    parts.plot = page;
    return parts;
}

static struct phrase time_text(const struct view *view, int64_t time)
{
    const int64_t end = view_whole_run(view).to;
    return axis_time_text(time, end, (double)(view->range.to - view->range.from) / 1000);
}

static struct phrase ending_text(const struct view *view, const struct run_node *node)
{
    const struct last_state state = node_last_state(view->run, node);
    return state.time == RUN_UNKNOWN
               ? phrase("%s", state.name)
               : phrase("%s at %s", state.name, time_text(view, state.time).text);
}

static struct phrase counter_summary(const char *name, const struct counters *counters)
{
    if (counters->count == 0)
        return phrase("No selected node logs '%s'", name);
    return phrase("Right axis: %s%s", name, counters->has_more ? " (the first nodes only)" : "");
}

static struct phrase summary(const struct view *view, const struct chart *chart)
{
    const struct graph *graph = chart->graph;
    const struct run_node *node = lone_node(view);
    for (size_t i = 0; i < chart->count; i++) {
        const struct curve *curve = chart->series[i].curve;
        if (curve && curve->nodes_done < curve->source.set.count)
            return phrase("An estimate so far, from %s nodes",
                          format_count((int64_t)curve->nodes_done).text);
    }
    if (graph->found_no_counter)
        return phrase("No counters here; they need --events");
    if (*graph->counter.text)
        return counter_summary(graph->counter.text, chart->counters);
    if (!node)
        return phrase("%s", graph_is_group(graph)   ? "Their mean, in a band from lowest to highest"
                            : view->selection.count ? "Efficiency: the share of time spent running"
                                                    : "Click a node to see its efficiency");
    const double whole = usage_efficiency(
        trace_usage(view->trace, view->selection.nodes[0], 0, view_whole_run(view).to));
    return isnan(whole) ? ending_text(view, node)
                        : phrase("%s overall  \u00b7  %s", format_percent(whole).text,
                                 ending_text(view, node).text);
}

/* For one selected node. It goes in the title if there is room, and otherwise beside the key. */
static void draw_hint(const struct view *view, struct canvas *canvas,
                      const struct graph_parts *parts)
{
    static const char hint[] = "Click another node for its graph";
    const struct style style = STYLE(TEXT_SMALL + 1, view->theme->accent);
    const double width = label_width(canvas, style, hint) + 8;
    const struct box room = parts->title.width >= width ? parts->title : parts->key;
    if (lone_node(view) && view->run->nodes.count > 1 && room.width >= width)
        label_draw(canvas, room, style, hint);
}

/* Cuts what it uses off the title's box. */
static void draw_heading(const struct view *view, const struct chart *chart,
                         struct graph_parts *parts)
{
    struct canvas *canvas = chart->plot.canvas;
    const struct theme *theme = view->theme;
    const struct run_node *node = lone_node(view);
    const size_t count = view->selection.count;
    label_flow(canvas, &parts->title, STYLE(TEXT_LARGE, theme->text, .is_bold = true), 14,
               node    ? node->name
               : count ? phrase("%s nodes", format_count((int64_t)count).text).text
                       : "Network");
    label_draw(canvas, parts->summary, STYLE(TEXT_SMALL + 1, theme->muted),
               summary(view, chart).text);
    if (node) {
        const struct style cause =
            STYLE(TEXT_SMALL + 1, node->status == NODE_HALTED ? theme->halted : theme->text);
        label_draw(canvas, parts->source, cause, node->source);
        label_draw(canvas, parts->reason, cause, node->reason);
    }
}

static uint32_t series_colour(const struct theme *theme, size_t index)
{
    return index == 0 ? theme->node_curve : theme->series[(index - 1) % THEME_SERIES];
}

/* The lines, the network's mean unless the graph is split by task, and then the counters. */
static struct chart chart_of(struct graph *graph, struct canvas *canvas, struct box box)
{
    const struct view *view = graph->view;
    const struct theme *theme = view->theme;
    const struct run_node *nodes = view->run->nodes.items;
    const size_t lines = graph_line_count(graph);
    struct chart chart = {.graph = graph,
                          .counters = graph_counters(graph),
                          .plot = {canvas, theme, box, graph_scale(graph)}};
    chart.layer_count = graph_layers(graph, chart.layers);
    for (size_t i = 0; i < lines; i++)
        chart.series[chart.count++] = (struct series){
            graph_is_group(graph) ? "selected" : nodes[view->selection.nodes[i]].name,
            chart.layer_count > 0 ? theme->text : series_colour(theme, i), graph_line(graph, i),
            NULL};
    if (chart.layer_count == 0)
        chart.series[chart.count++] =
            (struct series){"network", theme->mean_curve, graph_range_mean(graph), NULL};
    for (size_t i = 0; i < chart.counters->count; i++) {
        const struct counter *counter = &chart.counters->items[i];
        chart.series[chart.count++] = (struct series){
            nodes[counter->node].name,
            chart.layer_count > 0 ? theme->overview : series_colour(theme, MAX(lines, 1) + i), NULL,
            counter};
    }
    struct scale values = chart.counters->values;
    if (values.low == values.high) /* centred, it would overlap a flat curve */
        values = scale_include(values, 0);
    const double margin =
        MAX((values.high - values.low) * 0.04, MAX(fabs(values.high) * 1e-12, 0.5));
    chart.counts = (struct plot){canvas, theme, box, {values.low - margin, values.high + margin}};
    return chart;
}

static struct phrase peak_name(const struct curve *curve)
{
    const char *whose = curve->source.set.count > 1 ? "a node's " : "";
    if (curve->shortest_period == curve->longest_period)
        return phrase("%speak over %s", whose, format_time(curve->longest_period).text);
    return phrase("%speak over %s to %s", whose, format_time(curve->shortest_period).text,
                  format_time(curve->longest_period).text);
}

/* The curves whose peaks are shown: the lines, or else the network's. */
static size_t count_peaked(const struct chart *chart)
{
    return MAX(graph_line_count(chart->graph), 1);
}

static void draw_peaks(const struct chart *chart, struct box *key)
{
    int64_t explained = 0;
    for (size_t i = 0; i < count_peaked(chart); i++) {
        const struct series *series = &chart->series[i];
        plot_peaks(&chart->plot, series->curve, series->colour);
        if (series->curve->longest_period == 0 || series->curve->longest_period == explained)
            continue;
        plot_peak_key(&chart->plot, key, series->colour, peak_name(series->curve).text);
        explained = series->curve->longest_period;
    }
}

static void draw_series(const struct view *view, const struct chart *chart, struct box *key)
{
    const struct plot *plot = &chart->plot;
    const struct series *first = chart->series, *mean = first + graph_line_count(chart->graph);
    unsigned shading = plot_coverage(plot, first->curve);
    if (graph_is_group(chart->graph))
        plot_spread(plot, first->curve, first->colour);
    if (chart->layer_count > 0)
        stack_draw(plot, &chart->graph->stack, chart->layers, chart->layer_count);
    else
        for (const struct series *series = first; series == first || series < mean; series++)
            shading |= plot_extremes(plot, series->curve, series->colour,
                                     view->selection.count > 1 ? 0.3 : 1);
    draw_peaks(chart, key);
    plot_key(plot, key, shading, first->colour);
    for (size_t i = chart->count; i-- > 0;)
        if (first[i].curve)
            plot_line(plot, first[i].curve,
                      chart->layer_count > 0 ? 1
                      : first + i == mean    ? 1.6
                                             : 2,
                      first[i].colour);
        else
            plot_counter(&chart->counts, first[i].counter, first[i].colour);
}

static double value_at(const struct chart *chart, const struct series *series, int64_t time)
{
    if (series->counter)
        return series->counter->lasts[counters_column(chart->counters, time)];
    return curve_nearest(series->curve, time)->window.value;
}

static struct phrase value_text(const struct series *series, double value)
{
    if (!series->counter || isnan(value))
        return phrase("%s", format_percent(value).text);
    return fabs(value) < 1e15 ? phrase("%s", format_count(llround(value)).text)
                              : phrase("%.6g", value);
}

static struct box legend_entry(const struct chart *chart, struct box legend, size_t index)
{
    const size_t columns = legend_columns(legend.width), row = index / columns;
    const size_t count = chart->count + chart->layer_count;
    const double width = MIN(legend.width / (double)MIN(columns, count), 1.4 * LEGEND_ENTRY);
    return (struct box){legend.x + (double)(index % columns) * width, legend.y + (double)row * LINE,
                        width, LINE};
}

/* After its sample. */
static void draw_entry(const struct plot *plot, struct box entry, const char *name,
                       const char *value)
{
    const struct style style = STYLE(TEXT_SMALL + 1, plot->theme->muted);
    box_cut_left(&entry, 5);
    label_draw(plot->canvas,
               box_cut_left(
                   &entry,
                   MIN(label_width(plot->canvas, style, name) + 5,
                       MAX(entry.width - MAX(label_width(plot->canvas, style, value) + 8, 52), 0))),
               style, name);
    label_draw(plot->canvas, entry, STYLE(style.size, plot->theme->text, .is_bold = true), value);
}

/* Also shows each one's value at `time`, if that is within the plot. */
static void draw_legend(const struct view *view, const struct chart *chart, struct box box,
                        int64_t time)
{
    struct canvas *canvas = chart->plot.canvas;
    const bool has_values = range_holds(view->range, time);
    for (size_t i = 0; i < chart->count; i++) {
        const struct series *series = &chart->series[i];
        const struct plot *plot = series->curve ? &chart->plot : &chart->counts;
        const double value = value_at(chart, series, time);
        struct box entry = legend_entry(chart, box, i);
        canvas_round(canvas, box_cut_sample(&entry, 10, series->curve ? 4 : 10), 2, series->colour);
        draw_entry(plot, entry, series->name, has_values ? value_text(series, value).text : "");
        if (has_values && value >= plot->scale.low && value <= plot->scale.high) {
            const struct point at = {axis_x(view->range, plot->box, time), plot_y(plot, value)};
            canvas_line(canvas, at, at, 11, view->theme->card);
            canvas_line(canvas, at, at, 8, series->colour);
        }
    }
    for (size_t i = 0; i < chart->layer_count; i++) {
        const struct stack_layer *layer = &chart->layers[i];
        struct box entry = legend_entry(chart, box, chart->count + i);
        stack_draw_layer(&chart->plot, layer, box_cut_sample(&entry, 10, 10));
        draw_entry(&chart->plot, entry, layer->name.text,
                   has_values ? stack_share_text(&chart->graph->stack, layer, time).text : "");
    }
}

static struct phrase range_text(struct scale scale)
{
    if (scale.low == scale.high)
        return phrase("%s", format_percent(scale.low).text);
    return phrase("%s to %s", format_percent(scale.low).text, format_percent(scale.high).text);
}

static void add_tooltip(struct view *view, const struct chart *chart, int64_t time)
{
    struct tooltip *tooltip = &view->tooltip;
    const struct curve *first = chart->series[0].curve;
    const struct curve_point *point = curve_nearest(first, time);
    tooltip_add(tooltip, time_text(view, time).text,
                time < view->window_length ? "shows the first window" : "");
    for (const struct series *series = chart->series; series < chart->series + chart->count;
         series++)
        tooltip_add(tooltip,
                    series->counter
                        ? phrase("%s: %s", series->name, chart->graph->counter.text).text
                        : series->name,
                    value_text(series, value_at(chart, series, time)).text);
    for (size_t i = chart->layer_count; i-- > 0;)
        tooltip_add(tooltip, phrase("    %s", chart->layers[i].name.text).text,
                    stack_share_text(&chart->graph->stack, &chart->layers[i], time).text);
    if (graph_is_group(chart->graph) && !isnan(point->spread.low))
        tooltip_add(tooltip, "lowest to highest", range_text(point->spread).text);
    if (lone_node(view) && !isnan(point->extremes.low))
        tooltip_add(tooltip, "briefly", range_text(point->extremes).text);
    for (size_t i = 0; i < count_peaked(chart); i++) {
        const struct series *series = &chart->series[i];
        const double peak = curve_nearest(series->curve, time)->peak;
        const bool needs_name = count_peaked(chart) > 1;
        if (!isnan(peak))
            tooltip_add(tooltip,
                        phrase("%s%s%.99s", needs_name ? series->name : "", needs_name ? ", " : "",
                               peak_name(series->curve).text)
                            .text,
                        format_percent(peak).text);
    }
}

static void draw(void *state, struct canvas *canvas, struct box page)
{
    struct graph *graph = state;
    struct view *view = graph->view;
    struct graph_parts parts = graph_parts_of(graph, page);
    const struct chart chart = chart_of(graph, canvas, parts.plot);
    const bool is_pointed_at = view->hovered_time != RUN_UNKNOWN;
    draw_heading(view, &chart, &parts);
    buttons_draw(view, canvas, buttons_of(graph), parts.buttons);
    plot_levels(&chart.plot, parts.levels);
    if (!isnan(chart.counters->values.low))
        plot_counter_levels(&chart.counts, parts.counts,
                            chart.counters->count == 1 ? chart.series[chart.count - 1].colour
                                                       : view->theme->muted);
    axis_draw_time(canvas, view->theme, view->range, parts.ruler, parts.plot);
    draw_series(view, &chart, &parts.key);
    draw_hint(view, canvas, &parts);
    time_axis_draw_cursors(view, canvas, parts.plot);
    draw_legend(view, &chart, parts.legend, is_pointed_at ? view->hovered_time : view->playhead);
    if (is_pointed_at && view->hovered == view->drawing && !view->grabbed)
        add_tooltip(view, &chart, view->hovered_time);
}

static void drag_levels(struct graph *graph, struct box plot, struct pointer_event event)
{
    const struct view *view = graph->view;
    if (event.action != POINTER_WHEEL && !view->grabbed)
        return;
    const struct scale scale = graph_scale(graph);
    const double span = scale.high - scale.low, unit = span / MAX(plot.height, 1);
    if (event.action == POINTER_WHEEL)
        graph_zoom_about(graph, scale.high - (event.at.y - plot.y) * unit, pow(1.3, event.wheel.y));
    else if (event.is_double)
        graph->scale = (struct scale){0, 0};
    else if (event.action == POINTER_MOVE && view->is_dragging)
        graph->scale = scale_around(scale.low + span / 2 + event.moved.y * unit, span);
}

static void on_pointer(void *state, struct box page, struct pointer_event event)
{
    struct graph *graph = state;
    struct view *view = graph->view;
    const struct graph_parts parts = graph_parts_of(graph, page);
    const struct point origin = view->grabbed ? view->press.at : event.at;
    struct box times = parts.plot;
    times.height += parts.ruler.height;
    if (box_holds(parts.levels, origin))
        drag_levels(graph, parts.plot, event);
    else if (!box_holds(times, origin))
        buttons_on_pointer(view, buttons_of(graph), parts.buttons, event);
    else if (!time_axis_on_pointer(view, parts.plot, event) && view->grabbed)
        view_seek(view, axis_time(view->range, parts.plot, event.at.x));
}

static bool init(void *state, UNUSED struct error *error)
{
    struct graph *graph = state;
    graph->has_halts = run_count_status(graph->view->run, NODE_HALTED) > 0;
    return true;
}

static void free_page(void *state)
{
    struct graph *graph = state;
    job_finish(&graph->counter_search);
}

const struct page graph_page = {.name = "Graph",
                                .tab_width = 64,
                                .state_size = sizeof(struct graph),
                                .init = init,
                                .free = free_page,
                                .draw = draw,
                                .on_pointer = on_pointer};
