/* Mouse events, independent of the window system. */
#ifndef HOST_VIEW_POINTER_H
#define HOST_VIEW_POINTER_H

#include "host/view/draw/geometry.h"

enum pointer_action { POINTER_MOVE, POINTER_PRESS, POINTER_RELEASE, POINTER_LEAVE, POINTER_WHEEL };

struct pointer_event {
    enum pointer_action action;
    struct point at;
    struct point wheel; /* in notches; y is positive away from the user */
    bool has_control, has_shift;
    bool is_other_button; /* the right or the middle one */
    bool is_double;       /* the second press of a double click */
    struct point moved;   /* since the last event; layout_point() fills it in */
};

/* Whether a drag that began with this press pans. */
static inline bool pointer_pans(struct pointer_event press)
{
    return press.is_other_button || press.has_shift;
}

#endif
