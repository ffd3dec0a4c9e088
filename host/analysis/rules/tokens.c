#include "host/analysis/rules/tokens.h"

#include "base/units.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\n\f\v"

static bool is_word_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter & 0x80;
}

static const char *skip_word(const char *at)
{
    while (is_word_letter(*at))
        at++;
    return at;
}

static bool keep(struct tokens *tokens, enum token_kind kind, const char *from, const char *to)
{
    if (!source_check(tokens->source, from, (size_t)(to - from), tokens->error))
        return false;
    if ((size_t)(to - from) >= sizeof tokens->text)
        return tokens_fail(tokens, tokens->at, "this is over %zu bytes long; shorten it",
                           sizeof tokens->text - 1);
    tokens->kind = kind;
    tokens->end = to + (kind == TOKEN_TEXT);
    snprintf(tokens->text, sizeof tokens->text, "%.*s", (int)(to - from), from);
    for (char *letter = tokens->text; kind == TOKEN_WORD && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return true;
}

/* A size wins over a time, so 1m is a megabyte; a minute is 1min. */
static bool read_number(struct tokens *tokens)
{
    char *unit;
    tokens->number = strtod(tokens->at, &unit);
    if (!keep(tokens, TOKEN_NUMBER, tokens->at, *unit == '%' ? unit + 1 : skip_word(unit)))
        return false;
    int64_t value;
    if (*unit == '%')
        tokens->number /= 100;
    else if (unit != tokens->end && parse_size(tokens->text, &value, tokens->error))
        tokens->number = (double)value;
    else if (unit != tokens->end && parse_time(tokens->text, &value, tokens->error))
        tokens->number = (double)value / NS_PER_S;
    else if (unit != tokens->end)
        return tokens_fail(tokens, tokens->at,
                           "'%s' is not a number; write it like 0.5, 10us, 4K or 1%%",
                           tokens->text);
    return true;
}

bool tokens_next(struct tokens *tokens)
{
    const char *at = tokens->end + strspn(tokens->end, SPACES);
    while (*at == '#') {
        at += strcspn(at, "\n");
        at += strspn(at, SPACES);
    }
    tokens->at = at;
    if (!*at)
        return keep(tokens, TOKEN_END, at, at);
    if (isdigit((unsigned char)at[*at == '.']))
        return read_number(tokens);
    if (is_word_letter(*at))
        return keep(tokens, TOKEN_WORD, at, skip_word(at));
    if (*at != '"') {
        const bool is_double =
            (strchr("<>=!", *at) && at[1] == '=') || (*at == '<' && at[1] == '>');
        return keep(tokens, TOKEN_SIGN, at, at + 1 + is_double);
    }
    const char *end = at + 1 + strcspn(at + 1, "\"\n");
    if (*end != '"')
        return tokens_fail(tokens, at, "this text has no closing quote on its line; add one");
    return keep(tokens, TOKEN_TEXT, at + 1, end);
}

bool tokens_are_at(const struct tokens *tokens, const char *text)
{
    return tokens->kind != TOKEN_TEXT && strcmp(tokens->text, text) == 0;
}

bool tokens_expect(struct tokens *tokens, const char *text)
{
    if (tokens_are_at(tokens, text))
        return tokens_next(tokens);
    if (tokens->kind == TOKEN_END)
        return tokens_fail(tokens, tokens->at, "the file ends where '%s' should come", text);
    return tokens_fail(tokens, tokens->at, "expected '%s' here, and not '%s'", text, tokens->text);
}
