/* The histogram page: how long the nodes ran, and waited, at a stretch. */
#include "host/analysis/time/histogram.h"
#include "base/units.h"
#include "host/view/pages/pages.h"
#include "host/view/pages/query.h"
#include "host/view/widgets/button.h"

#define BUTTONS_HEIGHT 24.0
#define LINE 18.0
#define LEVELS_WIDTH 58.0
#define LEVEL_SPACING 36.0
#define DECADE_LABEL 48.0

enum { BINS_PER_DECADE = 3 };

struct histogram_page {
    struct view *view;
    struct query query;
    struct histogram histogram;
};

/* The axis runs over whole decades. */
struct bars {
    const struct view *view;
    struct canvas *canvas;
    struct box plot;
    size_t first, end;
    double top; /* the amount at the plot's top */
};

static struct buttons buttons_of(const struct view *view)
{
    return (struct buttons){{
        {"b", 80, view->options.counts_time ? "By time" : "By count",
         .tip = "Count the stretches, or add up their time"},
        {"n", 72, "Selected", "Count only the selected nodes",
         .is_on = view->options.only_selected},
        {"x", view->options.only_selected ? 30 : 0, "\u00d7", .tip = "Clear the filters"},
    }};
}

static double amount_of(const struct view *view, struct histogram_bin bin)
{
    return view->options.counts_time ? bin.time : (double)bin.count;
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
                   bars->view->options.counts_time && i > 0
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
        canvas_round(canvas, box_cut_sample(&box, 10, 10), 2,
                     i ? theme->mean_curve : theme_running(theme, 1));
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

static void draw_bars(struct view *view, const struct histogram *histogram, struct canvas *canvas,
                      struct box box)
{
    draw_legend(view->theme, canvas, box_cut_bottom(&box, LINE));
    box_cut_top(&box, LINE / 2);
    box_cut_bottom(&box, LINE + 2);
    box_cut_left(&box, LEVELS_WIDTH);
    box_cut_right(&box, LINE);
    if (box.width < 1 || box.height < 1)
        return;

    struct bars bars = {view, canvas, box, .top = 1};
    bars.first = histogram->first / BINS_PER_DECADE * BINS_PER_DECADE;
    bars.end = (histogram->end + BINS_PER_DECADE - 1) / BINS_PER_DECADE * BINS_PER_DECADE;
    for (size_t bin = bars.first; bin < bars.end; bin++)
        bars.top = fmax(bars.top, fmax(amount_of(view, histogram->running[bin]),
                                       amount_of(view, histogram->waiting[bin])));
    draw_levels(&bars);
    draw_ruler(&bars);
    for (size_t bin = bars.first; bin < bars.end; bin++) {
        struct box column = column_of(&bars, bin);
        if (view_points_at(view, column)) {
            canvas_fill(canvas, column, colour_fade(view->theme->text, 0.08));
            tooltip_add(&view->tooltip,
                        phrase("From %s to %s", edge_text(bin).text, edge_text(bin + 1).text).text,
                        "");
            tooltip_add(&view->tooltip, "running", bin_text(histogram->running[bin]).text);
            tooltip_add(&view->tooltip, "waiting", bin_text(histogram->waiting[bin]).text);
        }
        column = box_inset(column, column.width * 0.1, 0);
        draw_bar(&bars, box_cut_left(&column, column.width / 2), histogram->running[bin],
                 theme_running(view->theme, 1));
        draw_bar(&bars, column, histogram->waiting[bin], view->theme->mean_curve);
    }
}

static void count(void *context)
{
    struct histogram_page *page = context;
    page->histogram = histogram_count(page->view->trace, &page->query.filter);
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct histogram_page *page = state;
    struct view *view = page->view;
    const struct filter *filter = &page->query.counted.filter;
    if (query_is_due(&page->query, view, scope_of_nodes(view)))
        query_run(&page->query, view, count, page);
    buttons_draw(view, canvas, buttons_of(view), box_cut_top(&box, BUTTONS_HEIGHT));
    query_draw_scope(&page->query, view, canvas, &box);
    if (!query_is_done(&page->query))
        query_draw_placeholder(view, canvas, box, QUERY_WAIT_TEXT);
    else if (filter->from == filter->to)
        query_draw_placeholder(view, canvas, box, QUERY_ENDED_TEXT);
    else if (page->histogram.end == 0)
        query_draw_placeholder(view, canvas, box, "No stretch on record begins in this time.");
    else
        draw_bars(view, &page->histogram, canvas, box);
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    const struct histogram_page *page = state;
    buttons_on_pointer(page->view, buttons_of(page->view), box_cut_top(&box, BUTTONS_HEIGHT),
                       event);
}

static void free_page(void *state)
{
    struct histogram_page *page = state;
    query_free(&page->query);
}

const struct page histogram_page = {.name = "Histogram",
                                    .tab_width = 98,
                                    .state_size = sizeof(struct histogram_page),
                                    .free = free_page,
                                    .draw = draw,
                                    .on_pointer = on_pointer};
