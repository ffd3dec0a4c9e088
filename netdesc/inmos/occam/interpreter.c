#include "netdesc/inmos/occam/interpreter.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOKENS_IN_A_STEP = 16, MOST_CELLS = 4 * NET_MAX_NODES };

void machine_note(struct machine *machine, const struct occam_token *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(machine->fault.text, sizeof machine->fault.text, format, arguments);
    va_end(arguments);
    machine->fault.at = at;
}

void machine_note_expected(struct machine *machine, const char *what)
{
    const struct occam_token *token = machine->token;
    if (token->kind == LEXEME_END)
        machine_note(machine, token, "expected %s before the end of the line", what);
    else if (token->kind == LEXEME_UNCLOSED)
        machine_note(machine, token, "this quote is never closed; close it on the same line");
    else
        machine_note(machine, token, "expected %s, not '%.40s'", what, token->text);
}

const struct source *machine_source(const struct machine *machine, const struct occam_token *token)
{
    return machine->script.files.items[token->file].source;
}

void machine_report(const struct machine *machine, struct error *error)
{
    const struct occam_token *at = machine->fault.at;
    if (at)
        source_error(machine_source(machine, at), at->at, error, "%s", machine->fault.text);
    else
        error_format(error, "%s: %s", machine->script.files.items[0].source->path,
                     machine->fault.text);
}

void machine_free(struct machine *machine)
{
    script_free(&machine->script);
    free(machine->bindings.items);
    free(machine->visible);
    free(machine->cells.items);
    free(machine->parts.items);
    free(machine->wires.items);
    free(machine->in_config.items);
}

bool machine_spend(struct machine *machine, uint64_t steps)
{
    machine->steps += MIN(steps, NET_MAX_STEPS + 1);
    return machine->steps <= NET_MAX_STEPS ||
           machine_stop(machine, "this goes over the limit of 16,777,216 steps; check the counts "
                                 "of the replicators");
}

bool machine_go_to(struct machine *machine, size_t line)
{
    machine->token = script_tokens(&machine->script, line);
    return machine_spend(machine, 1 + machine->script.lines.items[line].count / TOKENS_IN_A_STEP);
}

bool machine_nest(struct machine *machine)
{
    if (machine->depth == OCCAM_MAX_DEPTH)
        return machine_fail(machine, machine->token,
                            "this is over the limit of 64 levels of nesting; flatten it");
    machine->depth++;
    return true;
}

bool machine_take(struct machine *machine, const char *text)
{
    const bool is_there = spells(machine->token, text);
    machine->token += is_there;
    return is_there;
}

bool machine_expect(struct machine *machine, const char *text)
{
    if (machine_take(machine, text))
        return true;
    char quoted[16];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    return machine_expected(machine, quoted);
}

bool machine_expect_end(struct machine *machine)
{
    return machine->token->kind == LEXEME_END || machine_expected(machine, "the end of the line");
}

const struct occam_token *occam_skip_to(const struct occam_token *token, const char *const *stops)
{
    for (size_t depth = 0; token->kind != LEXEME_END; token++) {
        const bool closes = spells(token, ")") || spells(token, "]");
        if (depth == 0 && (closes || spells_one_of(token, stops)))
            break;
        depth += spells(token, "(") || spells(token, "[");
        depth -= closes;
    }
    return token;
}

bool machine_bind(struct machine *machine, uint32_t spelling, struct occam_value value)
{
    const struct occam_binding binding = {spelling, machine->visible[spelling], value};
    if (!array_push(&machine->bindings, binding))
        return machine_no_memory(machine);
    machine->visible[spelling] = machine->bindings.count;
    return true;
}

const struct occam_value *machine_find(const struct machine *machine, uint32_t spelling)
{
    const size_t number = spelling ? machine->visible[spelling] : 0;
    return number ? &machine->bindings.items[number - 1].value : NULL;
}

struct occam_scope machine_scope(const struct machine *machine)
{
    return (struct occam_scope){machine->bindings.count, machine->cells.count};
}

void machine_leave(struct machine *machine, struct occam_scope scope)
{
    while (machine->bindings.count > scope.bindings) {
        const struct occam_binding *binding = &machine->bindings.items[--machine->bindings.count];
        machine->visible[binding->spelling] = binding->hidden;
    }
    machine->cells.count = MAX(scope.cells, machine->kept_cells);
}

bool machine_new_array(struct machine *machine, size_t count, struct occam_value *array)
{
    if (count > MOST_CELLS - machine->cells.count)
        return machine_stop(machine, "the arrays are over the limit of 4,194,304 elements in all; "
                                     "make them smaller");
    if (!array_reserve(&machine->cells, machine->cells.count + count + 1))
        return machine_no_memory(machine);
    *array = (struct occam_value){.number = (int64_t)machine->cells.count,
                                  .count = (uint32_t)count,
                                  .sort = SORT_ARRAY,
                                  .rank = 1};
    machine->cells.count += count;
    return machine_spend(machine, count / TOKENS_IN_A_STEP);
}
