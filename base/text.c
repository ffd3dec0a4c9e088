#include "base/text.h"

#include "base/array.h"
#include "base/file.h"

#include <ctype.h>
#include <string.h>

uint32_t text_next(const char **text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return TEXT_REPLACEMENT;
    const int extra = bytes[0] < 0xE0 ? 1 : bytes[0] < 0xF0 ? 2 : 3;
    uint32_t code = bytes[0] & (0x3FU >> extra);
    for (int i = 1; i <= extra; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return TEXT_REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    if (code < smallest[extra] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
        return TEXT_REPLACEMENT;
    *text += extra;
    return code;
}

void text_add_code_point(struct buffer *buffer, uint32_t code_point)
{
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    const size_t extra = code_point < 0x80      ? 0
                         : code_point < 0x800   ? 1
                         : code_point < 0x10000 ? 2
                                                : 3;
    unsigned char bytes[4];
    for (size_t i = extra; i > 0; i--, code_point >>= 6)
        bytes[i] = (unsigned char)(0x80 | (code_point & 0x3F));
    bytes[0] = (unsigned char)(leads[extra] | code_point);
    buffer_add(buffer, bytes, extra + 1);
}

/* Not wcwidth(): that depends on the user's locale being installed. */
static size_t columns(uint32_t code)
{
    static const struct {
        uint32_t first, last;
        size_t columns;
    } ranges[] = {{0x0300, 0x036F, 0}, {0x1100, 0x115F, 2},   {0x200B, 0x200D, 0},
                  {0x3099, 0x309A, 0}, {0x2E80, 0xA4CF, 2},   {0xAC00, 0xD7A3, 2},
                  {0xF900, 0xFAFF, 2}, {0xFE00, 0xFE0F, 0},   {0xFF01, 0xFF60, 2},
                  {0xFFE0, 0xFFE6, 2}, {0x1F300, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2}};
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[0].first; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].columns;
    return 1;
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

size_t text_width(const char *text, size_t size)
{
    size_t width = 0;
    for (const char *at = text; (size_t)(at - text) < size && *at;)
        width += columns(text_next(&at));
    return width;
}

static bool is_printable(uint32_t code)
{
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return !is_control && !reorders && code != TEXT_REPLACEMENT;
}

static void print(FILE *stream, const char *text, const char *end, bool keep_layout)
{
    const char *pending = text;
    while (text < end) {
        const char *start = text;
        const uint32_t code = text_next(&text);
        if (is_printable(code) || (keep_layout && (code == '\n' || code == '\t')))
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

/* Text that only looks guarded is guarded too, so that reading it back is never in doubt. */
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

/* Edits between two words, ignoring case and counting a swap as one; anything over `most` is
 * most + 1. The search is three or four ways wide and `most` deep. */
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
