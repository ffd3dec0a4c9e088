#include "base/source.h"

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

#include <iconv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { CTRL_Z = 0x1A, DROPPED = 0xFEFF, MOST_BYTES_EACH_SIDE = 120 };
enum quoting { UNQUOTED, STRAIGHT, CURLY, ESCAPED };

/* What the byte order mark names, or NULL for UTF-8. */
static const char *find_encoding(const struct buffer *saved)
{
    static const struct {
        const char *mark, *name;
        size_t size;
    } marks[] = {{"\xFF\xFE\0\0", "UTF-32LE", 4},
                 {"\0\0\xFE\xFF", "UTF-32BE", 4},
                 {"\xFF\xFE", "UTF-16LE", 2},
                 {"\xFE\xFF", "UTF-16BE", 2}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (saved->size >= marks[i].size && memcmp(saved->data, marks[i].mark, marks[i].size) == 0)
            return marks[i].name;
    return NULL;
}

/* Converts the bytes in place, as far as they are valid. `rest`, unless NULL, gets the others. */
static void convert(struct buffer *bytes, const char *from, const char *to, struct buffer *rest)
{
    struct buffer result = {0};
    size_t left = bytes->size, room = 4 * left;
    char *in = bytes->data, *out = buffer_room(&result, room);
    iconv_t converter = iconv_open(to, from);
    const bool is_open = (intptr_t)converter != -1;
    if (is_open && out) {
        iconv(converter, &in, &left, &out, &room);
        result.size = (size_t)(out - result.data);
        *out = '\0';
        if (rest)
            buffer_add(rest, in, left);
    }
    if (is_open)
        iconv_close(converter);
    result.failed |= bytes->failed || !is_open;
    buffer_free(bytes);
    *bytes = result;
}

/* The ASCII for what a word processor or a Japanese keyboard puts in its place. */
static uint32_t plain_form(uint32_t code)
{
    static const struct {
        uint32_t first, last, plain;
    } forms[] = {{0x000B, 0x000C, ' '},     {0x00A0, 0x00A0, ' '}, {0x00AD, 0x00AD, DROPPED},
                 {0x00D7, 0x00D7, 'x'},     {0x2000, 0x200A, ' '}, {0x200B, 0x200B, DROPPED},
                 {0x200E, 0x200F, DROPPED}, {0x2010, 0x2014, '-'}, {0x2018, 0x201A, '\''},
                 {0x201C, 0x201E, '"'},     {0x202F, 0x202F, ' '}, {0x2060, 0x2060, DROPPED},
                 {0x2212, 0x2212, '-'},     {0x3000, 0x3000, ' '}};
    if (code >= ' ' && code < 0x80)
        return code;
    if (code >= 0xFF01 && code <= 0xFF5E)
        return code - 0xFF01 + '!';
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (code >= forms[i].first && code <= forms[i].last)
            return forms[i].plain;
    return code;
}

/* Text in double quotes stays as it is. */
static uint32_t plain_unless_quoted(uint32_t code, unsigned *quoting)
{
    const uint32_t plain = plain_form(code);
    switch (*quoting) {
    case UNQUOTED:
        *quoting = code == '"' ? STRAIGHT : plain == '"' ? CURLY : UNQUOTED;
        return plain;
    case CURLY:
        *quoting = plain == '"' ? UNQUOTED : CURLY;
        return plain == '"' ? plain : code;
    case STRAIGHT:
        *quoting = code == '"' ? UNQUOTED : code == '\\' ? ESCAPED : STRAIGHT;
        return code;
    default:
        *quoting = STRAIGHT;
        return code;
    }
}

static bool is_at_end(const struct source *source, const struct source_cursor *cursor)
{
    const char byte = buffer_text(&source->saved)[cursor->saved];
    return byte == '\0' || byte == CTRL_Z;
}

/* Passes one saved character, and puts what it becomes in the text, if anything, at `out`. */
static void step(const struct source *source, struct source_cursor *cursor, char *out)
{
    const char *start = source->saved.data + cursor->saved, *end = start;
    const uint32_t code = text_next(&end);
    const uint32_t plain = code == '\r' ? '\n' : plain_unless_quoted(code, &cursor->quoting);
    cursor->saved += (size_t)(end - start) + (code == '\r' && *end == '\n');
    if (plain == '\n')
        cursor->quoting = UNQUOTED;
    if (plain < 0x80) {
        *out = (char)plain;
        cursor->text++;
    } else if (plain != DROPPED) {
        memcpy(out, start, (size_t)(end - start));
        cursor->text += (size_t)(end - start);
    }
}

/* The text ends at a Ctrl+Z, after which DOS left any rubbish, or at a padding of zeros. */
static bool check_end(const struct source *source, size_t offset, struct error *error)
{
    const char *saved = buffer_text(&source->saved), *end = source->text + source->size;
    const struct buffer *rest = &source->undecoded;
    while (offset < source->saved.size && !saved[offset])
        offset++;
    if (offset == source->saved.size && rest->size > 0 &&
        (rest->size > 1 || (*rest->data && *rest->data != CTRL_Z)))
        return source_fail(source, end, error,
                           "this is not %s, as the byte order mark says; save the file again, as "
                           "UTF-8",
                           source->encoding);
    /* A .vpmt or a PNG has a Ctrl+Z in its signature, before its first zero. */
    const bool is_binary = *saved == '\x89' || (source->size == 0 && offset > 4);
    return (!is_binary && (offset == source->saved.size || saved[offset] == CTRL_Z)) ||
           fail(error,
                "%s has a NUL byte, so it is not text, or is UTF-16 with no byte order mark; check "
                "the path, or save it as UTF-8: iconv -f UTF-16LE -t UTF-8 OLD >NEW",
                source->path);
}

static bool decode(struct source *source, struct error *error)
{
    source->encoding = find_encoding(&source->saved);
    if (source->encoding)
        convert(&source->saved, source->encoding, "UTF-8", &source->undecoded);
    char *text = source->saved.failed ? NULL : malloc(source->saved.size + 1);
    if (!text)
        return fail_memory(error);
    struct source_cursor cursor = {0};
    while (!is_at_end(source, &cursor))
        step(source, &cursor, text + cursor.text);
    text[cursor.text] = '\0';
    source->text = text;
    source->size = cursor.text;
    source->needs_check = text_find_malformed(text, cursor.text) != NULL;
    return check_end(source, cursor.saved, error);
}

bool source_read(struct source *source, const char *path, size_t limit, struct error *error)
{
    *source = (struct source){.path = strdup(path)};
    const bool ok = (source->path || fail_memory(error)) &&
                    file_read(path, limit, &source->saved, error) && decode(source, error);
    if (!ok)
        source_free(source);
    return ok;
}

void source_free(struct source *source)
{
    free(source->path);
    free((void *)source->text);
    buffer_free(&source->saved);
    buffer_free(&source->undecoded);
    *source = (struct source){0};
}

bool source_check(const struct source *source, const char *from, size_t size, struct error *error)
{
    const char *bad = source->needs_check ? text_find_malformed(from, size) : NULL;
    return !bad || source_fail(source, bad, error, SOURCE_NOT_UTF8);
}

size_t source_line(const struct source *source, const char *at)
{
    size_t line = 1;
    for (const char *c = source->text; c < at; c++)
        line += *c == '\n';
    return line;
}

/* Shows only the part of a long line that lies round the caret. */
static void add_excerpt(struct buffer *message, const char *line, const char *at)
{
    const char *end = at + strcspn(at, "\n");
    const char *from = line, *to = end;
    if (at - line > MOST_BYTES_EACH_SIDE)
        from = text_skip_cut(at - MOST_BYTES_EACH_SIDE);
    if (end - at > MOST_BYTES_EACH_SIDE)
        to = at + text_whole_size(at, MOST_BYTES_EACH_SIDE);
    buffer_printf(message, "\n  %s%.*s%s\n  %s", from > line ? "..." : "", (int)(to - from), from,
                  to < end ? "..." : "", from > line ? "   " : "");
    while (from < at) {
        const char *start = from;
        if (text_next(&from) == '\t')
            buffer_add_text(message, "\t");
        else
            buffer_printf(message, "%*s", (int)text_width(start, (size_t)(from - start)), "");
    }
    buffer_add_text(message, "^");
}

static void compose(const struct source *source, const char *at, const char *kind,
                    struct error *result, const char *format, va_list arguments)
{
    char sentence[1024];
    vsnprintf(sentence, sizeof sentence, format, arguments);
    const char *line = at;
    while (line > source->text && line[-1] != '\n')
        line--;
    size_t column = 1;
    for (const char *character = line; character < at; text_next(&character))
        column++;
    struct buffer excerpt = {0};
    add_excerpt(&excerpt, line, at);
    error_format(result, "%s:%zu:%zu: %s: %s%s",
                 strcmp(source->path, "-") == 0 ? "<stdin>" : source->path, source_line(source, at),
                 column, kind, sentence, buffer_text(&excerpt));
    buffer_free(&excerpt);
}

void source_error(const struct source *source, const char *at, struct error *error,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(source, at, "error", error, format, arguments);
    va_end(arguments);
}

void source_warn(const struct source *source, const char *at, const struct warnings *warnings,
                 const char *format, ...)
{
    struct error warning;
    va_list arguments;
    va_start(arguments, format);
    compose(source, at, "warning", &warning, format, arguments);
    va_end(arguments);
    warn(warnings, "%s", warning.text);
}

static const char *first_line_end(const struct source *source)
{
    const char *saved = buffer_text(&source->saved), *at = saved + strcspn(saved, "\r\n\x1A");
    return *at != '\r' ? "\n" : at[1] == '\n' ? "\r\n" : "\r";
}

/* Moves to that point of the text, and past any dropped characters there. */
static void advance(struct source_editor *editor, const char *to)
{
    const struct source *source = editor->source;
    char unused[4];
    for (struct source_cursor next = editor->cursor; !is_at_end(source, &next);) {
        step(source, &next, unused);
        if (source->text + next.text > to)
            return;
        editor->cursor = next;
    }
}

void source_replace(struct source_editor *editor, const char *from, const char *to,
                    const char *text)
{
    const struct source *source = editor->source;
    const size_t start = editor->cursor.saved;
    advance(editor, from);
    buffer_add(&editor->copy, buffer_text(&source->saved) + start, editor->cursor.saved - start);
    advance(editor, to);
    while (*text) {
        const char *character = text;
        const uint32_t code = text_next(&text);
        if (code == '\n')
            buffer_add_text(&editor->copy, first_line_end(source));
        else if (source->encoding) /* which cannot hold a malformed byte */
            text_add_code_point(&editor->copy, code);
        else
            buffer_add(&editor->copy, character, (size_t)(text - character));
    }
}

static void make_line_ends_lf(struct buffer *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] != '\r')
            text->data[kept++] = text->data[i];
        else if (text->data[i + 1] != '\n')
            text->data[kept++] = '\n';
    text->size = kept;
}

bool source_finish(struct source_editor *editor, bool wants_lf)
{
    const struct source *source = editor->source;
    const char *saved = buffer_text(&source->saved);
    struct buffer *copy = &editor->copy;
    buffer_add(copy, saved + editor->cursor.saved, source->saved.size - editor->cursor.saved);
    if (wants_lf)
        make_line_ends_lf(copy);
    const bool has_changed =
        copy->size != source->saved.size || memcmp(buffer_text(copy), saved, copy->size) != 0;
    if (source->encoding)
        convert(copy, "UTF-8", source->encoding, NULL);
    buffer_add(copy, source->undecoded.data, source->undecoded.size);
    return has_changed;
}
