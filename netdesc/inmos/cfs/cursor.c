/* The parser's token helpers, and its error messages. */
#include "base/text.h"
#include "netdesc/inmos/cfs/reader.h"

#include <stdio.h>

void cfs_say_expected(struct cfs_reader *reader, const char *what)
{
    const struct cfs_token *token = reader->next;
    source_error(token->source, token->at, reader->error, "expected %s %s", what,
                 token->kind == CFS_END ? "before the end of the file" : "here");
}

bool cfs_expect(struct cfs_reader *reader, const char *text)
{
    if (cfs_accept(reader, text))
        return true;
    char quoted[16];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    return cfs_expected(reader, quoted);
}

bool cfs_name(struct cfs_reader *reader, const struct cfs_token **name)
{
    *name = reader->next;
    return reader->next->kind == CFS_NAME ? cfs_take(reader) != NULL
                                          : cfs_expected(reader, "a name");
}

bool cfs_descend(struct cfs_reader *reader, unsigned *depth)
{
    return ++*depth <= CFS_MAX_DEPTH ||
           cfs_fail(reader, reader->next,
                    "this goes over the limit of 64 levels of nesting; make it flatter");
}

static bool fail_undefined(struct cfs_reader *reader, const struct cfs_token *name)
{
    const struct cfs_tokens *tokens = &reader->tokens;
    if (tokens->missing.count)
        return cfs_fail(reader, name,
                        "the network depends on '%s', which may be in %s%s; that was not found, so "
                        "name its folder with -I or in ISEARCH",
                        name->text, tokens->missing.items[0].text,
                        tokens->missing.count > 1 ? " or a later include" : "");
    struct suggestion suggestion = {.typed = name->text};
    for (uint32_t i = 1; i <= tokens->words.texts.count; i++)
        if (reader->symbols[i].is.role != CFS_UNDEFINED)
            suggestion_offer(&suggestion, names_text(&tokens->words, i));
    return cfs_fail(reader, name, "'%s' is not defined%s", name->text,
                    text_hint(suggestion.best, "declare it before this").text);
}

bool cfs_fail_unknown(struct cfs_reader *reader, struct cfs_value value)
{
    return value.why ? cfs_fail(reader, value.at, "%s", value.why)
                     : fail_undefined(reader, value.at);
}

bool cfs_need_whole(struct cfs_reader *reader, struct cfs_value value, int64_t *whole)
{
    value = cfs_scalar(value);
    *whole = value.kind == CFS_WHOLE ? (int64_t)value.number : 0;
    if (value.kind == CFS_REAL)
        return cfs_fail(reader, value.at, "a whole number is needed here; cast with (int)");
    return value.kind == CFS_WHOLE || cfs_fail_unknown(reader, value);
}
