/* The desk's picture, and the keys and the pointer on their way to one of its views. */
#ifndef HOST_VIEW_APP_DISPATCH_H
#define HOST_VIEW_APP_DISPATCH_H

#include "host/view/app/app.h"

void desk_draw(struct desk *desk, struct canvas *canvas);
void desk_point(struct desk *desk, struct box screen, struct pointer_event event);

/* As keys_press() and keys_type(). */
void desk_press(struct desk *desk, const char *key);
void desk_type(struct desk *desk, const char *text);

/* Its first line goes into the prompt, if that is open. */
void desk_paste(struct desk *desk, const char *text);

#endif
