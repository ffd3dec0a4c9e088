/* Points and boxes, in units that the canvas's scale turns into pixels. y runs down. */
#ifndef HOST_VIEW_DRAW_GEOMETRY_H
#define HOST_VIEW_DRAW_GEOMETRY_H

#include "base/array.h"

#include <math.h>

struct point {
    double x, y;
};

struct box {
    double x, y, width, height;
};

static inline struct point point_step(struct point from, struct point direction, double length)
{
    return (struct point){from.x + direction.x * length, from.y + direction.y * length};
}

static inline double point_distance(struct point a, struct point b)
{
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* Of length 1; to the right if the points are the same. */
static inline struct point point_direction(struct point from, struct point to)
{
    const double length = point_distance(from, to);
    return length > 0 ? (struct point){(to.x - from.x) / length, (to.y - from.y) / length}
                      : (struct point){1, 0};
}

static inline double point_distance_to_segment(struct point point, struct point a, struct point b)
{
    const struct point along = point_direction(a, b);
    const double ahead = (point.x - a.x) * along.x + (point.y - a.y) * along.y;
    return point_distance(point, point_step(a, along, CLAMP(ahead, 0, point_distance(a, b))));
}

/* A quarter turn clockwise. */
static inline struct point point_turn(struct point direction)
{
    return (struct point){-direction.y, direction.x};
}

static inline struct point box_centre(struct box box)
{
    return (struct point){box.x + box.width / 2, box.y + box.height / 2};
}

static inline struct box box_around(struct point centre, double width, double height)
{
    return (struct box){centre.x - width / 2, centre.y - height / 2, width, height};
}

static inline struct box box_inset(struct box box, double x, double y)
{
    return box_around(box_centre(box), MAX(box.width - 2 * x, 0), MAX(box.height - 2 * y, 0));
}

static inline bool box_holds(struct box box, struct point point)
{
    return point.x >= box.x && point.x < box.x + box.width && point.y >= box.y &&
           point.y < box.y + box.height;
}

static inline bool box_contains(struct box outer, struct box inner)
{
    return box_holds(outer, (struct point){inner.x, inner.y}) &&
           box_holds(outer, (struct point){inner.x + inner.width, inner.y + inner.height});
}

static inline struct box box_between(struct point a, struct point b)
{
    return (struct box){MIN(a.x, b.x), MIN(a.y, b.y), fabs(a.x - b.x), fabs(a.y - b.y)};
}

/* Each of these cuts a slice off `rest`, or as much as is left, and returns it. */
static inline struct box box_cut_left(struct box *rest, double width)
{
    const struct box slice = {rest->x, rest->y, MIN(width, rest->width), rest->height};
    rest->x += slice.width;
    rest->width -= slice.width;
    return slice;
}

/* Cuts as box_cut_left() does, but returns only that much of the slice's height, centred. */
static inline struct box box_cut_sample(struct box *rest, double width, double height)
{
    return box_around(box_centre(box_cut_left(rest, width)), width, height);
}

static inline struct box box_cut_top(struct box *rest, double height)
{
    const struct box slice = {rest->x, rest->y, rest->width, MIN(height, rest->height)};
    rest->y += slice.height;
    rest->height -= slice.height;
    return slice;
}

static inline struct box box_cut_right(struct box *rest, double width)
{
    const struct box kept = box_cut_left(rest, MAX(rest->width - width, 0));
    const struct box slice = *rest;
    *rest = kept;
    return slice;
}

static inline struct box box_cut_bottom(struct box *rest, double height)
{
    const struct box kept = box_cut_top(rest, MAX(rest->height - height, 0));
    const struct box slice = *rest;
    *rest = kept;
    return slice;
}

/* A scrollbar's thumb, for showing `page` out of `total` from `scroll` on. Empty if all shows. */
static inline struct box box_thumb(struct box bar, double scroll, double page, double total,
                                   double least)
{
    if (total <= page)
        return (struct box){0};
    const double height = MIN(MAX(bar.height * page / total, least), bar.height);
    box_cut_top(&bar, (bar.height - height) * scroll / (total - page));
    return box_cut_top(&bar, height);
}

#endif
