#include "host/view/widgets/time_axis.h"

#include "base/units.h"

#include <string.h>

#define SHORTEST_RANGE 100
#define ZOOM_PER_NOTCH 1.3
#define PAN_PER_NOTCH 0.1

void time_axis_show(struct view *view, struct range range)
{
    const int64_t end = view_whole_run(view).to;
    const int64_t length = MIN(MAX(range.to - range.from, SHORTEST_RANGE), end);
    const int64_t from = CLAMP(range.from, 0, end - length);
    view->range = (struct range){from, from + length};
}

bool range_parse(const char *text, struct range *range, struct error *error)
{
    const char *dots = strstr(text, "..");
    *range = (struct range){0, INT64_MAX};
    if (!dots)
        return fail(error, "'%s' is not a range of time; write it like 2ms..3.5ms", text);
    if ((dots > text &&
         !parse_time(phrase("%.*s", (int)(dots - text), text).text, &range->from, error)) ||
        (dots[2] && !parse_time(dots + 2, &range->to, error)))
        return false;
    return (range->from >= 0 && range->from < range->to) ||
           fail(error, "the range '%s' must start at 0 or later, and end after its start", text);
}

void time_axis_zoom(struct view *view, int64_t about, double factor)
{
    const double length = (double)(view->range.to - view->range.from);
    const double zoomed =
        MIN(MAX(length / factor, SHORTEST_RANGE), (double)view_whole_run(view).to);
    const int64_t from =
        about - llround((double)(about - view->range.from) * zoomed / MAX(length, 1));
    time_axis_show(view, (struct range){from, from + llround(zoomed)});
}

void time_axis_pan(struct view *view, double part)
{
    const int64_t step = llround(CLAMP(part, -1, 1) * (double)(view->range.to - view->range.from));
    time_axis_show(view, (struct range){view->range.from + step, view->range.to + step});
}

bool time_axis_on_pointer(struct view *view, struct box plot, struct pointer_event event)
{
    const int64_t time = axis_time(view->range, plot, event.at.x);
    if (event.action != POINTER_LEAVE && box_holds(plot, event.at))
        view->hovered_time = time;
    if (event.action == POINTER_WHEEL) {
        time_axis_zoom(view, time, pow(ZOOM_PER_NOTCH, event.wheel.y));
        time_axis_pan(view, event.wheel.x * PAN_PER_NOTCH);
        return true;
    }
    if (!view->grabbed || !pointer_pans(view->press))
        return false;
    if (event.action == POINTER_MOVE)
        time_axis_pan(view, -event.moved.x / MAX(plot.width, 1));
    return true;
}

static void draw_line(const struct view *view, struct canvas *canvas, struct box plot, int64_t time,
                      uint32_t colour)
{
    if (range_holds(view->range, time))
        canvas_fill(canvas,
                    (struct box){axis_x(view->range, plot, time) - 0.5, plot.y, 1, plot.height},
                    colour);
}

/* Beside a longer run. This time is not missing from the record, so it is not hatched. */
static void draw_time_after_end(const struct view *view, struct canvas *canvas, struct box plot)
{
    const int64_t end = view->run->duration;
    if (end >= view->range.to)
        return;
    box_cut_left(&plot, axis_x(view->range, plot, MAX(end, view->range.from)) - plot.x);
    canvas_fill(canvas, plot, view->theme->background);
    label_draw(canvas, plot, STYLE(TEXT_SMALL, view->theme->muted, .align = ALIGN_CENTRE), "ended");
}

void time_axis_draw_cursors(const struct view *view, struct canvas *canvas, struct box plot)
{
    const struct theme *theme = view->theme;
    draw_time_after_end(view, canvas, plot);
    const int64_t from = MAX(view->marked.from, view->range.from);
    const int64_t to = MIN(view->marked.to, view->range.to);
    if (from < to) {
        const double left = axis_x(view->range, plot, from);
        canvas_fill(canvas,
                    (struct box){left, plot.y, axis_x(view->range, plot, to) - left, plot.height},
                    colour_fade(theme->accent, 0.16));
        draw_line(view, canvas, plot, view->marked.from, theme->accent);
        draw_line(view, canvas, plot, view->marked.to, theme->accent);
    }
    draw_line(view, canvas, plot, view->hovered_time, theme->muted);
    draw_line(view, canvas, plot, view->playhead, theme->text);
}

static void zoom(struct key_press press)
{
    struct view *view = press.view;
    const int64_t about = view->hovered_time != RUN_UNKNOWN ? view->hovered_time : view->playhead;
    time_axis_zoom(view, CLAMP(about, view->range.from, view->range.to), press.amount);
}

static void pan(struct key_press press)
{
    time_axis_pan(press.view, press.amount);
}

static void fit(struct key_press press)
{
    struct view *view = press.view;
    const bool fits_marked = view_has_marked(view) && !range_equals(view->range, view->marked);
    time_axis_show(view, fits_marked ? view->marked : view_whole_run(view));
}

const struct binding time_axis_keys[] = {
    {"", .help = "Time axis"},
    {"w", zoom, 1.5, "Zoom the time axis in or out"},
    {"s", zoom, 1 / 1.5, NULL},
    {"a", pan, -0.2, "Pan it"},
    {"d", pan, 0.2, NULL},
    {"f", fit, 0, "Fit the marked range, or the whole run"},
    {0},
};
