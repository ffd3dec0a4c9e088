/* The occam lexer: lines of tokens, with continuation lines joined and included files in place.
 * Text that is not occam becomes a token too, and is an error only if the network needs it. */
#ifndef NETDESC_INMOS_OCCAM_SCRIPT_H
#define NETDESC_INMOS_OCCAM_SCRIPT_H

#include "netdesc/includes.h"

#include <string.h>

#define OCCAM_MAX_DEPTH 64

enum lexeme {
    LEXEME_END, /* of the line */
    LEXEME_WORD,
    LEXEME_NUMBER,
    LEXEME_QUOTED, /* a string or a byte, with its quotes */
    LEXEME_SIGN,
    LEXEME_DIRECTIVE,
    LEXEME_UNCLOSED,
};

struct occam_token {
    const char *text;  /* the script's own copy */
    const char *at;    /* in the source */
    uint32_t spelling; /* the text's number */
    uint32_t file;
    enum lexeme kind;
};

struct occam_line {
    const char *start, *end; /* with the indentation and any comment; without the line end */
    size_t first, count;     /* tokens; a LEXEME_END follows them */
    size_t indent;
    size_t next; /* the first later line that is indented no further */
    uint32_t file;
    bool is_missing_include;
};

/* A file that is included twice is here twice, and always after the one that includes it. */
struct occam_file {
    const struct source *source;
    size_t included_at; /* a line */
    const char *name;   /* as written there */
};

struct script {
    ARRAY(struct occam_token) tokens;
    ARRAY(struct occam_line) lines;
    ARRAY(struct occam_file) files;
    struct includes includes;
    struct names spellings;
};

/* Into a zeroed script, which the caller frees whether or not this succeeds. */
bool script_read(struct script *script, const struct source *source,
                 const struct net_options *options, struct error *error);
void script_free(struct script *script);

static inline const struct occam_token *script_tokens(const struct script *script, size_t line)
{
    return &script->tokens.items[script->lines.items[line].first];
}

static inline bool token_is(const struct occam_token *token, const char *text)
{
    return token->text[0] == text[0] && strcmp(token->text, text) == 0;
}

/* `texts` ends with NULL. */
bool token_is_one_of(const struct occam_token *token, const char *const *texts);

#endif
