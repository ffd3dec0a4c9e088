#include "netdesc/inmos/occam/interpreter.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOKENS_IN_A_STEP = 16, MOST_CELLS = 4 * NET_MAX_NODES };

void interp_set_error(struct interpreter *interp, const struct occam_token *at, const char *format,
                      ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(interp->error.text, sizeof interp->error.text, format, arguments);
    va_end(arguments);
    interp->error.at = at;
}

void interp_set_expected(struct interpreter *interp, const char *what)
{
    const struct occam_token *token = interp->token;
    if (token->kind == LEXEME_END)
        interp_set_error(interp, token, "expected %s before the end of the line", what);
    else if (token->kind == LEXEME_UNCLOSED)
        interp_set_error(interp, token, "this quote is never closed; close it on the same line");
    else
        interp_set_error(interp, token, "expected %s, not '%.40s'", what, token->text);
}

const struct source *interp_source(const struct interpreter *interp,
                                   const struct occam_token *token)
{
    return interp->script.files.items[token->file].source;
}

void interp_report(const struct interpreter *interp, struct error *error)
{
    const struct occam_token *at = interp->error.at;
    if (at)
        source_error(interp_source(interp, at), at->at, error, "%s", interp->error.text);
    else
        error_format(error, "%s: %s", interp->script.files.items[0].source->path,
                     interp->error.text);
}

void interp_free(struct interpreter *interp)
{
    script_free(&interp->script);
    free(interp->bindings.items);
    free(interp->visible);
    free(interp->cells.items);
    free(interp->parts.items);
    free(interp->wires.items);
    free(interp->addresses.items);
    free(interp->in_config.items);
}

bool interp_spend(struct interpreter *interp, uint64_t steps)
{
    interp->steps += MIN(steps, NET_MAX_STEPS + 1);
    return interp->steps <= NET_MAX_STEPS ||
           interp_stop(interp, "this goes over the limit of 16,777,216 steps; check the counts "
                               "of the replicators");
}

bool interp_go_to(struct interpreter *interp, size_t line)
{
    interp->token = script_tokens(&interp->script, line);
    return interp_spend(interp, 1 + interp->script.lines.items[line].count / TOKENS_IN_A_STEP);
}

bool interp_nest(struct interpreter *interp)
{
    if (interp->depth == OCCAM_MAX_DEPTH)
        return interp_fail(interp, interp->token,
                           "this is over the limit of 64 levels of nesting; flatten it");
    interp->depth++;
    return true;
}

bool interp_take(struct interpreter *interp, const char *text)
{
    const bool is_there = token_is(interp->token, text);
    interp->token += is_there;
    return is_there;
}

bool interp_expect(struct interpreter *interp, const char *text)
{
    if (interp_take(interp, text))
        return true;
    char quoted[16];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    return interp_expected(interp, quoted);
}

bool interp_expect_end(struct interpreter *interp)
{
    return interp->token->kind == LEXEME_END || interp_expected(interp, "the end of the line");
}

const struct occam_token *occam_skip_to(const struct occam_token *token, const char *const *stops)
{
    for (size_t depth = 0; token->kind != LEXEME_END; token++) {
        const bool closes = token_is(token, ")") || token_is(token, "]");
        if (depth == 0 && (closes || token_is_one_of(token, stops)))
            break;
        depth += token_is(token, "(") || token_is(token, "[");
        depth -= closes;
    }
    return token;
}

bool interp_bind(struct interpreter *interp, uint32_t spelling, struct occam_value value)
{
    const struct occam_binding binding = {spelling, interp->visible[spelling], value};
    if (!array_push(&interp->bindings, binding))
        return interp_no_memory(interp);
    interp->visible[spelling] = interp->bindings.count;
    return true;
}

const struct occam_value *interp_find(const struct interpreter *interp, uint32_t spelling)
{
    const size_t number = spelling ? interp->visible[spelling] : 0;
    return number ? &interp->bindings.items[number - 1].value : NULL;
}

struct occam_scope interp_scope(const struct interpreter *interp)
{
    return (struct occam_scope){interp->bindings.count, interp->cells.count};
}

void interp_leave(struct interpreter *interp, struct occam_scope scope)
{
    while (interp->bindings.count > scope.bindings) {
        const struct occam_binding *binding = &interp->bindings.items[--interp->bindings.count];
        interp->visible[binding->spelling] = binding->hidden;
    }
    interp->cells.count = MAX(scope.cells, interp->kept_cells);
}

bool interp_new_array(struct interpreter *interp, size_t count, struct occam_value *array)
{
    if (count > MOST_CELLS - interp->cells.count)
        return interp_stop(interp, "the arrays are over the limit of 4,194,304 elements in all; "
                                   "make them smaller");
    if (!array_reserve(&interp->cells, interp->cells.count + count + 1))
        return interp_no_memory(interp);
    *array = (struct occam_value){.number = (int64_t)interp->cells.count,
                                  .count = (uint32_t)count,
                                  .kind = OCCAM_ARRAY,
                                  .rank = 1};
    interp->cells.count += count;
    return interp_spend(interp, count / TOKENS_IN_A_STEP);
}
