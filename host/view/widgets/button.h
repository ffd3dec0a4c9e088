/* Rows of buttons. Each presses a key, so the mouse and the keyboard cannot disagree. */
#ifndef HOST_VIEW_WIDGETS_BUTTON_H
#define HOST_VIEW_WIDGETS_BUTTON_H

#include "host/view/widgets/panel.h"

struct button {
    const char *key; /* NULL for a gap */
    double width;
    const char *text; /* or NULL, and then: */
    void (*draw_icon)(const struct view *view, struct canvas *canvas, struct point centre);
    bool (*is_on)(const struct view *view); /* may be NULL */
    const char *tip;                        /* NULL for the key's line of help */
};

/* Each list ends with a row of zeros, and is laid out from the box's left. */
double buttons_width(const struct button *buttons);
void buttons_draw(struct view *view, struct canvas *canvas, const struct button *buttons,
                  struct box box);
void buttons_on_pointer(struct view *view, const struct button *buttons, struct box box,
                        struct pointer_event event);

#endif
