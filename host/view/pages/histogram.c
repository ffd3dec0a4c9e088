/* How long the nodes ran, and waited, at a stretch. */
#include "base/units.h"
#include "host/view/pages/pages.h"
#include "host/view/pages/scope.h"
#include "host/view/timeline/band.h"
#include "host/view/widgets/button.h"

#define BUTTONS_HEIGHT 24.0
#define LINE 18.0
#define LEVELS_WIDTH 58.0
#define LEVEL_SPACING 36.0
#define DECADE_LABEL 48.0

enum { BINS_PER_DECADE = 3 };

struct buttons {
    struct button items[4];
};

/* The axis runs over whole decades. */
struct bars {
    const struct view *view;
    struct canvas *canvas;
    const struct histogram *histogram;
    struct box plot;
    size_t first, end;
    double top; /* the amount at the plot's top */
};

static struct buttons buttons_of(const struct view *view)
{
    return (struct buttons){{
        {"b", 80, view->choices.counts_time ? "By time" : "By count",
         .tip = "Count the stretches, or add up their time"},
        {"n", 72, "Selected", .is_on = page_keeps_to_selection},
        {"x", page_keeps_to_selection(view) ? 30 : 0, .text = "\u00d7"},
    }};
}

static double amount_of(const struct view *view, struct histogram_bin bin)
{
    return view->choices.counts_time ? bin.time : (double)bin.count;
}

static int64_t time_of(double amount)
{
    return llround(MIN(amount, 9e18));
}

static struct phrase edge_text(size_t bin)
{
    const int64_t start = histogram_bin_start(bin);
    return start < NS_PER_S ? axis_time_text(start, start, (double)start)
                            : phrase("%s s", format_count(start / NS_PER_S).text);
}

static double edge_x(const struct bars *bars, size_t bin)
{
    const double low = log((double)histogram_bin_start(bars->first));
    const double high = log((double)histogram_bin_start(bars->end));
    return bars->plot.x +
           bars->plot.width * (log((double)histogram_bin_start(bin)) - low) / (high - low);
}

static struct box column_of(const struct bars *bars, size_t bin)
{
    const double left = edge_x(bars, bin);
    return (struct box){left, bars->plot.y, edge_x(bars, bin + 1) - left, bars->plot.height};
}

static void draw_levels(const struct bars *bars)
{
    const struct theme *theme = bars->view->theme;
    const struct box plot = bars->plot;
    const double step = axis_round_step(MAX(bars->top * LEVEL_SPACING / plot.height, 1));
    for (int i = 0; i * step <= bars->top; i++) {
        const double y = plot.y + plot.height * (1 - i * step / bars->top);
        const int64_t level = time_of(i * step);
        canvas_fill(bars->canvas, (struct box){plot.x, y, plot.width, 1}, theme->grid);
        label_draw(bars->canvas,
                   (struct box){plot.x - LEVELS_WIDTH - 8, y - LINE / 2, LEVELS_WIDTH + 2, LINE},
                   STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT),
                   bars->view->choices.counts_time && i > 0
                       ? axis_time_text(level, time_of(bars->top), step).text
                       : format_count(level).text);
    }
}

static void draw_ruler(const struct bars *bars)
{
    const struct theme *theme = bars->view->theme;
    const struct box plot = bars->plot;
    const double decade = edge_x(bars, bars->first + BINS_PER_DECADE) - plot.x;
    const size_t stride =
        decade > 4 * DECADE_LABEL ? 1 : BINS_PER_DECADE * (size_t)ceil(DECADE_LABEL / decade);
    for (size_t bin = bars->first; bin <= bars->end; bin += stride) {
        const double x = edge_x(bars, bin), bottom = plot.y + plot.height;
        canvas_fill(bars->canvas, (struct box){x, plot.y, 1, plot.height + 3}, theme->grid);
        label_draw(bars->canvas, (struct box){x - DECADE_LABEL, bottom + 2, 2 * DECADE_LABEL, LINE},
                   STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_CENTRE), edge_text(bin).text);
    }
}

static void draw_bar(const struct bars *bars, struct box box, struct histogram_bin bin,
                     uint32_t colour)
{
    const double height = box.height * amount_of(bars->view, bin) / bars->top;
    if (bin.count > 0)
        canvas_fill(bars->canvas, box_cut_bottom(&box, MAX(height, 2)), colour);
}

