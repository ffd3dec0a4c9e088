#include "host/view/app/open_run.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

const char *open_run_title(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path_name(path);
}

struct open_run *open_run_load(const char *path, const struct read_options *options,
                               struct error *error)
{
    struct open_run *run = calloc(1, sizeof *run);
    if (!run) {
        (void)fail_memory(error);
        return NULL;
    }
    run->path = path_printf("%s", path);
    open_run_has_changed(run);
    run->trace = import_open(run->path.text, options, error);
    if (!run->trace ||
        !screen_init(&run->screen, run->trace, open_run_title(run->path.text), error)) {
        open_run_free(run);
        return NULL;
    }
    run->first_window_length = run->screen.view.window_length;
    return run;
}

void open_run_free(struct open_run *run)
{
    if (!run)
        return;
    screen_free(&run->screen);
    trace_close(run->trace);
    free(run);
}

/* Of the file or, for a folder, of the newest trace in it. Zeros for a pipe. */
static struct stamp newest_stamp(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return stamp_of_path(path);
    struct stamp newest = {0};
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (import_knows_name(entry->d_name) &&
            fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
            (!newest.inode || stamp_of_status(&status).modified > newest.modified))
            newest = stamp_of_status(&status);
    closedir(folder);
    return newest;
}

bool open_run_has_changed(struct open_run *run)
{
    const struct stamp now = newest_stamp(run->path.text);
    if (strcmp(run->path.text, "-") == 0 || !now.inode || stamp_is_same(now, run->seen))
        return false;
    run->seen = now;
    return true;
}
