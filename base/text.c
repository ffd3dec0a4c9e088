#include "base/text.h"

#include "base/array.h"
#include "base/file.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <utf8proc.h>

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

uint32_t text_next(const char **text)
{
    int32_t code = (uint8_t) * *text;
    const ssize_t size = code < 0x80 ? 1 : utf8proc_iterate((const uint8_t *)*text, -1, &code);
    *text += MAX(size, 1);
    return size > 0 ? (uint32_t)code : TEXT_REPLACEMENT;
}

void text_add_code_point(struct buffer *buffer, uint32_t code_point)
{
    uint8_t bytes[4];
    buffer_add(buffer, bytes, (size_t)utf8proc_encode_char((int32_t)code_point, bytes));
}

const char *text_find_malformed(const char *text, size_t size)
{
    for (const char *at = text, *next = text; at < text + size; at = next)
        if (text_next(&next) == TEXT_REPLACEMENT && next == at + 1)
            return at;
    return NULL;
}

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xC0) == 0x80;
}

size_t text_whole_size(const char *text, size_t size)
{
    size_t have = 1;
    while (have < 4 && have < size && is_continuation(text[size - have]))
        have++;
    const uint8_t first = size > 0 ? (uint8_t)text[size - have] : 0;
    const size_t needed = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC0 ? 2 : 1;
    return have < needed ? size - have : size;
}

const char *text_skip_cut(const char *text)
{
    for (int i = 0; i < 3 && is_continuation(*text); i++)
        text++;
    return text;
}

bool text_is_printable(uint32_t code)
{
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return !is_control && !reorders && code != TEXT_REPLACEMENT;
}

size_t text_width(const char *text, size_t size)
{
    size_t width = 0;
    for (const char *at = text; (size_t)(at - text) < size && *at;) {
        const uint32_t code = text_next(&at);
        width +=
            code >= 0x80 && text_is_printable(code) ? (size_t)utf8proc_charwidth((int32_t)code) : 1;
    }
    return width;
}

static void print(FILE *stream, const char *text, const char *end, bool keep_layout)
{
    const char *pending = text;
    while (text < end) {
        const char *start = text;
        const uint32_t code = text_next(&text);
        if (text_is_printable(code) || (keep_layout && (code == '\n' || code == '\t')))
            continue;
        fprintf(stream, "%.*s?", (int)(start - pending), pending);
        pending = text;
    }
    fwrite(pending, 1, (size_t)(text - pending), stream);
}

void text_print(FILE *stream, const char *text)
{
    print(stream, text, text + strlen(text), false);
}

void text_print_part(FILE *stream, const char *text, size_t size)
{
    print(stream, text, text + size, false);
}

void text_print_lines(FILE *stream, const char *text)
{
    print(stream, text, text + strlen(text), true);
}

/* A formula that already starts with apostrophes gets one more, so reading back is unambiguous. */
static bool needs_csv_guard(const char *text)
{
    text += strspn(text, "'");
    const char first = text[strspn(text, " ")];
    return first && strchr("=+-@\t\r", first);
}

const char *text_skip_csv_guard(const char *text)
{
    return text + (*text == '\'' && needs_csv_guard(text));
}

void text_print_csv(FILE *stream, const char *text)
{
    fputs(needs_csv_guard(text) ? "\"'" : "\"", stream);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        text_print_part(stream, text, (size_t)(quote - text));
        fputs("\"\"", stream);
    }
    text_print(stream, text);
    fputc('"', stream);
}

void text_add_shell_word(struct buffer *buffer, const char *word)
{
    buffer_add_text(buffer, path_guard(word));
    bool is_plain = *word != '\0';
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-+=.,:/@%", *at);
    if (is_plain) {
        buffer_add_text(buffer, word);
        return;
    }
    buffer_add_text(buffer, "'");
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add_text(buffer, "'\\''");
        else
            buffer_add(buffer, word, 1);
    }
    buffer_add_text(buffer, "'");
}

/* The edit distance, ignoring case and counting a swap as one edit. Anything over `most` gives most
 * + 1, which bounds the recursion. */
static size_t edits(const char *a, const char *b, size_t most)
{
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b))
        a++, b++;
    if (!*a || !*b)
        return strnlen(*a ? a : b, most + 1);
    if (most == 0)
        return 1;
    const size_t replaced = edits(a + 1, b + 1, most - 1);
    const size_t dropped = edits(a + 1, b, most - 1);
    const size_t added = edits(a, b + 1, most - 1);
    const size_t swapped = a[0] == b[1] && a[1] == b[0] ? edits(a + 2, b + 2, most - 1) : most;
    return 1 + MIN(MIN(replaced, swapped), MIN(dropped, added));
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    const size_t most = strlen(suggestion->typed) > 4 ? 2 : 1;
    const size_t distance = edits(suggestion->typed, candidate, most);
    if (distance <= most && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

struct phrase text_hint(const char *meant, const char *advice)
{
    return meant ? phrase("; did you mean '%.200s'?", meant) : phrase("; %s", advice);
}
