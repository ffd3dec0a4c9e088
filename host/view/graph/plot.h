/* Draws curves, with time across and efficiency up. */
#ifndef HOST_VIEW_GRAPH_PLOT_H
#define HOST_VIEW_GRAPH_PLOT_H

#include "host/view/graph/counters.h"

struct plot {
    struct canvas *canvas;
    const struct theme *theme;
    struct box box;
    struct scale scale;
};

double plot_y(const struct plot *plot, double value);

/* Labels round percentages in `margin`, and draws their grid lines. */
void plot_levels(const struct plot *plot, struct box margin);

/* The kinds of shading in a plot, as bits, so that its key lists only those. */
enum shading { SHADING_BRIEF = 1, SHADING_OVERVIEW = 2, SHADING_UNKNOWN = 4 };

/* Explains the shading at the left of `line`, and cuts that off. `colour` is for brief changes. */
void plot_key(const struct plot *plot, struct box *line, unsigned shading, uint32_t colour);

/* Hatches the time with no record, and tints the time of which only totals survive.
 * Like plot_extremes(), it gives the shading that it drew. */
unsigned plot_coverage(const struct plot *plot, const struct curve *curve);

/* Behind a line: each column's extremes, which show what is too brief for the window, and the band
 * from the lowest node to the highest. A weight below 1 leaves room for other shading. */
unsigned plot_extremes(const struct plot *plot, const struct curve *curve, uint32_t colour,
                       double weight);
void plot_spread(const struct plot *plot, const struct curve *curve, uint32_t colour);

/* A step above the curve for each stretch of the overview, and its entry in the key. */
void plot_peaks(const struct plot *plot, const struct curve *curve, uint32_t colour);
void plot_peak_key(const struct plot *plot, struct box *line, uint32_t colour, const char *meaning);

/* For a plot whose scale is in the counter's units. */
void plot_counter(const struct plot *plot, const struct counter *counter, uint32_t colour);
void plot_counter_levels(const struct plot *plot, struct box margin, uint32_t colour);

/* A line is dotted until the first window has passed: it shows that window's value there.
 * Each leaves a gap where the curve is unknown. The area takes the colour of its height. */
void plot_line(const struct plot *plot, const struct curve *curve, double thickness,
               uint32_t colour);
void plot_area(const struct plot *plot, const struct curve *curve);

#endif
