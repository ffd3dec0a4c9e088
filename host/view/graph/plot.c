#include "host/view/graph/plot.h"

#include "base/units.h"

#define LEAST_LEVEL_GAP 14.0
#define ROOMY_LEVEL_GAP 26.0
#define DOT_GAP 6.0
#define SWATCH_SIDE 11.0
#define LEAST_PEAK_WIDTH 9.0
#define MOST_SHADED 0.3 /* of the time that has a record */

double plot_y(const struct plot *plot, double value)
{
    const double part = (value - plot->scale.low) / (plot->scale.high - plot->scale.low);
    return plot->box.y + plot->box.height * (1 - part);
}

static struct point point_of(const struct plot *plot, const struct curve *curve, size_t i)
{
    return (struct point){plot->box.x + plot->box.width * (double)i / (double)(curve->count - 1),
                          plot_y(plot, curve->points[i].window.value)};
}

/* The least part of the scale between two labels. */
static double level_part(const struct plot *plot)
{
    const double height = MAX(plot->box.height, 1);
    return MAX(CLAMP(height / 4, LEAST_LEVEL_GAP, ROOMY_LEVEL_GAP) / height, 0.06);
}

void plot_levels(const struct plot *plot, struct box margin)
{
    const double span = plot->scale.high - plot->scale.low;
    const double step = axis_round_step(span * level_part(plot));
    const int decimals = MAX((int)ceil(-log10(step * 100) - 1e-9), 0);
    for (int level = (int)ceil(plot->scale.low / step - 1e-9);
         level * step <= plot->scale.high + 1e-9; level++) {
        const double y = plot_y(plot, level * step);
        canvas_fill(plot->canvas, (struct box){plot->box.x, y - 0.5, plot->box.width, 1},
                    plot->theme->grid);
        label_draw(plot->canvas, (struct box){margin.x, y, margin.width - 6, 0},
                   STYLE(TEXT_SMALL, plot->theme->muted, .align = ALIGN_RIGHT),
                   phrase("%.*f%%", decimals, level * step * 100).text);
    }
}

static unsigned coverage_at(const struct curve *curve, size_t i)
{
    return isnan(curve->points[i].window.value) ? SHADING_UNKNOWN
           : curve->points[i].is_overview       ? SHADING_OVERVIEW
                                                : 0;
}

static void draw_coverage(const struct plot *plot, struct box box, unsigned coverage)
{
    const struct theme *theme = plot->theme;
    if (coverage == SHADING_UNKNOWN) {
        canvas_hatch(plot->canvas, box, colour_fade(theme->hatch, 0.6));
    } else {
        canvas_fill(plot->canvas, box, colour_fade(theme->overview, 0.13));
        canvas_fill(plot->canvas, (struct box){box.x, box.y, box.width, 2}, theme->overview);
    }
}

void plot_key(const struct plot *plot, struct box *line, unsigned shading, uint32_t colour)
{
    static const struct {
        enum shading shading;
        const char *meaning;
    } rows[] = {{SHADING_BRIEF, "brief dips and peaks"},
                {SHADING_OVERVIEW, "overview only"},
                {SHADING_UNKNOWN, "no record"}};
    for (size_t i = 0; i < COUNT_OF(rows) && line->width > 2 * SWATCH_SIDE; i++) {
        if (!(shading & rows[i].shading))
            continue;
        const struct box swatch = box_cut_sample(line, SWATCH_SIDE, SWATCH_SIDE);
        if (rows[i].shading == SHADING_BRIEF)
            canvas_fill(plot->canvas, swatch, colour_fade(colour, 0.35));
        else
            draw_coverage(plot, swatch, rows[i].shading);
        box_cut_left(line, 5);
        label_flow(plot->canvas, line, STYLE(TEXT_SMALL, plot->theme->muted), 12, rows[i].meaning);
    }
}

