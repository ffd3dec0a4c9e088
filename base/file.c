#include "base/file.h"

#include "base/stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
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
    struct path parent = path_printf("%s", path);
    for (char *slash = strchr(parent.text, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent.text, 0777); /* a failure that matters shows below */
        *slash = '/';
    }
    if (mkdir(path, 0777) == 0 || file_is_folder(path))
        return true;
    return fail_errno(error, "cannot make the folder %s", path);
}

const char *file_temporary_root(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

char *file_make_temporary_folder(void)
{
    char *path = string_printf("%s/vpmt-XXXXXX", file_temporary_root());
    if (path && mkdtemp(path))
        return path;
    free(path);
    return NULL;
}

struct path path_printf(const char *format, ...)
{
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

struct path path_folder(const char *file)
{
    return path_printf("%.*s.", (int)(path_name(file) - file), file);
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

struct path path_numbered(const char *path, const char *extension, unsigned number)
{
    const size_t stem =
        strlen(path) - (path_has_extension(path, extension) ? strlen(extension) : 0);
    return path_printf("%.*s.%u%s", (int)stem, path, number, path + stem);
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
static bool find_real_folder(const char *file, struct path *folder, struct error *error)
{
    char real[PATH_MAX];
    if (!realpath(path_folder(file).text, real))
        return fail_errno(error, "cannot open the folder of %s", file);
    *folder = path_printf("%s%s", real, real[1] ? "/" : "");
    return true;
}

bool path_between(const char *from, const char *to, struct buffer *way, struct error *error)
{
    struct path start, goal;
    if (!find_real_folder(from, &start, error) || !find_real_folder(to, &goal, error))
        return false;
    size_t shared = 0;
    for (size_t i = 0; start.text[i] && start.text[i] == goal.text[i]; i++)
        shared = start.text[i] == '/' ? i + 1 : shared;
    for (const char *at = start.text + shared; (at = strchr(at, '/')); at++)
        buffer_add_text(way, "../");
    buffer_add_text(way, goal.text + shared);
    return !way->failed || fail_memory(error);
}
