#include "netdesc/inmos/occam/script.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { TAB_STOP = 8 };

struct lexer {
    struct script *script;
    const struct net_options *options;
    struct error *error;
    struct buffer word;
};

bool token_is_one_of(const struct occam_token *token, const char *const *texts)
{
    for (; *texts; texts++)
        if (token_is(token, *texts))
            return true;
    return false;
}

static const char *skip_blanks(const char *at)
{
    at += strspn(at, " \t\f");
    return at[0] == '-' && at[1] == '-' ? at + strcspn(at, "\n") : at;
}

static const char *skip_word(const char *at)
{
    while (isalnum((unsigned char)*at) || *at == '.' || *at == '_')
        at++;
    return at;
}

/* The escape character is *. At the end of a line, it continues the string after the next line's
 * *. */
static const char *skip_quoted(const char *at, enum lexeme *kind)
{
    const char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++) {
        if (at[0] != '*' || !at[1])
            continue;
        const char *resumed = at + 2 + strspn(at + 2, " \t");
        if (at[1] != '\n')
            at++;
        else if (*resumed == '*')
            at = resumed;
    }
    *kind = *at == quote ? LEXEME_QUOTED : LEXEME_UNCLOSED;
    return at + (*at == quote);
}

static const char *skip_token(const char *at, bool starts_line, enum lexeme *kind)
{
    static const char pairs[][3] = {":=", "<=", ">=", "<>", "<<", ">>", "><", "/\\", "\\/"};
    if (*at == '"' || *at == '\'')
        return skip_quoted(at, kind);
    if (*at == '#' || isalnum((unsigned char)*at)) {
        *kind = isalpha((unsigned char)*at) ? LEXEME_WORD
                : *at == '#' && starts_line ? LEXEME_DIRECTIVE
                                            : LEXEME_NUMBER;
        return skip_word(at + 1);
    }
    *kind = LEXEME_SIGN;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (at[0] == pairs[i][0] && at[1] == pairs[i][1])
            return at + 2;
    text_next(&at);
    return at;
}

static bool add_token(struct lexer *lexer, enum lexeme kind, const char *at, const char *end,
                      uint32_t file)
{
    struct script *script = lexer->script;
    buffer_clear(&lexer->word);
    buffer_add(&lexer->word, at, (size_t)(end - at));
    const uint32_t spelling = names_add(&script->spellings, buffer_text(&lexer->word));
    const struct occam_token token = {names_text(&script->spellings, spelling), at, spelling, file,
                                      kind};
    return (!lexer->word.failed && !script->spellings.failed &&
            array_push(&script->tokens, token)) ||
           fail_memory(lexer->error);
}

static bool continues_line(const struct occam_token *last)
{
    static const char *const words[] = {"IS",    "RETYPES", "FROM",   "FOR",   "TO",    "WITH",
                                        "ONTO",  "ON",      "AT",     "AND",   "OR",    "NOT",
                                        "REM",   "PLUS",    "MINUS",  "TIMES", "AFTER", "SIZE",
                                        "BITOR", "BITAND",  "BITNOT", NULL};
    if (last->kind == LEXEME_SIGN)
        return token_is(last, ":=") || strchr("+-*/\\<>=~,;([", last->text[0]);
    return token_is_one_of(last, words);
}

/* Reads from `line->start`. A line with no tokens is not added. */
static bool read_line(struct lexer *lexer, struct occam_line *line)
{
    struct script *script = lexer->script;
    const char *at = line->start;
    for (; *at == ' ' || *at == '\t'; at++)
        line->indent += *at == ' ' ? 1 : TAB_STOP - line->indent % TAB_STOP;
    line->first = script->tokens.count;
    const char *last_end = at;
    bool goes_on = false;
    while (*(at = skip_blanks(at)) && (*at != '\n' || goes_on)) {
        if (*at == '\n') {
            at++;
            continue;
        }
        enum lexeme kind;
        last_end = skip_token(at, line->count == 0, &kind);
        const struct source *source = script->files.items[line->file].source;
        if ((kind == LEXEME_SIGN && !source_check(source, at, 1, lexer->error)) ||
            !add_token(lexer, kind, at, last_end, line->file))
            return false;
        const struct occam_token *tokens = &script->tokens.items[line->first];
        goes_on = tokens->kind != LEXEME_DIRECTIVE && continues_line(&tokens[line->count]);
        line->count++;
        at = last_end;
    }
    line->end = at;
    return line->count == 0 || (add_token(lexer, LEXEME_END, last_end, last_end, line->file) &&
                                (array_push(&script->lines, *line) || fail_memory(lexer->error)));
}

