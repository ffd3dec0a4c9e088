/* Rows of buttons. Each presses a key, so the mouse and the keyboard cannot disagree. */
#ifndef HOST_VIEW_WIDGETS_BUTTON_H
#define HOST_VIEW_WIDGETS_BUTTON_H

#include "host/view/widgets/panel.h"

enum { MOST_BUTTONS = 8 };

struct icon {
    struct canvas *canvas;
    struct point centre;
    double way; /* -1 or 1, for an icon that has a direction */
    uint32_t colour;
};

struct button {
    const char *key;  /* NULL for a gap */
    double width;     /* 0 leaves it out */
    const char *text; /* NULL for an icon */
    const char *tip;
    bool is_on;
    void (*draw_icon)(struct icon icon);
    double way;
    uint32_t icon_colour; /* 0 for that of text */
};

/* They are laid out from the box's left. */
struct buttons {
    struct button items[MOST_BUTTONS];
};

bool button_is_hovered(const struct view *view, struct box face);

double buttons_width(struct buttons buttons);
void buttons_draw(struct view *view, struct canvas *canvas, struct buttons buttons, struct box box);
void buttons_on_pointer(struct view *view, struct buttons buttons, struct box box,
                        struct pointer_event event);

#endif
