/* A text file that a person typed: decoding it, messages that point into it, and edits to it. */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include "base/buffer.h"

/* A byte order mark names the encoding, and otherwise it is UTF-8. Malformed bytes stay in the
 * text, since they are harmless in a comment: each parser checks what it uses. */
struct source {
    char *path;
    const char *encoding;    /* iconv's name for it, or NULL for UTF-8 */
    struct buffer saved;     /* the file's bytes, converted from `encoding` */
    struct buffer undecoded; /* any last ones that could not be */

    /* With "\n" line ends, up to any Ctrl+Z. Outside double quotes, the spaces, quotes, dashes
     * and full-width forms of word processors have become their ASCII counterparts. */
    const char *text;
    size_t size;
    bool needs_check; /* it has malformed bytes; clear this to accept them anywhere */
};

/* "-" is standard input. On failure there is nothing to free. */
bool source_read(struct source *source, const char *path, size_t limit, struct error *error);
void source_free(struct source *source);

#define SOURCE_NOT_UTF8                                                                            \
    "this is not UTF-8; save the file as UTF-8, or convert it: iconv -f CP1252 -t UTF-8 OLD >NEW " \
    "(for Shift-JIS, -f CP932)"

/* Fails with those words at the first malformed byte in that part of the text. */
bool source_check(const struct source *source, const char *from, size_t size, struct error *error);

/* Counts from 1. `at` points into the text, here and below. */
size_t source_line(const struct source *source, const char *at);

/* Each gives "file:line:column: error: ...", then the line and a caret. */
void source_error(const struct source *source, const char *at, struct error *error,
                  const char *format, ...) PRINTF_LIKE(4);
void source_warn(const struct source *source, const char *at, const struct warnings *warnings,
                 const char *format, ...) PRINTF_LIKE(4);

#define source_fail(source, at, error, ...) (source_error(source, at, error, __VA_ARGS__), false)

/* The same point in `saved` and in `text`. */
struct source_cursor {
    size_t saved, text;
    unsigned quoting;
};

/* Makes a changed copy of the file, in its own encoding and line ends. Set `source`, make the
 * changes from first to last, finish, and free `copy`. */
struct source_editor {
    const struct source *source;
    struct buffer copy;
    struct source_cursor cursor;
};

void source_replace(struct source_editor *editor, const char *from, const char *to,
                    const char *text);

/* Gives whether the copy differs from the file. */
bool source_finish(struct source_editor *editor, bool wants_lf);

#endif
