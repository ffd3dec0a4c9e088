/* SDL's events, in the app's terms. */
#ifndef HOST_VIEW_SDL_EVENTS_H
#define HOST_VIEW_SDL_EVENTS_H

#include "host/view/app/app.h"

#include <SDL.h>

struct events {
    struct app *app;
    struct box screen;
    double units;    /* the canvas's, to one of the window system's */
    bool skips_text; /* the key that typed it has acted already */
    size_t dropped;  /* files so far, of those dragged together */
};

/* False if the picture cannot have changed. */
bool events_handle(struct events *events, const SDL_Event *event);

/* Whether a request to quit is among the events that wait. They stay, but for pointer moves. */
bool events_ask_to_quit(void);

#endif
