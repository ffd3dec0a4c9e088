/* The strip at the bottom: the whole run's mean, the playhead, and the range that is shown. */
#include "base/units.h"
#include "host/view/graph/graph.h"
#include "host/view/graph/plot.h"
#include "host/view/widgets/time_axis.h"

#define REACH 5.0         /* of a handle or a mark */
#define LEAST_WINDOW 12.0 /* so that it can always be dragged */

enum handle { HANDLE_PLAYHEAD, HANDLE_WINDOW, HANDLE_START, HANDLE_END };

static struct box claim(UNUSED void *state, struct box *rest)
{
    return box_cut_bottom(rest, rest->height < 640 ? 56 : 72);
}

static struct box track_of(struct box box)
{
    box = box_inset(box, PANEL_MARGIN, 0);
    box_cut_top(&box, 5);
    box_cut_bottom(&box, 19);
    return box;
}

static double x_of(const struct view *view, struct box track, int64_t time)
{
    return axis_x(view_whole_run(view), track, time);
}

static struct box box_of(const struct view *view, struct box track, struct range range,
                         double least)
{
    const double left = x_of(view, track, range.from), right = x_of(view, track, range.to);
    return box_around((struct point){(left + right) / 2, box_centre(track).y},
                      MAX(right - left, least), track.height);
}

/* The ruler below the track always moves the playhead. */
static enum handle handle_at(const struct view *view, struct box track, struct range range,
                             struct point at)
{
    const struct box window = box_of(view, track, range, LEAST_WINDOW);
    const double inside = MIN(REACH, window.width / 6);
    if (!box_holds(box_inset(window, -REACH, 0), at))
        return HANDLE_PLAYHEAD;
    if (at.x < window.x + inside)
        return HANDLE_START;
    if (at.x > window.x + window.width - inside)
        return HANDLE_END;
    return view_is_zoomed(view, range) ? HANDLE_WINDOW : HANDLE_PLAYHEAD;
}

static void draw_window(const struct view *view, struct canvas *canvas, struct box track)
{
    const struct theme *theme = view->theme;
    const struct box window = box_of(view, track, view->range, LEAST_WINDOW);
    if (view_is_zoomed(view, view->range)) {
        const uint32_t shade = colour_fade(theme->background, 0.6);
        canvas_fill(canvas, box_cut_left(&track, MAX(window.x - track.x, 0)), shade);
        box_cut_left(&track, window.x + window.width - track.x);
        canvas_fill(canvas, track, shade);
        canvas_outline(canvas, window, 2, 1, theme->muted);
    }
    for (int side = 0; side < 2; side++) {
        const struct point edge = {window.x + side * window.width, box_centre(window).y};
        canvas_round(canvas, box_around(edge, 5, 16), 2, theme->muted);
    }
}

/* Marks that would hide each other are drawn once. */
static void draw_halts(struct view *view, struct canvas *canvas, struct box track, bool has_tooltip)
{
    const struct run *run = view->run;
    double drawn = -INFINITY;
    for (const struct run_node *node = run->nodes.items; node < run->nodes.items + run->nodes.count;
         node++) {
        if (node->status != NODE_HALTED || node->since == RUN_UNKNOWN)
            continue;
        const double x = x_of(view, track, MIN(node->since, run->duration));
        if (has_tooltip && fabs(x - view->pointer.x) <= REACH && view->tooltip.count < 8)
            tooltip_add(&view->tooltip, phrase("%s halted", node->name).text,
                        format_time(node->since).text);
        if (fabs(x - drawn) < 1)
            continue;
        drawn = x;
        canvas_fill(canvas, (struct box){x - 0.5, track.y, 1, track.height}, view->theme->halted);
        canvas_arrowhead(canvas, (struct point){x, track.y + track.height - 3},
                         (struct point){0, -1}, 10, view->theme->halted);
    }
}

