/* The window: it shows the canvas, and hands keys and the pointer to the app. */
#ifndef HOST_VIEW_SDL_WINDOW_H
#define HOST_VIEW_SDL_WINDOW_H

#include "host/view/app/app.h"

/* It appears when it runs, or sooner if the app is slow to load a run. A size of 0 suits the
 * display. NULL on failure, as when there is no display. */
struct window *window_new(struct app *app, struct canvas *canvas, int width, int height,
                          struct error *error);
void window_free(struct window *window);

/* Returns when the user quits. */
bool window_run(struct window *window, struct error *error);

#endif