unsigned plot_coverage(const struct plot *plot, const struct curve *curve)
{
    unsigned shading = 0;
    for (size_t first = 0, end = 0; first < curve->count; first = end) {
        const unsigned coverage = coverage_at(curve, first);
        while (end < curve->count && coverage_at(curve, end) == coverage)
            end++;
        struct box box = plot->box;
        box.x = point_of(plot, curve, first).x;
        box.width = point_of(plot, curve, MIN(end, curve->count - 1)).x - box.x;
        if (coverage != 0)
            draw_coverage(plot, box, coverage);
        /* Beside a longer run, the time after this one's end is painted over. */
        if (curve_time(curve, first) <= trace_run(curve->source.trace)->duration)
            shading |= coverage;
    }
    return shading;
}

void plot_line(const struct plot *plot, const struct curve *curve, double thickness,
               uint32_t colour)
{
    const struct pixel_box clip = canvas_clip(plot->canvas, box_inset(plot->box, -1, -thickness));
    struct point before = {-INFINITY, NAN};
    for (size_t i = 0; i < curve->count; i++) {
        const struct point at = point_of(plot, curve, i);
        const bool is_dotted = curve_time(curve, i) < curve->source.window_length;
        if (is_dotted && at.x - before.x < DOT_GAP)
            continue;
        if (!isnan(at.y))
            canvas_line(plot->canvas, is_dotted || isnan(before.y) ? at : before, at, thickness,
                        colour);
        before = at;
    }
    plot->canvas->clip = clip;
}

/* The part of the values that the scale shows; empty if there is none. */
static struct scale shown_part(const struct plot *plot, struct scale values)
{
    if (isnan(values.low))
        return (struct scale){0, 0};
    return (struct scale){CLAMP(values.low, plot->scale.low, plot->scale.high),
                          CLAMP(values.high, plot->scale.low, plot->scale.high)};
}

static struct scale extremes_at(const struct curve_point *point)
{
    return scale_include(point->extremes, point->window.value);
}

static struct scale spread_at(const struct curve_point *point)
{
    return point->spread;
}

/* Draws a bar for each pixel, spanning all the columns that touch it. */
static void draw_band(const struct plot *plot, const struct curve *curve,
                      struct scale (*values_at)(const struct curve_point *), uint32_t colour)
{
    const size_t pixels = (size_t)(plot->box.width * plot->canvas->scale);
    const size_t columns = curve->count - 1;
    for (size_t x = 0; x < pixels; x++) {
        struct scale values = {NAN, NAN};
        for (size_t i = x * columns / pixels; i * pixels < (x + 1) * columns; i++) {
            const struct scale column = values_at(&curve->points[i + 1]);
            values = scale_include(scale_include(values, column.low), column.high);
        }
        values = shown_part(plot, values);
        const double top = plot_y(plot, values.high), width = 1 / plot->canvas->scale;
        if (values.low < values.high)
            canvas_fill(plot->canvas,
                        (struct box){plot->box.x + (double)x * width, top, width,
                                     plot_y(plot, values.low) - top},
                        colour);
    }
}

/* The less is shaded, the more opaque. Regular dips, which would fill the plot, are left out. */
unsigned plot_extremes(const struct plot *plot, const struct curve *curve, uint32_t colour,
                       double weight)
{
    double covered = 0, known = 0;
    for (size_t i = 0; i < curve->count; i++) {
        const struct scale shown = shown_part(plot, extremes_at(&curve->points[i]));
        known += !isnan(curve->points[i].extremes.low);
        covered += (shown.high - shown.low) / (plot->scale.high - plot->scale.low);
    }
    if (covered == 0 || covered > MOST_SHADED * known)
        return 0;
    const double opacity = 0.015 * weight * (double)curve->count / MAX(covered, 1);
    draw_band(plot, curve, extremes_at, colour_fade(colour, MIN(opacity, 0.8)));
    return SHADING_BRIEF;
}

void plot_spread(const struct plot *plot, const struct curve *curve, uint32_t colour)
{
    draw_band(plot, curve, spread_at, colour_fade(colour, 0.2));
}

