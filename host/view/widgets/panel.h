/* A part of the screen. To add one, write it in panels/ and give it a row in shell/screen.c. */
#ifndef HOST_VIEW_WIDGETS_PANEL_H
#define HOST_VIEW_WIDGETS_PANEL_H

#include "host/view/view.h"

#define PANEL_MARGIN 16.0

struct panel {
    /* Cuts its box from what the panels before it left. An empty box hides it. */
    struct box (*claim)(const struct view *view, struct box *rest);

    /* Drawing is clipped to the box. It may fill the view's caches and its tooltip, and no more. */
    void (*draw)(struct view *view, struct canvas *canvas, struct box box);

    /* May be NULL. From a press to its release, the view's `grabbed` is this panel. */
    void (*on_pointer)(struct view *view, struct box box, struct pointer_event event);

    bool is_overlay; /* its `rest` is the whole screen */
};

extern const struct panel comparison_panel, welcome_panel;
extern const struct panel header_panel, transport_panel, strip_panel, legend_panel, card_panel,
    network_panel, help_panel, prompt_panel;

/* How the network panel shows the map, given its box. */
struct camera network_camera(const struct view *view, struct box box);

#endif
