/* Reads a .net file, statement by statement.
 *  file      = {[statement] ["#" comment] line-end}
 *  statement = node | set | link | bus | host | shape | let | for | include | monitor
 *  let       = "let" word "=" expression
 *  for       = "for" word "in" expression ".." expression statement
 *  include   = "include" path
 *  monitor   = "monitor" keys  */
#include "base/text.h"
#include "netdesc/format.h"
#include "netdesc/language/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VARIABLES = 4096, BYTES_IN_A_STEP = 128, MOST_NOTES = 4 };

static bool read_statement(struct reader *reader);
static bool read_file(struct reader *reader, const struct source *source);

static struct word name_of_define(const char *define)
{
    struct word name;
    define += strspn(define, " ");
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(define, "= "), define);
    return name;
}

static bool read_define(struct reader *reader, const char *define, struct value *value)
{
    struct error *error = reader->scanner.error;
    const char *equals = strchr(define, '='), *text = equals ? equals + 1 : "";
    const struct source source = {.path = "-D", .text = text};
    struct scanner scanner = {&source, text, error};
    if (expression_read(&scanner, &reader->variables, VALUE_WHOLE, value) &&
        !*scan_blanks(&scanner))
        return true;
    return fail(error, "-D %s needs a whole number, as in -D %s=16", define,
                name_of_define(define).text);
}

static bool apply_defines(struct reader *reader, const char *name, struct value *value)
{
    const struct net_options *options = reader->options;
    for (size_t i = 0; i < options->define_count; i++)
        if (any_case_equal(name_of_define(options->defines[i]).text, name) &&
            !read_define(reader, options->defines[i], value))
            return false;
    return true;
}

static bool check_defines(struct reader *reader)
{
    for (size_t i = 0; i < reader->options->define_count; i++) {
        const struct word name = name_of_define(reader->options->defines[i]);
        struct suggestion suggestion = {.typed = name.text};
        bool is_declared = false;
        for (size_t n = 0; n < reader->declared.texts.count; n++) {
            is_declared |= any_case_equal(reader->declared.texts.items[n], name.text);
            suggestion_offer(&suggestion, reader->declared.texts.items[n]);
        }
        if (!is_declared)
            return fail(reader->scanner.error, "-D %s: no 'let' in %s declares '%s'%s",
                        reader->options->defines[i], reader->top->path, name.text,
                        text_hint(suggestion.best, "add one, or leave out this -D").text);
    }
    return true;
}

/* A counter may differ from a `let` in letter case alone, as in `for n in 0..N`. */
static bool read_new_name(struct reader *reader, bool is_counter, struct word *name)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scan_blanks(scanner);
    if (!scan_word(scanner, name))
        return scan_expected(scanner, "a name, such as N");
    const struct variable *earlier = variables_find(&reader->variables, name->text);
    if (earlier && (!is_counter || strcmp(earlier->name, name->text) == 0))
        return scan_fail(scanner, at, "'%s' already has a value; choose another name",
                         earlier->name);
    return reader->variables.count < MAX_VARIABLES ||
           scan_fail(scanner, at, "this goes over the limit of 4,096 names; use fewer");
}

static bool read_let(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct word name;
    struct value value;
    if (!read_new_name(reader, false, &name))
        return false;
    if (!scan_sign(scanner, "="))
        return scan_expected(scanner, "'=', as in let N = 8");
    if (!reader_value(reader, VALUE_WHOLE, &value) || !apply_defines(reader, name.text, &value))
        return false;
    const struct variable variable = {names_keep(&reader->declared, name.text), value.whole,
                                      value.uses_counter, value.has_unit};
    return (!reader->declared.failed && array_push(&reader->variables, variable)) ||
           fail_memory(scanner->error);
}

static bool descend(struct reader *reader, const char *at)
{
    return ++reader->depth <= SCAN_MAX_DEPTH ||
           scan_fail(&reader->scanner, at,
                     "loops and includes are nested over the limit of %d levels; check that no "
                     "file includes itself",
                     SCAN_MAX_DEPTH);
}

