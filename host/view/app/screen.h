/* One run's view with the state of every feature, and what passes from one screen to another. */
#ifndef HOST_VIEW_APP_SCREEN_H
#define HOST_VIEW_APP_SCREEN_H

#include "host/view/app/card.h"
#include "host/view/graph/graph.h"
#include "host/view/network/network.h"

#define SCREEN_LEAST_SCALE 0.5
#define SCREEN_MOST_SCALE 4.0

/* What a key asks of the app, because one screen cannot do it alone. */
enum request_kind {
    REQUEST_NONE,
    REQUEST_BROWSE,
    REQUEST_BROWSE_BESIDE,
    REQUEST_OPEN,
    REQUEST_OPEN_BESIDE,
    REQUEST_CLOSE,
    REQUEST_SAVE_PICTURE,
    REQUEST_SWITCH_THEME,
    REQUEST_SWITCH_RAMP,
};

struct app_request {
    enum request_kind kind;
    struct phrase path; /* to open */
};

struct screen_settings {
    double scale; /* of everything, on top of the display's own */
    bool shows_help, is_fullscreen, wants_to_quit;
};

struct screen {
    struct view view; /* first, so that a pointer to it is one to the screen too */
    struct network network;
    struct timeline timeline;
    struct card card;
    struct graph *graph;    /* the card owns it */
    struct screen *partner; /* that of the view's partner, or NULL */
    struct screen_settings settings;
    struct app_request request;
};

/* Whose state a panel or a table of keys gets. */
enum owner { OWNER_VIEW, OWNER_SCREEN, OWNER_NETWORK, OWNER_TIMELINE, OWNER_CARD, OWNER_GRAPH };

/* As view_init(). Call screen_free() whatever the result. */
bool screen_init(struct screen *screen, const struct trace *trace, const char *title,
                 struct error *error);
void screen_free(struct screen *screen);

void *screen_state(struct screen *screen, enum owner owner);

/* What has nothing to do with the run: the scale, looping, which panels show, and so on. */
void screen_copy_settings(const struct screen *from, struct screen *to);

/* What else a reload keeps: the counter, the zoom and the prompt. */
void screen_copy_for_reload(const struct screen *from, struct screen *to);

#endif
