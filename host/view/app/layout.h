/* All the panels together: their boxes, their picture, and which of them gets the pointer. */
#ifndef HOST_VIEW_APP_LAYOUT_H
#define HOST_VIEW_APP_LAYOUT_H

#include "host/view/app/screen.h"

/* What the panels need, in units. */
enum { LAYOUT_LEAST_WIDTH = 640, LAYOUT_LEAST_HEIGHT = 480 };

/* A scale above 1 gives way where the panels would no longer fit this size. */
double layout_fit_scale(double wanted, double width, double height);

/* In each of these, `all` is the whole canvas's box. */
struct box layout_box(struct screen *screen, struct box all, const struct panel *panel);
void layout_point(struct screen *screen, struct box all, struct pointer_event event);

/* For a view with a partner: its half of what the shared panels leave. */
struct box layout_half(struct screen *screen, struct box all);

/* Lines up the graph's time axis with the timeline's. Drawing and pointing do this first. */
void layout_align(struct screen *screen, struct box all);

/* The panels that two runs share belong to this one of them. */
struct screen *layout_longer_run(struct screen *screen);

/* Draws its partner too. */
void layout_draw(struct screen *active, struct canvas *canvas);

#endif
