/* The quiet buttons at the top. They sit in one run's header, or above the headers of two. */
#ifndef HOST_VIEW_APP_TOOLBAR_H
#define HOST_VIEW_APP_TOOLBAR_H

#include "host/view/widgets/panel.h"

/* Cuts the buttons' place from the right of `rest`. */
struct box toolbar_cut(struct box *rest);

void toolbar_draw(struct view *view, struct canvas *canvas, struct box box);
void toolbar_on_pointer(struct view *view, struct box box, struct pointer_event event);

#endif
