/* UTF-8 text from users: decoding, measuring, safe printing, and suggestions for typos. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"

#include <stdint.h>
#include <stdio.h>

#define TEXT_REPLACEMENT 0xFFFDU
#define TEXT_ELLIPSIS "…"

/* Returned by value, so that `phrase(...).text` can be an argument. What does not fit is cut. */
struct phrase {
    char text[512];
};

struct phrase phrase(const char *format, ...) PRINTF_LIKE(1);

bool text_starts_with(const char *text, const char *start);

/* The code point at *text, which moves past it. A malformed byte gives TEXT_REPLACEMENT. */
uint32_t text_next(const char **text);
void text_add_code_point(struct buffer *buffer, uint32_t code_point);

/* The first byte that is not part of a UTF-8 character, or NULL. */
const char *text_find_malformed(const char *text, size_t size);

/* `size`, less the bytes of a last character that it would cut. */
size_t text_whole_size(const char *text, size_t size);

/* Skips the remaining bytes of a character whose start was cut off. */
const char *text_skip_cut(const char *text);

/* It is no control character, nor one that reorders text or stands for a malformed byte. */
bool text_is_printable(uint32_t code);

/* Terminal columns taken by the first `size` bytes, as text_print() shows them. */
size_t text_width(const char *text, size_t size);

/* Prints with "?" for control characters and malformed bytes, so none can drive a terminal. */
void text_print(FILE *stream, const char *text);
void text_print_part(FILE *stream, const char *text, size_t size);

/* The same, but line ends and tabs pass. */
void text_print_lines(FILE *stream, const char *text);

/* Prints a quoted cell. An apostrophe keeps a spreadsheet from taking the text for a formula. */
void text_print_csv(FILE *stream, const char *text);

/* Past the apostrophe that text_print_csv() would have added, if the text has one. */
const char *text_skip_csv_guard(const char *text);

/* Appends a path as one word of a shell command, quoted if it has to be. */
void text_add_shell_word(struct buffer *buffer, const char *word);

/* Finds what a mistyped word meant: set `typed`, offer every candidate, then read `best`. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);

/* "; did you mean 'x'?", or "; " and the advice if `meant` is NULL. */
struct phrase text_hint(const char *meant, const char *advice);

#endif