static bool repeat(struct reader *reader, const char *name, int64_t first, uint64_t count)
{
    struct scanner *scanner = &reader->scanner;
    const char *body = scanner->at;
    const size_t outer_names = reader->variables.count;
    scan_skip_statement(scanner);
    if (!reader_spend(reader, body, count * (1 + (uint64_t)(scanner->at - body) / BYTES_IN_A_STEP)))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        const struct variable counter = {name, first + (int64_t)i, .is_counter = true};
        if (!array_push(&reader->variables, counter))
            return fail_memory(scanner->error);
        scanner->at = body;
        if (!read_statement(reader))
            return reader->depth > SCAN_MAX_DEPTH ? false
                                                  : fail(scanner->error, "%s\nnote: %s is %" PRId64,
                                                         scanner->error->text, name, counter.value);
        reader->variables.count = outer_names;
    }
    return true;
}

static bool read_for(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct word name;
    struct value first, last;
    if (!read_new_name(reader, true, &name))
        return false;
    if (!scan_keyword(scanner, "in"))
        return scan_expected(scanner, "'in', as in for i in 0..7");
    const char *at = scan_blanks(scanner);
    if (!reader_value(reader, VALUE_WHOLE, &first))
        return false;
    if (!scan_sign(scanner, ".."))
        return scan_expected(scanner, "'..', as in for i in 0..7");
    if (!reader_value(reader, VALUE_WHOLE, &last) || !descend(reader, at))
        return false;
    if (scan_is_at_end(scanner))
        return scan_expected(scanner, "the statement to repeat, on the same line");
    const uint64_t count = (uint64_t)CLAMP(last.real - first.real + 1, 0, INT32_MAX);
    const uint64_t outer_repeats = reader->repeats;
    reader->repeats *= count;
    /* Nested loops that multiply to too much are refused now, and not after seconds of work. */
    if ((reader->repeats > NET_MAX_STEPS && !reader_spend(reader, at, reader->repeats)) ||
        !repeat(reader, name.text, first.whole, count))
        return false;
    reader->repeats = outer_repeats;
    reader->depth--;
    return true;
}

static bool open_include(struct reader *reader, const struct source **source)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scan_blanks(scanner);
    buffer_clear(&reader->text);
    if (!scan_text(scanner, "a file's path", &reader->text))
        return false;
    if (!scan_is_at_end(scanner))
        return scan_expected(scanner, "the end of the line (a path with spaces needs quotes)");
    char *path = includes_find(scanner->source->path, reader->text.data, reader->options);
    if (!path)
        return scan_fail(scanner, at,
                         "cannot find %s beside this file; check the path, or name its folder "
                         "with -I",
                         reader->text.data);
    *source = includes_read(&reader->includes, path, scanner->error);
    free(path);
    if (!*source)
        return scan_locate_error(scanner, at);
    return reader->includes.bytes <= NET_MAX_DESCRIPTION ||
           scan_fail(scanner, at,
                     "with this, the description is over the limit of 64 MB; use loops or "
                     "shapes, and check that no file includes itself");
}

static bool read_include(struct reader *reader)
{
    const char *at = scan_blanks(&reader->scanner);
    const struct source *source;
    if (!descend(reader, at) || !open_include(reader, &source))
        return false;
    const struct scanner outer = reader->scanner;
    const unsigned depth = reader->depth;
    if (!read_file(reader, source))
        return depth > MOST_NOTES || source == outer.source
                   ? false
                   : fail(outer.error, "%s\nnote: included from %s:%zu", outer.error->text,
                          outer.source->path, source_line(outer.source, at));
    reader->scanner = outer;
    reader->depth--;
    return true;
}

static bool read_monitor(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    const struct source_position *earlier = &reader->monitor_line;
    const char *at = scanner->at - strlen("monitor");
    if (earlier->source)
        return scan_fail(scanner, at, "there is already a monitor line, at %s:%zu; remove one",
                         earlier->source->path, source_line(earlier->source, earlier->at));
    reader->monitor_line = (struct source_position){scanner->source, at};
    if (!reader_keys(reader, ON_MONITOR))
        return false;
    reader->net->monitor = reader->keys.monitor;
    return true;
}

static const struct statement {
    const char *keyword;
    bool (*read)(struct reader *reader);
} statements[] = {{"link", reader_link},     {"node", reader_node},     {"set", reader_set},
                  {"for", read_for},         {"let", read_let},         {"host", reader_host},
                  {"include", read_include}, {"monitor", read_monitor}, {"bus", reader_bus}};

