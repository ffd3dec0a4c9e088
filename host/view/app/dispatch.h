/* The app's picture, and the keys and the pointer on their way to one of its views. */
#ifndef HOST_VIEW_APP_DISPATCH_H
#define HOST_VIEW_APP_DISPATCH_H

#include "host/view/app/app.h"

void app_draw(struct app *app, struct canvas *canvas);
void app_point(struct app *app, struct box screen, struct pointer_event event);

/* As keys_press() and keys_type(). */
void app_press(struct app *app, const char *key);
void app_type(struct app *app, const char *text);

/* Its first line goes into the prompt, if that is open. */
void app_paste(struct app *app, const char *text);

#endif
