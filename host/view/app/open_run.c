#include "host/view/app/open_run.h"

#include "base/file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

const char *open_run_title(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path_name(path);
}

static bool load(struct open_run *run, const struct read_options *options, struct error *error)
{
    open_run_has_changed(run);
    run->trace = import_open(run->path, options, error);
    if (!run->trace)
        return false;
    const bool is_ready = screen_init(&run->screen, run->trace, open_run_title(run->path), error);
    run->first_window_length = run->screen.view.window_length;
    return is_ready;
}

struct open_run *open_run_load(const char *path, const struct read_options *options,
                               struct error *error)
{
    struct open_run *run = calloc(1, sizeof *run);
    if (run)
        run->path = strdup(path);
    if (run && run->path ? load(run, options, error) : fail_memory(error))
        return run;
    open_run_free(run);
    return NULL;
}

void open_run_free(struct open_run *run)
{
    if (!run)
        return;
    screen_free(&run->screen);
    trace_close(run->trace);
    free(run->path);
    free(run);
}

static bool is_newer(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* False for what cannot be read again, such as a pipe. */
static bool look_at(const char *path, struct stat *newest)
{
    if (strcmp(path, "-") == 0 || stat(path, newest) != 0)
        return false;
    DIR *folder = S_ISDIR(newest->st_mode) ? opendir(path) : NULL;
    struct stat status;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (import_knows_name(entry->d_name) &&
            fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
            (S_ISDIR(newest->st_mode) || is_newer(status.st_mtim, newest->st_mtim)))
            *newest = status;
    if (folder)
        closedir(folder);
    return S_ISREG(newest->st_mode);
}

bool open_run_has_changed(struct open_run *run)
{
    const struct stat before = run->seen;
    struct stat now;
    if (!look_at(run->path, &now))
        return false;
    run->seen = now;
    return now.st_ino != before.st_ino || now.st_size != before.st_size ||
           now.st_mtim.tv_sec != before.st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != before.st_mtim.tv_nsec;
}
