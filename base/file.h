/* Reading whole files, and paths. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/buffer.h"
#include "base/mapping.h"

#include <limits.h>

/* Appends the file, or standard input for "-". More than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error);

bool file_is_folder(const char *path);
bool file_is_same(const char *path, const char *other);

/* rename(), but it fails with EEXIST instead of replacing a file. */
bool file_rename_new(const char *from, const char *to);

/* Makes the folder and its parents. */
bool file_make_folder(const char *path, struct error *error);

/* TMPDIR, or /tmp. */
const char *file_temporary_root(void);

/* A new folder in there. The caller frees its path. NULL, with errno set, on failure. */
char *file_make_temporary_folder(void);

/* Returned by value, so that there is nothing to free. A path that does not fit is still too long
 * for the system when it has been cut. */
struct path {
    char text[PATH_MAX + 1];
};

struct path path_printf(const char *format, ...) PRINTF_LIKE(1);

/* The folder that holds the file. */
struct path path_folder(const char *file);

/* What follows the last slash. */
const char *path_name(const char *path);

/* What must go before a path so that no program takes it for an option, a file of options or a
 * system root: "./" or nothing. */
const char *path_guard(const char *path);

/* Ignores letter case. `extension` includes the dot. */
bool path_has_extension(const char *path, const char *extension);

/* "night.3.vpmt" for "night.vpmt"; the number goes last if the path lacks that extension. */
struct path path_numbered(const char *path, const char *extension, unsigned number);

/* `relative` as seen from the folder that holds `file`. The caller frees it; NULL on failure. */
char *path_beside(const char *file, const char *relative);

/* Appends the relative path from one file's folder to another's: "../lib/", or nothing. */
bool path_between(const char *from, const char *to, struct buffer *way, struct error *error);

/* A path below the folder that holds our bin/, which is build/ or the install prefix. */
char *path_in_prefix(const char *relative);

#endif
