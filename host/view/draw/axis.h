/* Time ranges, their mapping to the screen, and the ticks and labels of a time axis. */
#ifndef HOST_VIEW_DRAW_AXIS_H
#define HOST_VIEW_DRAW_AXIS_H

#include "host/view/draw/label.h"
#include "host/view/draw/theme.h"

struct range {
    int64_t from, to;
};

static inline bool range_equals(struct range a, struct range b)
{
    return a.from == b.from && a.to == b.to;
}

static inline bool range_holds(struct range range, int64_t time)
{
    return time >= range.from && time <= range.to;
}

/* The range spans the box's width. A position outside the box gives the nearer end. */
double axis_x(struct range range, struct box box, int64_t time);
int64_t axis_time(struct range range, struct box box, double x);

/* The least of 1, 2, 5, 10, 20... or 0.5, 0.2... that is at least `least`. */
double axis_round_step(double least);

/* A time in the unit that suits `longest`, with the decimals that tell `step` apart. Minutes
 * and hours that need many read as a clock: "1:02:03.5". */
struct phrase axis_time_text(int64_t time, int64_t longest, double step);

/* A length of time, in three digits or so. */
struct phrase axis_length_text(int64_t length);

/* When zoomed in far into a run, ticks are offsets from a round time, `base`. */
struct ticks {
    int64_t step, base;
    struct phrase base_text;
};

struct ticks axis_ticks(struct range range, double width);

/* Labels round times in `ruler`, and draws their grid lines over `plot`, which may be empty. */
void axis_draw_time(struct canvas *canvas, const struct theme *theme, struct range range,
                    struct box ruler, struct box plot);

#endif
