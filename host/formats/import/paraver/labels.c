#include "host/formats/import/paraver/labels.h"

#include "base/any_case.h"
#include "base/file.h"
#include "base/source.h"
#include "base/text.h"
#include "base/units.h"
#include "host/formats/import/paraver/paraver.h"
#include "netdesc/net.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LARGEST_FILE (256U << 20)
#define BLANKS " \t"

struct label *labels_at(struct labels *labels, uint64_t list, uint64_t number)
{
    struct hash_search search = {.hash = hash_of_number(number + (list << 40))};
    for (uint32_t found; (found = hash_next(&labels->index, &search));) {
        struct label *label = &labels->all.items[found - 1];
        if (label->list == list && label->number == number)
            return label;
    }
    const bool has_room =
        array_reserve(&labels->all, labels->all.count + 1) && hash_add(&labels->index, search.hash);
    struct label *label = has_room ? &labels->all.items[labels->all.count++] : &labels->spare;
    *label = (struct label){list, number, "", .colour = NET_NONE};
    labels->failed |= !has_room;
    return label;
}

void labels_free(struct labels *labels)
{
    free(labels->all.items);
    hash_free(&labels->index);
    names_free(&labels->texts);
}

struct path paraver_companion(const char *path, const char *extension)
{
    const size_t cut = path_has_extension(path, ".prv.gz") ? strlen(".prv.gz")
                       : path_has_extension(path, ".prv")  ? strlen(".prv")
                                                           : 0;
    return path_printf("%.*s%s", (int)(strlen(path) - cut), path, extension);
}

enum section { IN_NOTHING, IN_OTHER, IN_STATES, IN_COLOURS, IN_TYPES, IN_VALUES, IN_THREADS };

struct parser {
    struct labels *labels;
    enum section section;
    uint32_t lists;            /* of values, so far */
    ARRAY(uint64_t) types;     /* of this EVENT_TYPE */
    ARRAY(const char *) names; /* the lines of LEVEL THREAD */
};

static bool take_word(const char **at, const char *word)
{
    const size_t length = strcspn(*at, BLANKS);
    if (length != strlen(word) || strncasecmp(*at, word, length) != 0)
        return false;
    *at += length + strspn(*at + length, BLANKS);
    return true;
}

static bool take_number(const char **at, uint64_t *number)
{
    char *end;
    *number = strtoull(*at, &end, 10);
    const bool is_number = end > *at && (!*end || strchr(BLANKS "{", *end));
    if (is_number)
        *at = end + strspn(end, BLANKS);
    return is_number;
}

static bool take_colour(const char *at, uint32_t *colour)
{
    uint32_t sum = 0;
    for (const char *mark = "{,,"; *mark; mark++) {
        char *end;
        const unsigned long part = *at == *mark ? strtoul(at + 1, &end, 10) : 256;
        if (part > 255 || end == at + 1)
            return false;
        sum = sum << 8 | (uint32_t)part;
        at = end + strspn(end, BLANKS);
    }
    *colour = sum;
    return true;
}

