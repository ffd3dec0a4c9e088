#include "host/view/sdl/watcher.h"

#include "base/file.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Ignores which file changed: the app checks its own. */
static int watch(void *context)
{
    const struct watcher *watcher = context;
    struct pollfd files[] = {{.fd = watcher->changes, .events = POLLIN},
                             {.fd = watcher->stop, .events = POLLIN}};
    while ((poll(files, 2, -1) >= 0 || errno == EINTR) && !files[1].revents) {
        char events[4096];
        if (read(watcher->changes, events, sizeof events) > 0)
            SDL_PushEvent(&(SDL_Event){.type = WATCHER_EVENT});
    }
    return 0;
}

bool watcher_start(struct watcher *watcher, struct error *error)
{
    *watcher = (struct watcher){.changes = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
                                .stop = eventfd(0, EFD_CLOEXEC)};
    if (watcher->changes >= 0 && watcher->stop >= 0)
        watcher->thread = SDL_CreateThread(watch, "watcher", watcher);
    return watcher->thread ||
           fail(error, "cannot watch files, so a new collection shows only when this window gets "
                       "the focus; raise fs.inotify.max_user_instances");
}

void watcher_stop(struct watcher *watcher)
{
    if (watcher->thread && eventfd_write(watcher->stop, 1) == 0)
        SDL_WaitThread(watcher->thread, NULL);
    if (watcher->changes >= 0)
        close(watcher->changes);
    if (watcher->stop >= 0)
        close(watcher->stop);
}

void watcher_add(const struct watcher *watcher, const char *path)
{
    const uint32_t finished = IN_CLOSE_WRITE | IN_MOVED_TO;
    char target[PATH_MAX]; /* of a symbolic link */
    inotify_add_watch(watcher->changes, path_folder(path).text, finished);
    if (realpath(path, target))
        inotify_add_watch(watcher->changes, path_folder(target).text, finished);
    if (file_is_folder(path))
        inotify_add_watch(watcher->changes, path, finished);
}
