#include "host/collect/sources/transputer/assembler.h"

#include "base/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <vpmt/transputer.h>

enum form { FUNCTION, OPERATION, SELECTOR };

#define FUNCTION_ROW(name, code, ...) {#name, FUNCTION, code},
#define OPERATION_ROW(name, code, ...) {#name, OPERATION, code},
#define SELECTOR_ROW(name, code, ...) {#name, SELECTOR, code},

static const struct mnemonic {
    const char *name;
    enum form form;
    uint32_t code;
} mnemonics[] = {VPMT_T_FUNCTIONS(FUNCTION_ROW) VPMT_T_OPERATIONS(OPERATION_ROW)
                     VPMT_T_SELECTORS(SELECTOR_ROW)};

#define MOST_PASSES 64

/* An operand's length depends on the labels, and they on it, so passes repeat until both settle.
 * No instruction ever shrinks, so they do. */
struct assembler {
    const char *next;
    struct buffer *code;
    struct names symbols;
    ARRAY(uint32_t) values; /* of symbol n + 1 */
    ARRAY(size_t) lengths;  /* of each function */
    size_t function_count;
    bool is_first_pass, has_changed;
    struct error *error;
};

struct word {
    char text[64];
};

static bool accept(struct assembler *as, char sign)
{
    as->next += strspn(as->next, " \t");
    if (strncmp(as->next, "--", 2) == 0)
        as->next += strcspn(as->next, "\n");
    const bool is_there = *as->next == sign;
    as->next += is_there && sign;
    return is_there;
}

static bool read_word(struct assembler *as, struct word *word)
{
    size_t length = 0;
    as->next += strspn(as->next, " \t");
    while (length + 1 < sizeof word->text &&
           (isalnum((unsigned char)*as->next) || *as->next == '_'))
        word->text[length++] = *as->next++;
    word->text[length] = '\0';
    return length > 0 || fail(as->error, "a name or a number belongs before '%.20s'", as->next);
}

static bool read_term(struct assembler *as, uint32_t *value)
{
    struct word word;
    if (!read_word(as, &word))
        return false;
    char *end;
    *value = (uint32_t)strtoul(word.text, &end, 0);
    if (!*end)
        return true;
    const uint32_t symbol = names_find(&as->symbols, word.text);
    *value = symbol ? as->values.items[symbol - 1] : (uint32_t)as->code->size;
    return symbol || as->is_first_pass || fail(as->error, "%s is not defined", word.text);
}

static bool read_sum(struct assembler *as, uint32_t *sum)
{
    *sum = 0;
    bool is_negative = accept(as, '-');
    do {
        uint32_t term;
        if (!read_term(as, &term))
            return false;
        *sum += is_negative ? -term : term;
        is_negative = accept(as, '-');
    } while (is_negative || accept(as, '+'));
    return true;
}

static bool define(struct assembler *as, const char *name, uint32_t value)
{
    const size_t index = (size_t)names_find(&as->symbols, name) - 1;
    if (index >= as->values.count)
        return (names_add(&as->symbols, name) && array_push(&as->values, value)) ||
               fail_memory(as->error);
    as->has_changed |= as->values.items[index] != value;
    as->values.items[index] = value;
    return !as->is_first_pass || fail(as->error, "%s is defined twice", name);
}

static void emit(struct buffer *code, uint32_t byte)
{
    buffer_add(code, &(uint8_t){(uint8_t)byte}, 1);
}

static size_t length_of(uint32_t operand)
{
    size_t length = 1;
    for (uint32_t rest = (int32_t)operand < 0 ? ~operand | 16 : operand; rest > 15; rest >>= 4)
        length++;
    return length;
}

static void emit_function(struct buffer *code, uint32_t function, uint32_t operand)
{
    if ((int32_t)operand < 0)
        emit_function(code, VPMT_T_NFIX, ~operand >> 4);
    else if (operand > 15)
        emit_function(code, VPMT_T_PFIX, operand >> 4);
    emit(code, function << 4 | (operand & 15));
}

static bool add_function(struct assembler *as, uint32_t function)
{
    uint32_t sum;
    if (!read_sum(as, &sum))
        return false;
    if (as->is_first_pass && !array_push(&as->lengths, 1))
        return fail_memory(as->error);
    size_t *length = &as->lengths.items[as->function_count++];
    const bool is_jump = function == VPMT_T_J || function == VPMT_T_CJ || function == VPMT_T_CALL;
    const uint32_t operand = is_jump ? sum - (uint32_t)(as->code->size + *length) : sum;
    if (!as->is_first_pass && length_of(operand) > *length) {
        *length = length_of(operand);
        as->has_changed = true;
    }
    for (size_t i = length_of(operand); i < *length; i++)
        emit(as->code, VPMT_T_PFIX << 4);
    emit_function(as->code, function, operand);
    return true;
}

static bool add_instruction(struct assembler *as, const char *name)
{
    for (const struct mnemonic *row = mnemonics; row < mnemonics + COUNT_OF(mnemonics); row++) {
        if (strcasecmp(row->name, name) != 0)
            continue;
        if (row->form == FUNCTION)
            return add_function(as, row->code);
        if (row->form == SELECTOR)
            emit_function(as->code, VPMT_T_LDC, row->code);
        emit_function(as->code, VPMT_T_OPR, row->form == SELECTOR ? VPMT_T_FPENTRY : row->code);
        return true;
    }
    return fail(as->error, "%s is not an instruction", name);
}

static bool add_data(struct assembler *as, unsigned bytes)
{
    uint32_t value;
    if (!read_sum(as, &value))
        return false;
    for (unsigned i = 0; i < bytes; i++)
        emit(as->code, value >> 8 * i);
    return true;
}

static bool add_statement(struct assembler *as)
{
    struct word word;
    uint32_t value;
    if (!read_word(as, &word))
        return false;
    if (accept(as, ':'))
        return define(as, word.text, (uint32_t)as->code->size);
    if (accept(as, '='))
        return read_sum(as, &value) && define(as, word.text, value);
    if (strcmp(word.text, "byte") == 0 || strcmp(word.text, "word") == 0)
        return add_data(as, word.text[0] == 'b' ? 1 : 4);
    if (strcmp(word.text, "align") != 0)
        return add_instruction(as, word.text);
    while (as->code->size % 4 && !as->code->failed)
        emit(as->code, VPMT_T_PFIX << 4);
    return true;
}

static bool run_pass(struct assembler *as, const char *source)
{
    as->next = source;
    as->function_count = 0;
    as->has_changed = as->is_first_pass;
    buffer_clear(as->code);
    while (!accept(as, '\0'))
        if (!accept(as, '\n') && !accept(as, ';') && !add_statement(as))
            return false;
    as->is_first_pass = false;
    return !as->code->failed || fail_memory(as->error);
}

bool assembler_run(const char *source, struct buffer *code, struct error *error)
{
    struct assembler as = {.code = code, .is_first_pass = true, .error = error};
    bool ok = run_pass(&as, source);
    for (int pass = 1; ok && as.has_changed; pass++)
        ok = pass < MOST_PASSES ? run_pass(&as, source)
                                : fail(error, "a constant is defined by itself");
    names_free(&as.symbols);
    free(as.values.items);
    free(as.lengths.items);
    return ok;
}
