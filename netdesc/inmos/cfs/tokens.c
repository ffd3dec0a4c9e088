#include "netdesc/inmos/cfs/tokens.h"

#include "base/file.h"
#include "base/text.h"
#include "netdesc/format.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\n"

enum { MOST_NAME = 255 };

static const char *const keywords[] = {"by",   "char", "connect", "connection", "define", "double",
                                       "edge", "else", "float",   "for",        "if",     "input",
                                       "int",  "node", "on",      "output",     "place",  "rep",
                                       "size", "to",   "use",     "val"};

struct lexer {
    struct cfs_tokens *tokens;
    const struct net_options *options;
    struct error *error;
    struct buffer text;
    unsigned depth;
};

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

static size_t number_length(const char *at)
{
    const bool is_hex = strncasecmp(at, "0x", 2) == 0;
    size_t length = word_length(at);
    while (at[length] == '.' || (!is_hex && (at[length] == '+' || at[length] == '-') &&
                                 tolower((unsigned char)at[length - 1]) == 'e'))
        length += 1 + word_length(at + length + 1);
    return length;
}

static size_t quoted_length(const char *at, bool has_escapes)
{
    size_t length = 1;
    for (; at[length] && at[length] != *at && at[length] != '\n'; length++)
        length += has_escapes && at[length] == '\\' && at[length + 1];
    return length;
}

static size_t sign_length(const char *at)
{
    static const char *const pairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (text_starts_with(at, pairs[i]))
            return 2;
    return strchr("()[]{},;.=+-*/%&|^~!<>?:", *at) != NULL;
}

static bool is_among(const char *at, size_t length, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(at, words[i]) && strlen(words[i]) == length)
            return true;
    return false;
}

bool cfs_recognises(const struct source *source)
{
    static const char *const openers[] = {"val",        "define",  "node",      "edge",
                                          "connection", "process", "processor", "PROCESSOR",
                                          "input",      "output"};
    const char *at = source->text + strspn(source->text, BLANKS);
    const size_t length = word_length(at);
    const bool is_type = length == 4 && strchr("TtMm", *at) && strspn(at + 1, "0123456789") == 3;
    return strchr(at, ';') && (text_starts_with(at, "/*") || text_starts_with(at, "#include") ||
                               is_type || is_among(at, length, openers, COUNT_OF(openers)));
}

static bool intern(struct lexer *lexer, struct cfs_token *token, const char *text, size_t length)
{
    buffer_clear(&lexer->text);
    buffer_add(&lexer->text, text, length);
    token->number = names_add(&lexer->tokens->words, buffer_text(&lexer->text));
    token->text = names_text(&lexer->tokens->words, token->number);
    token->is_in_fold = lexer->tokens->fold.from && !lexer->tokens->fold.to;
    return (!lexer->text.failed && !lexer->tokens->words.failed) || fail_memory(lexer->error);
}

static bool add(struct lexer *lexer, struct cfs_token token, const char *text, size_t length)
{
    return intern(lexer, &token, text, length) &&
           (array_push(&lexer->tokens->list, token) || fail_memory(lexer->error));
}

static bool read_comment(struct lexer *lexer, const struct source *source, const char **at)
{
    struct cfs_tokens *tokens = lexer->tokens;
    const char *start = *at, *end = start + 2;
    for (size_t depth = 1; depth > 0;) {
        if (!*end)
            return source_fail(source, start, lexer->error,
                               "this comment never ends; comments nest, so close each /* with */");
        const bool opens = text_starts_with(end, "/*"), closes = text_starts_with(end, "*/");
        depth = depth + opens - closes;
        end += opens || closes ? 2 : 1;
    }
    *at = end;
    if (text_starts_with(start, CFS_FOLD_START)) {
        if (tokens->fold.from)
            return source_fail(source, start, lexer->error,
                               "the monitor is here a second time; remove one of its folds");
        tokens->fold.source = source;
        tokens->fold.from = start;
    } else if (text_starts_with(start, CFS_FOLD_END) && tokens->fold.source == source &&
               !tokens->fold.to) {
        tokens->fold.to = *at + (**at == '\n');
    }
    return true;
}

static bool read_file(struct lexer *lexer, const struct source *source);

