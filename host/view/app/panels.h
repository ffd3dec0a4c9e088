/* The panels that belong to no feature. The state of each is the view, or else the screen. */
#ifndef HOST_VIEW_APP_PANELS_H
#define HOST_VIEW_APP_PANELS_H

#include "host/view/widgets/panel.h"

extern const struct panel welcome_panel, comparison_panel, header_panel, transport_panel,
    legend_panel, help_panel;

/* The toolbar lies at the right of `rest`, and drawing cuts it off. */
void toolbar_draw(struct view *view, struct canvas *canvas, struct box *rest);
void toolbar_on_pointer(void *state, struct box rest, struct pointer_event event);

/* A speed-up only if both finished: a run that hung or was cut off has not done the same work. */
struct phrase comparison_text(const struct verdict *left, const struct verdict *right);

#endif