static void draw_peak(const struct plot *plot, struct box box, uint32_t colour, bool stands_out)
{
    const double width = MAX(box.width, stands_out ? LEAST_PEAK_WIDTH : 0);
    canvas_fill(plot->canvas, box, colour_fade(colour, box.width < width ? 0.45 : 0.16));
    canvas_fill(plot->canvas, (struct box){box_centre(box).x - width / 2, box.y - 1, width, 2},
                colour);
}

void plot_peaks(const struct plot *plot, const struct curve *curve, uint32_t colour)
{
    const struct pixel_box clip = canvas_clip(plot->canvas, plot->box);
    for (size_t first = 1, end = 1; first < curve->count; first = end) {
        const double peak = curve->points[first].peak;
        double mean = peak;
        do
            mean = fmin(mean, curve->points[end++].window.value);
        while (end < curve->count && curve->points[end].peak == peak);
        if (!(peak >= plot->scale.low))
            continue;
        const struct scale shown = shown_part(plot, (struct scale){mean, peak});
        const double left = point_of(plot, curve, first - 1).x;
        const double top = peak > plot->scale.high ? plot->box.y - 2 : plot_y(plot, peak);
        const double beside = fmax(first > 1 ? curve->points[first - 1].peak : NAN,
                                   end < curve->count ? curve->points[end].peak : NAN);
        draw_peak(plot,
                  (struct box){left, top, point_of(plot, curve, end - 1).x - left,
                               plot_y(plot, shown.low) - top},
                  colour, !(beside > (mean + peak) / 2));
    }
    plot->canvas->clip = clip;
}

void plot_peak_key(const struct plot *plot, struct box *line, uint32_t colour, const char *meaning)
{
    draw_peak(plot, box_cut_sample(line, SWATCH_SIDE, SWATCH_SIDE), colour, false);
    box_cut_left(line, 5);
    label_flow(plot->canvas, line, STYLE(TEXT_SMALL, plot->theme->muted), 12, meaning);
}

void plot_counter(const struct plot *plot, const struct counter *counter, uint32_t colour)
{
    const double width = plot->box.width / COUNTER_COLUMNS;
    for (size_t i = 0; i < COUNTER_COLUMNS; i++) {
        const double top = plot_y(plot, counter->spans[i].high);
        if (!isnan(top))
            canvas_fill(plot->canvas,
                        (struct box){plot->box.x + (double)i * width, top - 1, MAX(width, 1.5),
                                     plot_y(plot, counter->spans[i].low) - top + 2},
                        colour);
    }
}

void plot_counter_levels(const struct plot *plot, struct box margin, uint32_t colour)
{
    const double span = plot->scale.high - plot->scale.low;
    const double step = axis_round_step(MAX(span * level_part(plot), 1));
    const double first = ceil(plot->scale.low / step) * step;
    for (int i = 0; i * step <= plot->scale.high - first; i++) {
        const double value = first + i * step, y = plot_y(plot, value);
        canvas_fill(plot->canvas, (struct box){margin.x, y - 0.5, 3, 1}, colour);
        label_draw(plot->canvas, (struct box){margin.x + 6, y, margin.width - 6, 0},
                   STYLE(TEXT_SMALL, colour),
                   fabs(value) < 1e7 ? format_count(llround(value)).text
                                     : phrase("%.4g", value).text);
    }
}

void plot_area(const struct plot *plot, const struct curve *curve)
{
    for (size_t i = 1; i < curve->count; i++) {
        const double value =
            (curve->points[i - 1].window.value + curve->points[i].window.value) / 2;
        if (isnan(value))
            continue;
        const double left = point_of(plot, curve, i - 1).x, top = plot_y(plot, value);
        canvas_fill(plot->canvas,
                    (struct box){left, top, point_of(plot, curve, i).x - left,
                                 plot->box.y + plot->box.height - top},
                    colour_mix(plot->theme->card, theme_efficiency(plot->theme, value), 0.55));
    }
}
