/* Exports the replay as a video, through ffmpeg. */
#ifndef HOST_VIEW_APP_MOVIE_H
#define HOST_VIEW_APP_MOVIE_H

#include "host/view/app/app.h"

#include <signal.h>

struct movie {
    const char *path; /* its extension chooses the format */
    int64_t fps, frame_count;
    const volatile sig_atomic_t *is_interrupted;
};

/* From the playhead to the end, at the canvas's size. The file appears whole or not at all.
 * The caller ignores SIGPIPE. */
bool movie_save(const struct movie *movie, struct app *app, struct canvas *canvas,
                struct error *error);

#endif
