/* What a feature gives the app: panels, pages and keys. Their callbacks get its state. */
#ifndef HOST_VIEW_WIDGETS_PANEL_H
#define HOST_VIEW_WIDGETS_PANEL_H

#include "host/view/view.h"

#define PANEL_MARGIN 16.0
#define UNUSED __attribute__((unused))

/* With two runs, each draws its own layer in its half, and one of them draws the other layers. */
enum layer { LAYER_RUN, LAYER_SHARED, LAYER_OVERLAY };

/* A part of the screen: a row in app/layout.c. */
struct panel {
    /* Cuts its box from what the panels before it left, or an overlay's from the whole screen.
     * An empty box hides it. */
    struct box (*claim)(void *state, struct box *rest);

    /* Drawing is clipped to the box. It may fill caches and the tooltip, and no more. */
    void (*draw)(void *state, struct canvas *canvas, struct box box);

    /* May be NULL. From a press to its release, the view's `grabbed` is this panel. */
    void (*on_pointer)(void *state, struct box box, struct pointer_event event);

    enum layer layer;
};

/* A tab of the card: a row in app/card.c. */
struct page {
    const char *name;
    double tab_width; /* where there is room */

    /* The state starts with a pointer to the view, which the card sets, and is otherwise zeros. */
    size_t state_size;
    bool (*init)(void *state, struct error *error); /* may be NULL */
    void (*free)(void *state);                      /* is called even if `init` failed */

    void (*draw)(void *state, struct canvas *canvas, struct box box);
    void (*on_pointer)(void *state, struct box box, struct pointer_event event);

    /* May be NULL. Shown on the tab if it is not 0, and then the run opens on this page. */
    size_t (*count_alerts)(const void *state);
};

struct key_press {
    struct view *view;
    void *state;
    double amount;
};

/* A table of these ends with a row of zeros, and is a row in app/keys.c. The help follows from it.
 */
struct binding {
    const char *key; /* the character typed, or a name such as "Shift+Left"; "" for a heading */
    void (*act)(struct key_press press);
    double amount;
    const char *help; /* NULL to share the line of the row above */
};

#endif
