#include "sim/transputer/host/folders.h"

#include "base/any_case.h"
#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum use { USE_READ, USE_WRITE, USE_ENTRY /* the name itself changes, even if it is a symlink */ };

bool folders_allow(struct folders *folders, const char *path, bool is_writable, struct error *error)
{
    if (!file_is_folder(path))
        return fail(error, "%s is not a folder; name one that exists", path);
    char *real = realpath(path, NULL);
    if (!real)
        return fail_errno(error, "cannot reach %s", path);
    if (array_push(&folders->allowed, (struct folder){real, is_writable}))
        return true;
    free(real);
    return fail_memory(error);
}

void folders_free(struct folders *folders)
{
    for (size_t i = 0; i < folders->allowed.count; i++)
        free(folders->allowed.items[i].path);
    free(folders->allowed.items);
    names_free(&folders->refused);
}

static char *real_folder(const char *path)
{
    char *found = any_case_path(path);
    char *real = found ? realpath(found, NULL) : NULL;
    free(found);
    return real;
}

/* The real path of the name's folder, and its last part, which need not exist. */
static char *locate_entry(const char *name)
{
    char *path = any_case_path(name);
    if (!path && (path = strdup(name)))
        for (char *slash = path; (slash = strchr(slash, '\\'));)
            *slash = '/';
    if (!path)
        return NULL;
    const char *last = path_name(path);
    char *typed = string_printf("%.*s.", (int)(last - path), path);
    char *folder = typed ? real_folder(typed) : NULL;
    char *entry = folder ? string_printf("%s/%s", folder[1] ? folder : "", last) : NULL;
    free(folder);
    free(typed);
    free(path);
    return entry;
}

/* NULL for what exists but is no ordinary file, such as a folder or a symlink to nothing. */
static char *locate(const char *name, enum use use)
{
    struct stat status;
    char *entry = locate_entry(name);
    if (!entry || lstat(entry, &status) != 0)
        return entry;
    const bool is_file = stat(entry, &status) == 0 && S_ISREG(status.st_mode);
    if (is_file && use == USE_ENTRY)
        return entry;
    char *real = is_file ? realpath(entry, NULL) : NULL;
    free(entry);
    return real;
}

static bool is_allowed(const struct folders *folders, const char *path, enum use use)
{
    bool is_permitted = false;
    size_t deepest = 0;
    for (size_t i = 0; i < folders->allowed.count; i++) {
        const struct folder *folder = &folders->allowed.items[i];
        const size_t size = folder->path[1] ? strlen(folder->path) : 0;
        if (size < deepest || strncmp(path, folder->path, size) != 0 || path[size] != '/')
            continue;
        is_permitted = use == USE_READ || folder->is_writable || (is_permitted && size == deepest);
        deepest = size;
    }
    return is_permitted;
}

static void say_refused(struct folders *folders, const char *name, const char *path, enum use use)
{
    if (names_find(&folders->refused, path))
        return;
    names_add(&folders->refused, path);
    char *folder = strndup(path, (size_t)MAX(path_name(path) - path - 1, 1));
    struct buffer word = {0};
    if (folder)
        text_add_shell_word(&word, file_is_same(folder, ".") ? "." : folder);
    warn(folders->warnings, "the program may not %s %s; --%s %s allows it",
         use == USE_READ ? "read" : "change", name, use == USE_READ ? "read-folder" : "folder",
         buffer_text(&word));
    buffer_free(&word);
    free(folder);
}

/* The path to use, for the caller to free; or NULL. */
static char *permit(struct folders *folders, const char *name, enum use use, bool may_be_new)
{
    char *path = locate(name, use);
    if (!path || is_allowed(folders, path, use))
        return path;
    if (may_be_new || access(path, F_OK) == 0) /* a search path tries many absent files */
        say_refused(folders, name, path, use);
    free(path);
    return NULL;
}

int folders_open(struct folders *folders, const char *name, int flags)
{
    char *path = permit(folders, name, flags == O_RDONLY ? USE_READ : USE_WRITE, flags & O_CREAT);
    const int file = path ? open(path, flags | O_NOFOLLOW | O_CLOEXEC, 0666) : -1;
    free(path);
    return file;
}

bool folders_remove(struct folders *folders, const char *name)
{
    char *path = permit(folders, name, USE_ENTRY, false);
    const bool ok = path && unlink(path) == 0;
    free(path);
    return ok;
}

bool folders_rename(struct folders *folders, const char *from, const char *to)
{
    char *old_path = permit(folders, from, USE_ENTRY, false);
    char *new_path = old_path ? permit(folders, to, USE_ENTRY, true) : NULL;
    const bool ok = new_path && rename(old_path, new_path) == 0;
    free(old_path);
    free(new_path);
    return ok;
}