static bool read_file(struct lexer *lexer, struct occam_file file, size_t indent, unsigned depth);

static bool read_include(struct lexer *lexer, const struct source *source, unsigned depth)
{
    struct script *script = lexer->script;
    const size_t line = script->lines.count - 1;
    const struct occam_token *name = script_tokens(script, line) + 1;
    if (name->kind != LEXEME_QUOTED)
        return source_fail(source, name->at, lexer->error,
                           "expected a file's name, in double quotes");
    if (!source_check(source, name->at, strlen(name->text), lexer->error))
        return false;
    if (depth == OCCAM_MAX_DEPTH)
        return source_fail(source, name->at, lexer->error,
                           "this is over the limit of 64 levels of inclusion; check that no file "
                           "includes itself");
    buffer_clear(&lexer->word);
    buffer_add(&lexer->word, name->text + 1, strlen(name->text) - 2);
    struct occam_file file = {NULL, line,
                              names_keep(&script->spellings, buffer_text(&lexer->word))};
    char *path = includes_find_inmos(source->path, file.name, lexer->options);
    script->lines.items[line].is_missing_include = !path;
    if (!path)
        return true;
    file.source = includes_read(&script->includes, path, lexer->error);
    free(path);
    if (!file.source)
        return source_fail(source, name->at, lexer->error, "%s", lexer->error->text);
    if (script->includes.bytes > NET_MAX_DESCRIPTION)
        return source_fail(source, name->at, lexer->error,
                           "with this, the description is over the limit of 64 MB; use "
                           "replicators, and check that no file includes itself");
    return read_file(lexer, file, script->lines.items[line].indent, depth + 1);
}

static bool read_directive(struct lexer *lexer, const struct source *source, unsigned depth)
{
    static const char *const harmless[] = {"#USE",    "#OPTION", "#COMMENT", "#IMPORT",
                                           "#PRAGMA", "#SC",     NULL};
    const struct occam_token *token = script_tokens(lexer->script, lexer->script->lines.count - 1);
    if (token_is(token, "#INCLUDE"))
        return read_include(lexer, source, depth);
    /* The choices of a CASE may begin with a number in hexadecimal. */
    const size_t digits = strspn(token->text + 1, "0123456789ABCDEF");
    return token->kind != LEXEME_DIRECTIVE || token_is_one_of(token, harmless) ||
           (digits && !token->text[digits + 1]) ||
           source_fail(source, token->at, lexer->error,
                       "the directive %.40s is not supported; use #INCLUDE, #USE, #OPTION, "
                       "#COMMENT, #IMPORT or #PRAGMA, and begin a comment with --",
                       token->text);
}

static bool read_file(struct lexer *lexer, struct occam_file file, size_t indent, unsigned depth)
{
    const uint32_t number = (uint32_t)lexer->script->files.count;
    if (!array_push(&lexer->script->files, file))
        return fail_memory(lexer->error);
    for (const char *at = file.source->text; *at;) {
        struct occam_line line = {.start = at, .file = number};
        if (!read_line(lexer, &line))
            return false;
        if (line.count) {
            lexer->script->lines.items[lexer->script->lines.count - 1].indent += indent;
            if (!read_directive(lexer, file.source, depth))
                return false;
        }
        at = line.end + (*line.end == '\n');
    }
    return true;
}

bool script_read(struct script *script, const struct source *source,
                 const struct net_options *options, struct error *error)
{
    struct lexer lexer = {.script = script, .options = options, .error = error};
    script->includes.bytes = source->saved.size;
    const bool ok = read_file(&lexer, (struct occam_file){.source = source}, 0, 0);
    buffer_free(&lexer.word);
    struct occam_line *lines = script->lines.items;
    for (size_t i = script->lines.count; i-- > 0;) {
        size_t next = i + 1;
        while (next < script->lines.count && lines[next].indent > lines[i].indent)
            next = lines[next].next;
        lines[i].next = next;
    }
    return ok;
}

void script_free(struct script *script)
{
    includes_free(&script->includes);
    free(script->tokens.items);
    free(script->lines.items);
    free(script->files.items);
    names_free(&script->spellings);
}
