/* The application: no run, one, or two side by side on one playhead. */
#ifndef HOST_VIEW_APP_APP_H
#define HOST_VIEW_APP_APP_H

#include "host/view/app/loading.h"
#include "host/view/widgets/notice.h"

enum { APP_MOST_RUNS = 2 };

struct app {
    struct open_run *runs[APP_MOST_RUNS]; /* from the left */
    size_t count;
    size_t active;       /* gets the keys: the run that the pointer was over last */
    struct screen blank; /* holds the settings and the prompt while there is no run */
    uint64_t selection_hashes[APP_MOST_RUNS]; /* as of the last sync */

    struct theme theme;
    bool is_light, is_cividis;
    struct notice notice;
    bool wants_picture;
    const struct warnings *warnings; /* also gets the warnings; may be NULL */
    struct read_options reading;     /* its warnings are not used */
    struct load_observer observer;   /* if set, runs load on a thread */
    struct load_status loading;      /* the observer sets this while it draws */
};

/* An app must not move. */
void app_init(struct app *app, bool is_light, bool is_cividis);
void app_free(struct app *app);

/* The active run's, or the blank one. After changing either, call app_sync(). */
struct screen *app_screen(struct app *app);
struct view *app_view(struct app *app);

/* Carries out the screen's request, and copies its time and settings to the other run. */
void app_sync(struct app *app, struct screen *changed);

/* In place of the active run, or beside it. A failure changes nothing but the notice.
 * A damaged run opens with a warning, unless it would replace another. */
bool app_open(struct app *app, const char *path, bool is_beside, struct error *error);

/* Reloads each run whose file has changed. False if none has. */
bool app_refresh(struct app *app);

/* Closes each run that was too large to copy, and whose file has been written to. True if any. */
bool app_close_overwritten(struct app *app);

void app_advance(struct app *app, double seconds);

/* An unused file name in the current folder. */
struct phrase app_picture_name(const struct app *app);

struct phrase app_title(const struct app *app);

/* These are in dispatch.c. `all` is the whole canvas's box. */
void app_draw(struct app *app, struct canvas *canvas);
void app_point(struct app *app, struct box all, struct pointer_event event);
void app_press(struct app *app, const char *key);
void app_type(struct app *app, const char *text);

/* Its first line goes into the prompt, if that is open. */
void app_paste(struct app *app, const char *text);

#endif
