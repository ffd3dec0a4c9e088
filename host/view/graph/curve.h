/* Efficiency over time, of one node or as the mean of several, cached between frames. */
#ifndef HOST_VIEW_GRAPH_CURVE_H
#define HOST_VIEW_GRAPH_CURVE_H

#include "host/view/moment.h"
#include "host/view/selection.h"

enum { CURVE_MOST_POINTS = 1201 };

struct curve_source {
    const struct trace *trace;
    struct node_set set;
    struct range range;
    int64_t window_length;
};

/* What a vertical axis or a band spans. */
struct scale {
    double low, high;
};

struct curve_mean {
    double value; /* NaN if unknown */
    double sum;
    uint32_t count;
};

/* A point's column is the time since the point before. */
struct curve_point {
    struct curve_mean window; /* over the efficiency window, as the network shows it */
    struct curve_mean column;
    struct scale spread; /* of `window`, from the lowest node to the highest */

    /* For one node, the exact extremes over every stretch that ends in the column and is as long
     * as a column or the window, whichever is shorter. For several, the column's mean. */
    struct scale extremes;
    double peak;      /* the highest of the overview in the column, on any of the nodes; or NaN */
    bool is_overview; /* only totals survive, on any of the nodes */
};

struct curve {
    struct curve_source source;
    uint64_t hash;
    size_t nodes_done, count;
    size_t points_done;                      /* those that have their extremes */
    int64_t shortest_period, longest_period; /* of its peaks; 0 if it has none */
    struct curve_point points[CURVE_MOST_POINTS];
};

/* Does nothing if the curve has that source already. A curve starts as zeros. A gradual update does
 * one frame's work, on nodes spread over the set. False until it is complete. */
bool curve_update(struct curve *curve, struct curve_source source, bool is_gradual);

bool curve_has_source(const struct curve *curve, struct curve_source source);
bool curve_has_overview(const struct curve *curve);
int64_t curve_time(const struct curve *curve, size_t point);
const struct curve_point *curve_nearest(const struct curve *curve, int64_t time);

/* These ignore NaN. */
struct scale scale_include(struct scale scale, double value);
struct scale curve_include(const struct curve *curve, struct scale scale, bool has_spread);
struct scale curve_include_peaks(const struct curve *curve, struct scale scale);

/* A scale of efficiency, within 0 to 1, that shows `values` with a margin. */
struct scale scale_fit(struct scale values);
struct scale scale_around(double middle, double span);

#endif
