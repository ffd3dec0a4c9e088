/* All the panels together: their layout, their picture, and which of them gets the pointer. */
#ifndef HOST_VIEW_APP_LAYOUT_H
#define HOST_VIEW_APP_LAYOUT_H

#include "host/view/widgets/panel.h"

/* What the panels need, in units. */
enum { SCREEN_LEAST_WIDTH = 640, SCREEN_LEAST_HEIGHT = 480 };

/* A scale above 1 gives way where the panels would no longer fit this size. */
double screen_fit_scale(double wanted, double width, double height);

/* Side by side, each run draws its own layer in its half, and one draws the others. */
enum layer { LAYER_RUN, LAYER_SHARED, LAYER_OVERLAY };

/* For a view with a partner: its half of what the shared panels leave. */
struct box screen_half(const struct view *view, struct box screen);
void screen_draw_layer(struct view *view, struct canvas *canvas, enum layer layer);

struct box screen_panel_box(const struct view *view, struct box screen, const struct panel *panel);
void screen_draw(struct view *view, struct canvas *canvas);
void screen_point(struct view *view, struct box screen, struct pointer_event event);

#endif
