/* Translates SDL's events into calls to the app. */
#ifndef HOST_VIEW_SDL_EVENTS_H
#define HOST_VIEW_SDL_EVENTS_H

#include "host/view/app/app.h"

#include <SDL.h>

struct events {
    struct app *app;
    struct box screen;
    double units;    /* canvas units per window unit */
    bool skips_text; /* the key was handled when it went down */
    size_t dropped;  /* files so far, of those dragged together */
};

/* False if the picture cannot have changed. */
bool events_handle(struct events *events, const SDL_Event *event);

/* True if a request to quit is queued. Leaves the events queued, except pointer moves. */
bool events_ask_to_quit(void);

#endif