static bool read_heading(struct parser *parser, const char *at)
{
    uint64_t precision = 0;
    const bool is_in_type = parser->section == IN_TYPES || parser->section == IN_VALUES;
    const bool has_values = is_in_type && take_word(&at, "VALUES");
    if (has_values || (is_in_type && take_word(&at, "PRECISION") && take_number(&at, &precision))) {
        for (size_t i = 0; i < parser->types.count; i++) {
            struct label *type = labels_at(parser->labels, LIST_TYPES, parser->types.items[i]);
            if (has_values)
                type->values = LIST_FIRST_VALUES + parser->lists;
            else
                type->precision = (uint32_t)precision;
        }
        parser->section = has_values ? IN_VALUES : parser->section;
        return true;
    }
    const bool was_in_other = parser->section == IN_OTHER;
    if (at[strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_")])
        return was_in_other; /* an option, or else no heading at all */
    parser->section = take_word(&at, "STATES")         ? IN_STATES
                      : take_word(&at, "STATES_COLOR") ? IN_COLOURS
                      : take_word(&at, "EVENT_TYPE")   ? IN_TYPES
                                                       : IN_OTHER;
    parser->types.count = 0;
    parser->lists++;
    return parser->section != IN_OTHER || was_in_other || strchr(at, '_');
}

static bool read_pcf_line(struct parser *parser, const char *at)
{
    struct labels *labels = parser->labels;
    uint64_t number, list = LIST_STATES;
    if (!*at || *at == '#')
        return true;
    if (!take_number(&at, &number))
        return read_heading(parser, at);
    switch (parser->section) {
    case IN_STATES:
        break;
    case IN_COLOURS:
        return take_colour(at, &labels_at(labels, LIST_STATES, number)->colour);
    case IN_TYPES:
        if (!take_number(&at, &number)) /* the first was a gradient's */
            return false;
        labels->failed |= !array_push(&parser->types, number);
        list = LIST_TYPES;
        break;
    case IN_VALUES:
        list = LIST_FIRST_VALUES + parser->lists;
        break;
    default:
        return parser->section == IN_OTHER;
    }
    labels_at(labels, list, number)->text = names_keep(&labels->texts, at);
    return true;
}

static bool read_row_line(struct parser *parser, const char *line)
{
    const char *at = line;
    if (take_word(&at, "LEVEL") && strcasestr(at, "SIZE")) {
        parser->section = take_word(&at, "THREAD") ? IN_THREADS : IN_OTHER;
        return true;
    }
    if (parser->section == IN_THREADS)
        parser->labels->failed |=
            !array_push(&parser->names, names_keep(&parser->labels->texts, line));
    return parser->section != IN_NOTHING || !*line || *line == '#';
}

static void read_lines(struct parser *parser, const struct source *source,
                       bool (*read_line)(struct parser *, const char *),
                       const struct warnings *warnings)
{
    struct buffer line = {0};
    const char *malformed = NULL;
    size_t bad_count = 0, first_bad = 0, number = 1;
    parser->section = IN_NOTHING;
    for (const char *at = source->text; *at; number++) {
        const char *const end = strchrnul(at, '\n'), *last = end;
        for (at += strspn(at, BLANKS); last > at && isblank((unsigned char)last[-1]);)
            last--;
        if (!malformed && *at != '#')
            malformed = text_find_malformed(at, (size_t)(last - at));
        buffer_clear(&line);
        buffer_add(&line, at, (size_t)(last - at));
        if (!read_line(parser, buffer_text(&line)) && bad_count++ == 0)
            first_bad = number;
        at = *end ? end + 1 : end;
    }
    if (malformed)
        source_warn(source, malformed, warnings, "names will show a '?' where " SOURCE_NOT_UTF8);
    if (bad_count)
        warn(warnings, "%s:%zu: cannot read this line (%zu in all), so names may be missing",
             source->path, first_bad, bad_count);
    parser->labels->failed |= line.failed;
    buffer_free(&line);
}

static void read_file(struct parser *parser, const char *trace_path, const char *extension,
                      bool (*read_line)(struct parser *, const char *),
                      const struct warnings *warnings)
{
    char *path = any_case_path(paraver_companion(trace_path, extension).text);
    struct source source;
    struct error error;
    if (path && source_read(&source, path, LARGEST_FILE, &error)) {
        read_lines(parser, &source, read_line, warnings);
        source_free(&source);
    } else if (path) {
        warn(warnings, "going on without the names in %s: %s", path, error.text);
    }
    free(path);
}

/* An empty line stands for a thread only if there are too few names without it. */
static void name_threads(const struct parser *parser, const char *trace_path, size_t thread_count,
                         const struct warnings *warnings)
{
    size_t count = 0, thread = 0;
    for (size_t i = 0; i < parser->names.count; i++)
        count += *parser->names.items[i] != '\0';
    for (size_t i = 0; i < parser->names.count; i++)
        if (*parser->names.items[i] || count < thread_count)
            labels_at(parser->labels, LIST_THREADS, thread++)->text = parser->names.items[i];
    if (count > 0 && count != thread_count)
        warn(warnings, "%s has %zu thread%s, but its .row names %zu; check that they go together",
             trace_path, thread_count, plural(thread_count), count);
}

void labels_load(struct labels *labels, const char *trace_path, size_t thread_count,
                 const struct warnings *warnings)
{
    struct parser parser = {.labels = labels};
    read_file(&parser, trace_path, ".pcf", read_pcf_line, warnings);
    read_file(&parser, trace_path, ".row", read_row_line, warnings);
    name_threads(&parser, trace_path, thread_count, warnings);
    labels->failed |= labels->texts.failed;
    free(parser.types.items);
    free((void *)parser.names.items);
}
