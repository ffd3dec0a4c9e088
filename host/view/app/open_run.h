/* An open run: its file, its trace and its screen. */
#ifndef HOST_VIEW_APP_OPEN_RUN_H
#define HOST_VIEW_APP_OPEN_RUN_H

#include "base/file.h"
#include "base/stamp.h"
#include "host/formats/import.h"
#include "host/view/app/screen.h"

struct open_run {
    struct path path;
    struct stamp seen; /* the file at the last check */
    struct trace *trace;
    struct screen screen;
    int64_t first_window_length; /* before the user changed it */
};

/* NULL on failure. */
struct open_run *open_run_load(const char *path, const struct read_options *options,
                               struct error *error);
void open_run_free(struct open_run *run);

const char *open_run_title(const char *path);

/* True once for each new version of the file or, for a folder, of the newest trace in it. */
bool open_run_has_changed(struct open_run *run);

#endif
