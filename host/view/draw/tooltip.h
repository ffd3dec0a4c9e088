/* The tooltip. Panels add lines to it while they draw, and it is drawn last. */
#ifndef HOST_VIEW_DRAW_TOOLTIP_H
#define HOST_VIEW_DRAW_TOOLTIP_H

#include "host/view/draw/label.h"
#include "host/view/draw/theme.h"

enum { TOOLTIP_MOST_LINES = 22 };

struct tooltip {
    struct phrase names[TOOLTIP_MOST_LINES], values[TOOLTIP_MOST_LINES];
    size_t count;
};

/* The first line is the heading. `value` may be empty. */
void tooltip_add(struct tooltip *tooltip, const char *name, const char *value);

/* Beside `at`, on whichever side has room. */
void tooltip_draw(const struct tooltip *tooltip, struct canvas *canvas, const struct theme *theme,
                  struct point at);

/* The background of anything that floats over the panels. */
void draw_popup(struct canvas *canvas, const struct theme *theme, struct box box);

#endif