static bool fail_unknown_statement(struct scanner *scanner)
{
    const char *at = scanner->at;
    struct word word;
    if (!scan_word(scanner, &word))
        return scan_expected(scanner, "a statement such as node or link, or # for a comment");
    struct suggestion suggestion = {.typed = word.text};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        suggestion_offer(&suggestion, statements[i].keyword);
    for (size_t i = 0; reader_shape_keyword(i); i++)
        suggestion_offer(&suggestion, reader_shape_keyword(i));
    if (scan_sign(scanner, "="))
        return scan_fail(scanner, at,
                         "'%s' starts no statement; put 'let' before it, or end the line above "
                         "with \\ to continue that",
                         word.text);
    return scan_fail(scanner, at, "there is no statement '%s'%s", word.text,
                     text_hint(suggestion.best, "use node, link, bus, host, set, let, for, "
                                                "include, monitor, or a shape such as mesh or ring")
                         .text);
}

static bool read_statement(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (scan_keyword(scanner, statements[i].keyword))
            return statements[i].read(reader) &&
                   (scan_is_at_end(scanner) || scan_expected(scanner, "the end of the line"));
    for (size_t i = 0; reader_shape_keyword(i); i++)
        if (scan_keyword(scanner, reader_shape_keyword(i)))
            return reader_shape(reader, i);
    return fail_unknown_statement(scanner);
}

static bool read_file(struct reader *reader, const struct source *source)
{
    reader->scanner.source = source;
    reader->scanner.at = source->text;
    do
        if (!scan_is_at_end(&reader->scanner) &&
            !(scan_check_encoding(reader->scanner) && read_statement(reader)))
            return false;
    while (scan_next_line(&reader->scanner));
    return true;
}

bool reader_run(struct reader *reader, struct net *net, const struct source *source,
                const struct net_options *options, struct error *error)
{
    *reader = (struct reader){.scanner.error = error,
                              .net = net,
                              .options = options,
                              .top = source,
                              .includes.bytes = source->saved.size,
                              .repeats = 1};
    if (!read_file(reader, source) || !check_defines(reader))
        return false;
    if (net->nodes.count == 0)
        return source_fail(source, source->text, error,
                           "there are no nodes; declare one, as in: node root program=main.c");
    pool_finish(&reader->pool, net);
    return reader_finish_buses(reader) && reader_arrange_shapes(reader);
}

void reader_free(struct reader *reader)
{
    includes_free(&reader->includes);
    free(reader->variables.items);
    free(reader->programs.items);
    free(reader->groups.items);
    free(reader->floating.items);
    free(reader->buses.items);
    free(reader->origins.items);
    free(reader->merged.parameters.items);
    names_free(&reader->declared);
    names_free(&reader->warned);
    names_free(&reader->typed_programs);
    names_free(&reader->group_names);
    names_free(&reader->bus_names);
    any_case_free(&reader->node_spellings);
    any_case_free(&reader->group_spellings);
    any_case_free(&reader->bus_spellings);
    pool_free(&reader->pool);
    net_free_settings(&reader->given);
    buffer_free(&reader->name);
    buffer_free(&reader->text);
}

/* Goes by the first statement. A .cfs may also begin with "node", but then has a bracket or a
 * ";". */
bool language_recognises(const struct source *source)
{
    struct scanner scanner = {.source = source, .at = source->text};
    while (scan_is_at_end(&scanner)) {
        scan_skip_statement(&scanner);
        if (!scan_next_line(&scanner))
            return false;
    }
    /* The INMOS languages declare nodes too, and end with one of these. */
    const char end = scanner.at[strcspn(scanner.at, ";:#\"\n")];
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (scan_keyword(&scanner, statements[i].keyword))
            return !scan_sign(&scanner, "(") && end != ';' && end != ':';
    return false;
}

bool language_load(struct net *net, const struct source *source, const struct net_options *options,
                   struct error *error)
{
    struct reader reader;
    bool ok = reader_run(&reader, net, source, options, error);
    net->monitor.is_on |= options->add_monitor;
    ok = ok && reader_check_reserves(&reader);
    reader_free(&reader);
    return ok;
}
