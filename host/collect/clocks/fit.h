/* The straight line between two clocks, from moments at which both were read. */
#ifndef HOST_COLLECT_CLOCKS_FIT_H
#define HOST_COLLECT_CLOCKS_FIT_H

#include <stdbool.h>
#include <stddef.h>

#define FIT_ASSUMED_DRIFT 200e-6 /* between two crystals */

/* At `ticks` on one clock, the other read `ns`, give or take `error`. */
struct reading {
    double ticks, ns, error;
};

struct line {
    double origin, rate; /* ns = origin + ticks * rate */
    double error;        /* the most that it can be wrong by, from tick 0 to the last */
};

/* Takes the pairs of readings that bound the error best. Where they are too close together to tell
 * the drift, it takes one, and assumes crystals good to 100 ppm. `count` is at least 1. */
struct line fit_line(const struct reading *readings, size_t count, double last_tick,
                     double nominal_rate);

/* Whether the line and the readings can all be right. */
bool line_agrees(const struct line *line, const struct reading *readings, size_t count,
                 double last_tick);

#endif