static bool include(struct lexer *lexer, const struct cfs_token *name)
{
    if (strcasecmp(path_name(name->text), "setconf.inc") == 0) /* it is built in */
        return true;
    char *path = includes_find_inmos(name->source->path, name->text, lexer->options);
    if (!path)
        return array_push(&lexer->tokens->missing, *name) || fail_memory(lexer->error);
    const struct source *source = includes_read(&lexer->tokens->includes, path, lexer->error);
    free(path);
    if (!source)
        return source_fail(name->source, name->at, lexer->error, "%s", lexer->error->text);
    const bool is_too_large = lexer->tokens->includes.bytes > NET_MAX_DESCRIPTION;
    if (is_too_large || lexer->depth == CFS_MAX_DEPTH)
        return source_fail(name->source, name->at, lexer->error,
                           "this goes over the limit of %s; check that no file includes itself",
                           is_too_large ? "64 MB" : "64 levels of inclusion");
    lexer->depth++;
    const bool ok = read_file(lexer, source);
    lexer->depth--;
    return ok;
}

static bool read_directive(struct lexer *lexer, const struct source *source, const char **at)
{
    const struct cfs_token brace = {.source = source, .at = *at, .kind = CFS_SIGN};
    const char *word = *at + 1 + strspn(*at + 1, BLANKS);
    if (!text_starts_with(word, "include"))
        return source_fail(source, *at, lexer->error,
                           "#%.*s is not supported, only #include; use 'val' and 'if' instead",
                           (int)MIN(word_length(word), MOST_NAME), word);
    word += word_length(word);
    struct cfs_token name = {.source = source, .at = word + strspn(word, BLANKS)};
    const size_t length = *name.at == '"' ? quoted_length(name.at, false) : 0;
    if (length < 2 || name.at[length] != '"')
        return source_fail(source, name.at, lexer->error,
                           "expected a file's name in double quotes");
    *at = name.at + length + 1;
    return source_check(source, name.at, length, lexer->error) &&
           intern(lexer, &name, name.at + 1, length - 1) && add(lexer, brace, "{", 1) &&
           include(lexer, &name) && add(lexer, brace, "}", 1);
}

static bool read_token(struct lexer *lexer, const struct source *source, const char **next)
{
    const char *at = *next;
    struct cfs_token token = {.source = source, .at = at};
    size_t length = word_length(at);
    if (*at == '"' || *at == '\'') {
        token.kind = CFS_QUOTED;
        length = quoted_length(at, true);
        if (at[length] != *at)
            return source_check(source, at, length, lexer->error) &&
                   source_fail(source, at, lexer->error, "this quote never ends; close it");
    } else if (isdigit((unsigned char)at[*at == '.'])) {
        token.kind = CFS_NUMBER;
        length = number_length(at);
    } else if (length > 0) {
        token.kind = is_among(at, length, keywords, COUNT_OF(keywords)) ? CFS_KEYWORD : CFS_NAME;
    } else {
        token.kind = CFS_SIGN;
        length = sign_length(at);
    }
    if (length == 0)
        return source_check(source, at, 1, lexer->error) &&
               source_fail(source, at, lexer->error,
                           "this character has no meaning in a configuration; remove it");
    if (length > MOST_NAME && token.kind != CFS_QUOTED)
        return source_fail(source, at, lexer->error,
                           "this is over the limit of 255 characters; shorten it");
    *next += length + (token.kind == CFS_QUOTED);
    return add(lexer, token, at, length);
}

static bool read_file(struct lexer *lexer, const struct source *source)
{
    bool ok = true;
    for (const char *at = source->text; ok && *(at += strspn(at, BLANKS));) {
        if (text_starts_with(at, "/*"))
            ok = read_comment(lexer, source, &at);
        else if (text_starts_with(at, "//"))
            at += strcspn(at, "\n");
        else if (*at == '#')
            ok = read_directive(lexer, source, &at);
        else
            ok = read_token(lexer, source, &at);
    }
    if (ok && lexer->tokens->fold.source == source && !lexer->tokens->fold.to)
        return source_fail(source, lexer->tokens->fold.from, lexer->error,
                           "the monitor's fold never ends; put %s after it", CFS_FOLD_END);
    return ok;
}

bool cfs_read_tokens(struct cfs_tokens *tokens, const struct source *source,
                     const struct net_options *options, struct error *error)
{
    struct lexer lexer = {.tokens = tokens, .options = options, .error = error};
    tokens->includes.bytes = source->saved.size;
    const char *end = source->text + source->size;
    while (end > source->text && strchr(BLANKS, end[-1]))
        end--;
    const bool ok = read_file(&lexer, source) &&
                    add(&lexer, (struct cfs_token){.source = source, .at = end}, "", 0);
    buffer_free(&lexer.text);
    return ok;
}

void cfs_free_tokens(struct cfs_tokens *tokens)
{
    includes_free(&tokens->includes);
    free(tokens->missing.items);
    free(tokens->list.items);
    names_free(&tokens->words);
}
