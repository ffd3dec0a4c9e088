/* The .net scanner: blanks, words, signs and quoted text. There are no tokens: a loop scans its
 * statement again, so a description costs no more memory than its text. */
#ifndef NETDESC_LANGUAGE_SCANNER_H
#define NETDESC_LANGUAGE_SCANNER_H

#include "base/source.h"

#define SCAN_MAX_WORD 255
#define SCAN_MAX_DEPTH 64

struct scanner {
    const struct source *source;
    const char *at;
    struct error *error;
};

struct word {
    char text[SCAN_MAX_WORD + 1];
};

#define scan_fail(scanner, at, ...)                                                                \
    source_fail((scanner)->source, at, (scanner)->error, __VA_ARGS__)

/* Adds a position to the error that a callee has set. */
#define scan_locate_error(scanner, at) scan_fail(scanner, at, "%s", (scanner)->error->text)

/* Fails with "expected ...", and says what is there instead. */
#define scan_expected(scanner, what) (scan_report_expected(scanner, what), false)
void scan_report_expected(struct scanner *scanner, const char *what);

/* Skips blanks and continued line ends, and gives the new position. All below do that first. */
const char *scan_blanks(struct scanner *scanner);

bool scan_is_at_end(struct scanner *scanner); /* of the statement */
void scan_skip_statement(struct scanner *scanner);

/* Fails if the statement, outside its comments, is not UTF-8. */
bool scan_check_encoding(struct scanner scanner);

/* From the end of a statement to the next line. False at the end of the file. */
bool scan_next_line(struct scanner *scanner);

/* Each is false, and takes nothing, if that is not what comes next. */
bool scan_sign(struct scanner *scanner, const char *sign);
bool scan_keyword(struct scanner *scanner, const char *keyword);
bool scan_word(struct scanner *scanner, struct word *word);

bool scan_is_letter(char byte); /* or a digit, an underscore, or part of any non-ASCII character */
bool scan_is_quote(char byte);

/* Whether unquoted text, such as a path, ends here. */
bool scan_ends_text(const char *at);

/* Each appends to `text`. Quoted text starts at the position itself. */
bool scan_quoted(struct scanner *scanner, struct buffer *text);
bool scan_text(struct scanner *scanner, const char *what, struct buffer *text);

/* Each appends text in the form that its counterpart above reads. */
void scan_add_quoted(struct buffer *buffer, const char *text);
void scan_add_text(struct buffer *buffer, const char *text);

#endif