static void draw_marked(const struct view *view, struct canvas *canvas, struct box track)
{
    const uint32_t accent = view->theme->accent;
    if (view_has_marked(view)) {
        struct box marked = box_of(view, track, view->marked, 2);
        canvas_fill(canvas, marked, colour_fade(accent, 0.25));
        canvas_fill(canvas, box_cut_top(&marked, 3), accent);
    }
    if (view->playback.has_loop_start) {
        const double x = x_of(view, track, view->playback.loop_start);
        canvas_fill(canvas, (struct box){x - 1, track.y, 2, track.height}, accent);
        label_draw(canvas, (struct box){x + 7, track.y, 200, 16},
                   STYLE(TEXT_SMALL, view->theme->text, .is_bold = true),
                   "A (press l again for B)");
    }
}

static void add_tooltip(struct view *view, struct canvas *canvas, struct box track,
                        const struct curve *mean)
{
    static const char *const hints[] = {"Drag to seek", "Drag to pan; click to seek",
                                        "Drag to zoom", "Drag to zoom"};
    const struct range whole = view_whole_run(view);
    const int64_t time = axis_time(whole, track, view->pointer.x);
    canvas_fill(canvas, (struct box){x_of(view, track, time), track.y, 1, track.height},
                view->theme->muted);
    tooltip_add(&view->tooltip, axis_time_text(time, whole.to, (double)whole.to / 1000).text, "");
    tooltip_add(&view->tooltip, "network mean",
                format_percent(curve_nearest(mean, time)->window.value).text);
    tooltip_add(&view->tooltip, hints[handle_at(view, track, view->range, view->pointer)], "");
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct graph *graph = state;
    struct view *view = graph->view;
    const struct theme *theme = view->theme;
    const struct curve *mean = graph_whole_mean(graph);
    const struct box track = track_of(box);
    const struct box ruler = {track.x, track.y + track.height, track.width, 19};
    const struct plot plot = {canvas, theme, track, {0, 1}};
    const bool has_tooltip = view->hovered == &strip_panel && !view->grabbed;
    canvas_fill(canvas, track, theme->card);
    axis_draw_time(canvas, theme, view_whole_run(view), ruler, track);
    plot_area(&plot, mean);
    plot_coverage(&plot, mean);
    plot_line(&plot, mean, 1.3, theme->mean_curve);
    draw_window(view, canvas, track);
    draw_marked(view, canvas, track);
    if (has_tooltip)
        add_tooltip(view, canvas, track, mean);
    const double x = x_of(view, track, view->playhead);
    canvas_fill(canvas, (struct box){x - 1, track.y, 2, track.height}, theme->text);
    canvas_round(canvas, box_around((struct point){x, track.y}, 10, 10), 5, theme->text);
    if (graph->has_halts)
        draw_halts(view, canvas, track, has_tooltip);
}

static void drag_window(struct view *view, struct range range, enum handle handle, int64_t shift)
{
    const int64_t end = view_whole_run(view).to, least = MIN(end / 1000, range.to - range.from);
    if (handle == HANDLE_START)
        range.from = CLAMP(range.from + shift, 0, range.to - least);
    else if (handle == HANDLE_END)
        range.to = CLAMP(range.to + shift, range.from + least, end);
    else
        range = (struct range){range.from + shift, range.to + shift};
    time_axis_show(view, range);
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    struct graph *graph = state;
    struct view *view = graph->view;
    const struct box track = track_of(box);
    const struct range whole = view_whole_run(view);
    const int64_t time = axis_time(whole, track, event.at.x);
    if (event.action == POINTER_WHEEL)
        time_axis_zoom(view, CLAMP(time, view->range.from, view->range.to),
                       pow(1.3, event.wheel.y));
    if (event.action == POINTER_PRESS)
        graph->range_at_press = view->range;
    if (!view->grabbed || event.action == POINTER_WHEEL)
        return;
    const enum handle handle = handle_at(view, track, graph->range_at_press, view->press.at);
    if (view->press.is_double)
        time_axis_show(view, whole);
    else if (handle == HANDLE_PLAYHEAD || (event.action == POINTER_RELEASE && !view->is_dragging))
        view_seek(view, time);
    else if (view->is_dragging)
        drag_window(view, graph->range_at_press, handle,
                    time - axis_time(whole, track, view->press.at.x));
}

const struct panel strip_panel = {
    .claim = claim, .draw = draw, .on_pointer = on_pointer, .layer = LAYER_SHARED};