static void draw_legend(const struct theme *theme, struct canvas *canvas, struct box box)
{
    const struct style style = STYLE(TEXT_SMALL, theme->muted);
    for (int i = 0; i < 2; i++) {
        canvas_round(canvas, box_around(box_centre(box_cut_left(&box, 10)), 10, 10), 2,
                     i ? theme->mean_curve : band_running_colour(theme, 1));
        box_cut_left(&box, 5);
        label_flow(canvas, &box, style, 10, i ? "waiting" : "running");
    }
    label_draw(canvas, box, STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT),
               "length of a stretch");
}

static struct phrase bin_text(struct histogram_bin bin)
{
    return bin.count == 0
               ? phrase("never")
               : phrase("%s time%s, %s in all", format_count(bin.count).text,
                        plural((uint64_t)bin.count), format_time(time_of(bin.time)).text);
}

static void draw_bars(struct view *view, struct canvas *canvas, struct box box)
{
    struct histogram_page *page = &view->replay.pages.histogram;
    const struct histogram *histogram = &page->histogram;
    draw_legend(view->theme, canvas, box_cut_bottom(&box, LINE));
    box_cut_top(&box, LINE / 2);
    box_cut_bottom(&box, LINE + 2);
    box_cut_left(&box, LEVELS_WIDTH);
    box_cut_right(&box, LINE);
    if (box.width < 1 || box.height < 1)
        return;

    struct bars bars = {view,
                        canvas,
                        histogram,
                        box,
                        histogram->first / BINS_PER_DECADE * BINS_PER_DECADE,
                        (histogram->end + BINS_PER_DECADE - 1) / BINS_PER_DECADE * BINS_PER_DECADE,
                        1};
    for (size_t bin = bars.first; bin < bars.end; bin++)
        bars.top = fmax(bars.top, fmax(amount_of(view, histogram->running[bin]),
                                       amount_of(view, histogram->waiting[bin])));
    draw_levels(&bars);
    draw_ruler(&bars);
    for (size_t bin = bars.first; bin < bars.end; bin++) {
        struct box column = column_of(&bars, bin);
        if (page_is_pointed_at(view, column)) {
            canvas_fill(canvas, column, colour_fade(view->theme->text, 0.08));
            tooltip_add(&view->tooltip,
                        phrase("From %s to %s", edge_text(bin).text, edge_text(bin + 1).text).text,
                        "");
            tooltip_add(&view->tooltip, "running", bin_text(histogram->running[bin]).text);
            tooltip_add(&view->tooltip, "waiting", bin_text(histogram->waiting[bin]).text);
        }
        column = box_inset(column, column.width * 0.1, 0);
        draw_bar(&bars, box_cut_left(&column, column.width / 2), histogram->running[bin],
                 band_running_colour(view->theme, 1));
        draw_bar(&bars, column, histogram->waiting[bin], view->theme->mean_curve);
    }
}

static void count(void *context)
{
    const struct counting *counting = context;
    counting->pages->histogram.histogram = histogram_count(counting->trace, &counting->filter);
}

void histogram_page_draw(struct view *view, struct canvas *canvas, struct box box)
{
    struct histogram_page *page = &view->replay.pages.histogram;
    const struct filter *filter = &page->query.counted.filter;
    if (scope_is_due(view, &page->query, scope_of_nodes(view)))
        scope_count(view, &page->query, count);
    buttons_draw(view, canvas, buttons_of(view).items, box_cut_top(&box, BUTTONS_HEIGHT));
    scope_draw(view, canvas, &box, &page->query.wanted.filter);
    if (!scope_is_counted(&page->query))
        page_draw_placeholder(view, canvas, box, SCOPE_WAIT_TEXT);
    else if (filter->from == filter->to)
        page_draw_placeholder(view, canvas, box, SCOPE_ENDED_TEXT);
    else if (page->histogram.end == 0)
        page_draw_placeholder(view, canvas, box, "No stretch on record begins in this time.");
    else
        draw_bars(view, canvas, box);
}

void histogram_page_on_pointer(struct view *view, struct box box, struct pointer_event event)
{
    buttons_on_pointer(view, buttons_of(view).items, box_cut_top(&box, BUTTONS_HEIGHT), event);
}
