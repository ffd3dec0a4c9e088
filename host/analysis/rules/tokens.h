/* The lexer for rules. Letter case, spacing and line ends are free, and # starts a comment. */
#ifndef HOST_ANALYSIS_RULES_TOKENS_H
#define HOST_ANALYSIS_RULES_TOKENS_H

#include "base/source.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_TEXT, TOKEN_SIGN };

struct tokens {
    const struct source *source;
    struct error *error;
    enum token_kind kind; /* of the present token, which lies from `at` up to `end` */
    const char *at, *end;
    char text[512]; /* a word in lower case, a text without its quotes */
    double number;
};

/* Set the first two fields, and `end` to the start of the text; this reads the first token. */
bool tokens_next(struct tokens *tokens);

/* Whether the present token is that word or sign. */
bool tokens_are_at(const struct tokens *tokens, const char *text);

/* Skips that word or sign, or fails. */
bool tokens_expect(struct tokens *tokens, const char *text);

#define tokens_fail(tokens, at, ...) source_fail((tokens)->source, at, (tokens)->error, __VA_ARGS__)

#endif
