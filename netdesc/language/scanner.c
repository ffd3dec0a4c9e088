#include "netdesc/language/scanner.h"

#include "base/array.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

bool scan_is_letter(char byte)
{
    return (byte & 0x80) || isalnum((unsigned char)byte) || byte == '_';
}

bool scan_is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

/* What follows a backslash that ends its line, or NULL. A comment may come between. */
static const char *after_continuation(const char *at)
{
    if (*at != '\\')
        return NULL;
    at += 1 + strspn(at + 1, " \t");
    if (*at == '#')
        at += strcspn(at, "\n");
    return *at == '\n' ? at + 1 : *at ? NULL : at;
}

const char *scan_blanks(struct scanner *scanner)
{
    for (const char *at = scanner->at; at; at = after_continuation(at)) {
        while (*at == ' ' || *at == '\t')
            at++;
        scanner->at = at;
    }
    return scanner->at;
}

bool scan_is_at_end(struct scanner *scanner)
{
    const char next = *scan_blanks(scanner);
    return !next || next == '\n' || next == '#';
}

/* The closing quote, or the end of the line if there is none. */
static const char *find_closing(const char *opening)
{
    const char *at = opening + 1;
    for (; *at && *at != '\n' && *at != *opening; at++)
        at += *at == '\\' && (at[1] == *opening || at[1] == '\\');
    return at;
}

/* After the quoted text, or else the one byte, that starts here. */
static const char *skip_piece(const char *at)
{
    const char *closing = scan_is_quote(*at) ? find_closing(at) : at;
    return (*closing == *at ? closing : at) + 1;
}

void scan_skip_statement(struct scanner *scanner)
{
    while (!scan_is_at_end(scanner))
        scanner->at = skip_piece(scanner->at);
}

bool scan_check_encoding(struct scanner scanner)
{
    while (scanner.source->needs_check && !scan_is_at_end(&scanner)) {
        const char *start = scanner.at;
        scanner.at = skip_piece(start);
        while (*scanner.at & 0x80)
            scanner.at++;
        if (!source_check(scanner.source, start, (size_t)(scanner.at - start), scanner.error))
            return false;
    }
    return true;
}

bool scan_next_line(struct scanner *scanner)
{
    scanner->at += strcspn(scanner->at, "\n");
    return *scanner->at && *++scanner->at;
}

void scan_report_expected(struct scanner *scanner, const char *what)
{
    const bool is_at_end = scan_is_at_end(scanner);
    const char *at = scanner->at;
    if (is_at_end)
        source_error(scanner->source, at, scanner->error, "expected %s, but the line ends", what);
    else
        source_error(scanner->source, at, scanner->error, "expected %s, but found '%.*s'", what,
                     (int)MIN(strcspn(at, " \t\n"), 60), at);
}

bool scan_sign(struct scanner *scanner, const char *sign)
{
    const char *at = scan_blanks(scanner);
    for (; *sign; sign++, at++)
        if (*at != *sign)
            return false;
    scanner->at = at;
    return true;
}

bool scan_keyword(struct scanner *scanner, const char *keyword)
{
    const size_t length = strlen(keyword);
    const char *at = scan_blanks(scanner);
    if (strncasecmp(at, keyword, length) != 0 || scan_is_letter(at[length]))
        return false;
    scanner->at += length;
    return true;
}

bool scan_word(struct scanner *scanner, struct word *word)
{
    const char *at = scan_blanks(scanner);
    size_t length = 0;
    while (length <= SCAN_MAX_WORD && scan_is_letter(at[length]))
        length++;
    if (length == 0 || length > SCAN_MAX_WORD || isdigit((unsigned char)*at))
        return false;
    memcpy(word->text, at, length);
    word->text[length] = '\0';
    scanner->at += length;
    return true;
}

bool scan_ends_text(const char *at)
{
    return strchr(" \t\n#,", *at) || after_continuation(at);
}

bool scan_quoted(struct scanner *scanner, struct buffer *text)
{
    const char *opening = scanner->at, *closing = find_closing(opening);
    if (*closing != *opening)
        return scan_fail(scanner, opening, "this quote is never closed; add a %c on the same line",
                         *opening);
    for (const char *at = opening + 1; at < closing; at++) {
        at += *at == '\\' && (at[1] == *opening || at[1] == '\\');
        buffer_add(text, at, 1);
    }
    scanner->at = closing + 1;
    return !text->failed || fail_memory(scanner->error);
}

bool scan_text(struct scanner *scanner, const char *what, struct buffer *text)
{
    const char *start = scan_blanks(scanner);
    const size_t size = text->size;
    if (scan_is_quote(*start)) {
        if (!scan_quoted(scanner, text))
            return false;
    } else {
        while (!scan_ends_text(scanner->at))
            scanner->at++;
        buffer_add(text, start, (size_t)(scanner->at - start));
    }
    if (text->failed)
        return fail_memory(scanner->error);
    if (text->size > size)
        return true;
    scanner->at = start;
    return scan_expected(scanner, what);
}

void scan_add_quoted(struct buffer *buffer, const char *text)
{
    buffer_add_text(buffer, "\"");
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_add_text(buffer, "\\");
        buffer_add(buffer, iscntrl((unsigned char)*text) && *text != '\t' ? "?" : text, 1);
    }
    buffer_add_text(buffer, "\"");
}

void scan_add_text(struct buffer *buffer, const char *text)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || (*at && strchr("_-+./", *at)))
        at++;
    if (*at || at == text)
        scan_add_quoted(buffer, text);
    else
        buffer_add_text(buffer, text);
}
