#include "base/output.h"

#include "base/array.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An O_TMPFILE vanishes however the process ends. Not every file system has them, and linking one
 * needs /proc. */
static int open_nameless(struct output *output)
{
    const int file = open(path_folder(output->path).text, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0)
        return -1;
    output->handle = string_printf("/proc/%ld/fd/%d", (long)getpid(), file);
    if (output->handle && access(output->handle, F_OK) == 0)
        return file;
    free(output->handle);
    output->handle = NULL;
    close(file);
    return -1;
}

static FILE *open_temporary(struct output *output, const struct stat *old)
{
    const char *name = path_name(output->path);
    if (old && access(output->path, W_OK) != 0) /* rename() ignores the old file's permissions */
        return NULL;
    output->temporary = string_printf("%.*s.%.200s.%ld.part", (int)(name - output->path),
                                      output->path, name, (long)getpid());
    if (!output->temporary)
        return NULL;
    unlink(output->temporary); /* left by a killed process with the same pid */
    const int file = open_nameless(output);
    FILE *stream = file >= 0 ? fdopen(file, "wb") : fopen(output->temporary, "wbxe");
    if (!stream && file >= 0)
        close(file);
    if (stream && old)
        fchmod(fileno(stream), old->st_mode & 0777);
    return stream;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    *output = (struct output){0};
    struct stat old;
    const bool is_link = lstat(path, &old) == 0 && S_ISLNK(old.st_mode);
    const bool exists = stat(path, &old) == 0;
    /* Replace the file that a symbolic link names, and not the link. */
    output->path = is_link && exists && S_ISREG(old.st_mode) ? realpath(path, NULL) : strdup(path);
    if (!output->path)
        return fail_errno(error, "cannot write %s", path);
    if (strcmp(path, "-") == 0)
        output->stream = stdout;
    else if (exists && !S_ISREG(old.st_mode))
        output->stream = fopen(path, "wbe");
    else
        output->stream = open_temporary(output, exists ? &old : NULL);
    if (output->stream)
        return true;
    error_format_errno(error, "cannot write %s", path);
    output_abandon(output);
    return false;
}

const char *output_writable_path(const struct output *output)
{
    return output->handle ? output->handle : output->temporary ? output->temporary : output->path;
}

bool output_flush(const struct output *output, struct error *error)
{
    return (fflush(output->stream) == 0 && !ferror(output->stream) &&
            (!output->temporary || fsync(fileno(output->stream)) == 0)) ||
           fail_errno(error, "cannot write %s", output->path);
}

/* Flushes the temporary file, and links it under its temporary name. */
static bool finish_temporary(const struct output *output, struct error *error)
{
    return mapping_check_all(error) && output_flush(output, error) &&
           (!output->handle ||
            linkat(AT_FDCWD, output->handle, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0 ||
            fail_errno(error, "cannot write %s", output->path));
}

bool output_commit(struct output *output, struct error *error)
{
    const bool ok = finish_temporary(output, error) &&
                    (!output->temporary || rename(output->temporary, output->path) == 0 ||
                     fail_errno(error, "cannot write %s", output->path));
    output_abandon(output);
    return ok;
}

/* Gives the file's new path, or an empty one with errno set. */
static struct path rename_to_free_number(const char *path, const char *extension)
{
    for (unsigned number = 1;; number++) {
        const struct path numbered = path_numbered(path, extension, number);
        if (file_rename_new(path, numbered.text))
            return numbered;
        if (errno != EEXIST)
            return (struct path){""};
    }
}

/* No step replaces a file, so commands that write to one name at once lose nothing either. */
static bool publish_keeping(const struct output *output, const char *extension, struct path *kept,
                            struct error *error)
{
    while (!file_rename_new(output->temporary, output->path)) {
        if (errno != EEXIST)
            return fail_errno(error, "cannot write %s", output->path);
        *kept = rename_to_free_number(output->path, extension);
        if (!*kept->text && errno != ENOENT)
            return fail_errno(error, "cannot rename the earlier %s", output->path);
    }
    return true;
}

bool output_commit_keeping(struct output *output, const char *extension,
                           const struct warnings *warnings, struct error *error)
{
    struct path kept = {""};
    const bool ok =
        finish_temporary(output, error) && publish_keeping(output, extension, &kept, error);
    if (*kept.text && (ok || !file_rename_new(kept.text, output->path)))
        warn(warnings, OUTPUT_KEPT, output->path, kept.text);
    output_abandon(output);
    return ok;
}

void output_abandon(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->path);
    free(output->temporary);
    free(output->handle);
    *output = (struct output){0};
}

bool output_write_file(const char *path, const void *data, size_t size, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    if (size > 0)
        fwrite(data, 1, size, output.stream);
    return output_commit(&output, error);
}

/* Whether the file, as far as it goes, starts with the signature. What is no file has size 0. */
static bool starts_like(const char *path, const char *signature, size_t *size)
{
    struct mapping file;
    struct error not_a_file;
    *size = file_map(path, &file, &not_a_file) ? file.size : 0;
    const bool is_alike =
        !*size || memcmp(file.data, signature, MIN(*size, strlen(signature))) == 0;
    file_unmap(&file);
    return is_alike;
}

bool output_is_kind(const char *path, const struct output_kind *kind)
{
    size_t size;
    return starts_like(path, kind->signature, &size) && size >= strlen(kind->signature);
}

bool output_check_kind(const char *path, const struct output_kind *kind, struct error *error)
{
    char *real = strcmp(path, "-") == 0 ? NULL : realpath(path, NULL);
    const bool ok = !real || path_has_extension(real, kind->extension) ||
                    starts_like(real, kind->signature, &(size_t){0});
    free(real);
    return ok || fail(error, "%s is not a %s file, and would be lost; choose a name such as run%s",
                      path, kind->extension, kind->extension);
}
