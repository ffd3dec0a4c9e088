#include "base/file.h"

#include "base/stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_stream(FILE *stream, const char *path, size_t limit, struct buffer *content,
                        struct error *error)
{
    char piece[1 << 16];
    const struct stamp before = stamp_of_open_file(fileno(stream));
    const bool is_too_large = (uint64_t)before.size > limit; /* then it is refused unread */
    size_t total = 0, size;
    do {
        size = fread(piece, 1, sizeof piece, stream);
        if (ferror(stream))
            return fail_errno(error, "cannot read %s", path);
        total += size;
        if (is_too_large || total > limit)
            return fail(error, "%s is over the limit of %zu MB; check that it is the right file",
                        path, limit >> 20);
        buffer_add(content, piece, size);
    } while (size == sizeof piece);
    return stamp_check(before, stamp_of_open_file(fileno(stream)), path, error) &&
           (!content->failed || fail_memory(error));
}

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, "standard input", limit, content, error);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail_errno(error, "cannot open %s", path);
    const bool ok = read_stream(stream, path, limit, content, error);
    fclose(stream);
    return ok;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Some file systems, such as NFS, lack the flag, and some others lack links. */
bool file_rename_new(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    if (link(from, to) == 0)
        return unlink(from) == 0;
    return (errno == EPERM || errno == EOPNOTSUPP) && rename(from, to) == 0;
}

bool file_make_folder(const char *path, struct error *error)
{
    char *parent = strdup(path);
    if (!parent)
        return fail_memory(error);
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent, 0777); /* a failure that matters shows below */
        *slash = '/';
    }
    free(parent);
    if (mkdir(path, 0777) == 0 || file_is_folder(path))
        return true;
    return fail_errno(error, "cannot make the folder %s", path);
}

char *file_make_temporary_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *path = string_printf("%s/vpmt-XXXXXX", parent && *parent ? parent : "/tmp");
    if (path && mkdtemp(path))
        return path;
    free(path);
    return NULL;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_guard(const char *path)
{
    return path[0] && path[1] && strchr("-@=$", path[0]) ? "./" : "";
}

bool path_has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path), wanted = strlen(extension);
    return length >= wanted && strcasecmp(path + length - wanted, extension) == 0;
}

char *path_numbered(const char *path, const char *extension, unsigned number)
{
    const size_t stem =
        strlen(path) - (path_has_extension(path, extension) ? strlen(extension) : 0);
    return string_printf("%.*s.%u%s", (int)stem, path, number, path + stem);
}

char *path_beside(const char *file, const char *relative)
{
    const int folder_length = relative[0] == '/' ? 0 : (int)(path_name(file) - file);
    return string_printf("%.*s%s", folder_length, file, relative);
}

char *path_in_prefix(const char *relative)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    *strrchr(program, '/') = '\0';
    char *path = path_beside(program, relative);
    free(program);
    return path;
}

/* With links resolved, since that is how ".." is followed, and with a slash at its end. */
static char *real_folder(const char *file, struct error *error)
{
    char *folder = path_beside(file, "."), *real = folder ? realpath(folder, NULL) : NULL;
    char *result = real ? string_printf("%s%s", real, real[1] ? "/" : "") : NULL;
    if (!result)
        error_format_errno(error, "cannot open the folder of %s", file);
    free(folder);
    free(real);
    return result;
}

bool path_between(const char *from, const char *to, struct buffer *way, struct error *error)
{
    char *start = real_folder(from, error), *goal = start ? real_folder(to, error) : NULL;
    const bool ok = goal != NULL;
    if (ok) {
        size_t shared = 0;
        for (size_t i = 0; start[i] && start[i] == goal[i]; i++)
            shared = start[i] == '/' ? i + 1 : shared;
        for (const char *at = start + shared; (at = strchr(at, '/')); at++)
            buffer_add_text(way, "../");
        buffer_add_text(way, goal + shared);
    }
    free(start);
    free(goal);
    return ok && (!way->failed || fail_memory(error));
}
