/* Zooming, panning and cursors for every time axis. They all show the view's `range`. */
#ifndef HOST_VIEW_WIDGETS_TIME_AXIS_H
#define HOST_VIEW_WIDGETS_TIME_AXIS_H

#include "host/view/widgets/panel.h"

extern const struct binding time_axis_keys[];

/* Keeps the length if it can, and stays within the run. */
void time_axis_show(struct view *view, struct range range);

/* Reads FROM..TO, such as 2ms..3.5ms. An end that is left out is the run's own: 0 or INT64_MAX. */
bool range_parse(const char *text, struct range *range, struct error *error);

/* A factor above 1 zooms in. The time `about` stays where it is. */
void time_axis_zoom(struct view *view, int64_t about, double factor);

/* By that part of its length; positive is later. */
void time_axis_pan(struct view *view, double part);

/* For a panel whose axis spans `plot`: the wheel zooms, and a drag with Shift or the other button
 * pans. False if the event is none of those. */
bool time_axis_on_pointer(struct view *view, struct box plot, struct pointer_event event);

/* Draws the marked range, the time under the pointer and the playhead across `plot`. */
void time_axis_draw_cursors(const struct view *view, struct canvas *canvas, struct box plot);

#endif
