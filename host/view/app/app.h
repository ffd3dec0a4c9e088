/* All that a window shows: no run, one, or two side by side on one playhead. */
#ifndef HOST_VIEW_APP_APP_H
#define HOST_VIEW_APP_APP_H

#include "host/view/app/loading.h"
#include "host/view/widgets/notice.h"

enum { DESK_MOST_RUNS = 2 };

struct desk {
    struct open_run *runs[DESK_MOST_RUNS]; /* from the left */
    size_t count;
    size_t active;     /* gets the keys: the run that the pointer was over last */
    struct view blank; /* holds the settings and the prompt while there is no run */
    uint64_t selection_stamps[DESK_MOST_RUNS]; /* when the two last agreed */

    struct theme theme;
    bool is_light, is_cividis;
    struct notice notice;
    bool wants_picture;
    const struct warnings *warnings; /* hears of damage too; may be NULL */
    struct read_options reading;     /* its warnings are not used */
    struct waiter waiter;            /* with one, runs load on a thread */
    struct load_status loading;      /* the waiter sets this while it draws */
};

/* A desk must not move. */
void desk_init(struct desk *desk, bool is_light, bool is_cividis);
void desk_free(struct desk *desk);

/* The active run's view, or the blank one. After changing it, call desk_settle(). */
struct view *desk_view(struct desk *desk);

/* Does the view's errand, and brings the other run into step with it. */
void desk_settle(struct desk *desk, struct view *changed);

/* In place of the active run, or beside it. A failure changes nothing but the notice.
 * A damaged run opens with a warning, unless it would replace another. */
bool desk_open(struct desk *desk, const char *path, bool is_beside, struct error *error);

/* Reloads each run whose file has changed. False if none has. */
bool desk_refresh(struct desk *desk);

/* Closes each run that was too large to copy, and whose file has been written to. True if any. */
bool desk_close_overwritten(struct desk *desk);

/* Lets real time pass. */
void desk_advance(struct desk *desk, double seconds);

/* A name in the current folder that no file has. */
struct phrase desk_picture_name(const struct desk *desk);

struct phrase desk_title(const struct desk *desk);

#endif
