/* Loads a run on a thread, so that the window stays responsive. */
#ifndef HOST_VIEW_APP_LOADING_H
#define HOST_VIEW_APP_LOADING_H

#include "host/view/app/open_run.h"

struct load_status {
    const char *path; /* NULL while nothing is loading */
    const char *task;
    double part; /* from 0 to 1; negative if it is not known */
    double seconds;
};

/* Called many times a second during a slow load. False cancels it. */
struct load_observer {
    bool (*update)(void *context, const struct load_status *status);
    void *context;
};

/* As open_run_load(). The observer and the warnings are called on the caller's thread. A cancelled
 * load finishes in the background, and frees itself. */
struct open_run *loading_run(const char *path, const struct read_options *options,
                             struct load_observer observer, struct error *error);

void loading_draw(const struct load_status *status, struct canvas *canvas,
                  const struct theme *theme);

#endif
