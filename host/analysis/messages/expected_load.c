/* Reads the file that --expect names.
 * line = [node (" " | "," | ";" | "->" | "<-" | "<->" | "--") node] ["#" comment]
 * A node is a name, in quotes or not, or an id. A header may say which columns hold the nodes. */
#include "host/analysis/messages/expected.h"

#include "base/any_case.h"
#include "base/file.h"
#include "base/source.h"
#include "base/text.h"
#include "base/units.h"
#include "netdesc/formats/load.h"

#include <stdlib.h>
#include <string.h>

#define DELIMITERS "\t,;|"
#define SEPARATORS " " DELIMITERS
#define NO_COLUMN SIZE_MAX

struct reader {
    const struct run *run;
    struct names names;
    ARRAY(uint32_t) nodes; /* by the name's number, less 1 */
    struct any_case_index any_case;
    struct source source;
    const char *at;
    struct buffer word;
    bool has_header;               /* then further columns are allowed */
    size_t from_column, to_column; /* as the header has them */
    pair_list *pairs;
    struct link_index *buses;
    struct error *error;
};

#define reader_fail(reader, at, ...)                                                               \
    source_fail(&(reader)->source, at, (reader)->error, __VA_ARGS__)

enum arrow { ARROW_BOTH, ARROW_RIGHT, ARROW_LEFT };

static const struct {
    const char *text;
    enum arrow arrow;
} arrows[] = {{"<->", ARROW_BOTH}, {"-->", ARROW_RIGHT}, {"->", ARROW_RIGHT}, {"<-", ARROW_LEFT},
              {"--", ARROW_BOTH},  {"→", ARROW_RIGHT},   {"←", ARROW_LEFT},   {"↔", ARROW_BOTH}};

/* The length of the arrow at `at`, or 0. */
static size_t match_arrow(const char *at, enum arrow *arrow)
{
    for (size_t i = 0; i < COUNT_OF(arrows); i++) {
        if (text_starts_with(at, arrows[i].text)) {
            *arrow = arrows[i].arrow;
            return strlen(arrows[i].text);
        }
    }
    return 0;
}

static bool index_names(struct reader *reader)
{
    for (uint32_t node = 0; node < reader->run->nodes.count; node++)
        if (names_add(&reader->names, reader->run->nodes.items[node].name) > reader->nodes.count &&
            !array_push(&reader->nodes, node))
            return false;
    return !reader->names.failed;
}

static uint32_t find_name(struct reader *reader, const char *name)
{
    const uint32_t number = any_case_find(&reader->any_case, &reader->names, name);
    return number > 0 && number <= reader->nodes.count ? reader->nodes.items[number - 1] : NET_NONE;
}

/* Skips separators first. */
static bool is_at_line_end(struct reader *reader)
{
    reader->at += strspn(reader->at, SEPARATORS);
    return strchr("#\n", *reader->at);
}

static const char *read_word(struct reader *reader)
{
    enum arrow arrow;
    buffer_clear(&reader->word);
    if (*reader->at != '"') {
        while (!strchr(SEPARATORS "#\n", *reader->at) && !match_arrow(reader->at, &arrow))
            buffer_add(&reader->word, reader->at++, 1);
        return buffer_text(&reader->word);
    }
    for (reader->at++; !strchr("\n", *reader->at); buffer_add(&reader->word, reader->at++, 1))
        if (*reader->at == '"' && *++reader->at != '"')
            break;
    return buffer_text(&reader->word);
}

/* Our own CSV puts an apostrophe before a name that looks like a formula. */
static uint32_t find_written_name(struct reader *reader, const char *word)
{
    const uint32_t node = find_name(reader, text_skip_csv_guard(word));
    return node != NET_NONE ? node : find_name(reader, word);
}

/* A spreadsheet does not quote a name for its spaces. */
static bool read_plain_cell(struct reader *reader, uint32_t *node)
{
    size_t size = strcspn(reader->at, DELIMITERS "\n");
    while (size > 0 && reader->at[size - 1] == ' ')
        size--;
    buffer_clear(&reader->word);
    buffer_add(&reader->word, reader->at, size);
    *node = find_written_name(reader, buffer_text(&reader->word));
    reader->at += *node != NET_NONE ? size : 0;
    return *node != NET_NONE;
}

static bool read_node(struct reader *reader, uint32_t *node)
{
    const bool is_absent = is_at_line_end(reader);
    if (reader->has_header && !is_absent && *reader->at != '"' && read_plain_cell(reader, node))
        return true;
    const char *start = reader->at, *word = read_word(reader);
    if (is_absent || !*word)
        return reader_fail(reader, start,
                           "a node is missing; write a pair as 'a b', 'a,b' or 'a -> b'");
    if (!source_check(&reader->source, start, (size_t)(reader->at - start), reader->error))
        return false;
    *node = find_written_name(reader, word);
    int64_t id;
    if (*node == NET_NONE && parse_integer(word, &id, reader->error) && id >= 0 &&
        (uint64_t)id < reader->run->nodes.count)
        *node = (uint32_t)id;
    if (*node != NET_NONE)
        return true;
    struct suggestion suggestion = {.typed = word};
    for (size_t i = 0; i < reader->run->nodes.count; i++)
        suggestion_offer(&suggestion, reader->run->nodes.items[i].name);
    if (suggestion.best)
        return reader_fail(reader, start, "the run has no node '%s'; did you mean '%s'?", word,
                           suggestion.best);
    return reader_fail(reader, start,
                       "the run has no node '%s'; give a name such as '%s', or an id from 0 to %zu",
                       word, reader->run->nodes.items[0].name, reader->run->nodes.count - 1);
}

/* Moves to the start of the line's next cell; false if there is none. */
static bool next_cell(struct reader *reader, const char *line)
{
    const bool is_delimited = strcspn(line, DELIMITERS "\n") < strcspn(line, "\n");
    read_word(reader);
    reader->at += strcspn(reader->at, is_delimited ? DELIMITERS "#\n" : " #\n");
    if (strchr("#\n", *reader->at))
        return false;
    reader->at += 1 + strspn(reader->at + 1, " ");
    return true;
}

static size_t find_column(struct reader *reader, const char *line, const char *const *headings)
{
    reader->at = line;
    for (size_t column = 0;; column++) {
        const char *start = reader->at, *word = read_word(reader);
        for (const char *const *heading = headings; *heading; heading++)
            if (any_case_equal(word, *heading) && find_name(reader, word) == NET_NONE)
                return column;
        reader->at = start;
        if (!next_cell(reader, line))
            return NO_COLUMN;
    }
}

static bool read_header(struct reader *reader, const char *line)
{
    static const char *const from[] = {"from", "sender", "source", "src", NULL};
    static const char *const to[] = {"to",  "receiver", "destination", "dest",
                                     "dst", "target",   NULL};
    reader->from_column = find_column(reader, line, from);
    reader->to_column = find_column(reader, line, to);
    reader->has_header = reader->from_column != NO_COLUMN;
    const bool has_arrow = line[strcspn(line, ">\n")] == '>'; /* which is no column */
    if (reader->has_header && (reader->to_column == NO_COLUMN || has_arrow))
        reader->to_column = reader->from_column + 1;
    return reader->has_header;
}

static bool read_cell(struct reader *reader, const char *line, size_t column, uint32_t *node)
{
    reader->at = line;
    while (column > 0 && next_cell(reader, line))
        column--;
    if (strchr(DELIMITERS, *reader->at))
        return reader_fail(reader, reader->at, "a node is missing; fill this cell in");
    return read_node(reader, node);
}

static bool add_pair(struct reader *reader, struct pair pair)
{
    return array_push(reader->pairs, pair) || fail_memory(reader->error);
}

static bool read_line(struct reader *reader)
{
    const char *line = reader->at + strspn(reader->at, " ");
    const bool is_at_top = reader->pairs->count == 0 && !reader->has_header;
    /* A spreadsheet may name its delimiter first. */
    if (is_at_line_end(reader) ||
        (is_at_top && (strncmp(line, "sep=", 4) == 0 || read_header(reader, line))))
        return true;
    uint32_t first, second;
    if (reader->has_header && (reader->from_column != 0 || reader->to_column != 1))
        return read_cell(reader, line, reader->from_column, &first) &&
               read_cell(reader, line, reader->to_column, &second) &&
               add_pair(reader, (struct pair){first, second, false});
    enum arrow arrow = reader->has_header ? ARROW_RIGHT : ARROW_BOTH;
    reader->at = line;
    if (!read_node(reader, &first))
        return false;
    reader->at += strspn(reader->at, SEPARATORS);
    reader->at += match_arrow(reader->at, &arrow);
    if (!read_node(reader, &second))
        return false;
    if (!is_at_line_end(reader) && !reader->has_header)
        return source_check(&reader->source, reader->at, 1, reader->error) &&
               reader_fail(reader, reader->at,
                           "there is more after the pair; give each pair its own line");
    return add_pair(reader, arrow == ARROW_LEFT
                                ? (struct pair){second, first, false}
                                : (struct pair){first, second, arrow == ARROW_BOTH});
}

static bool read_list(struct reader *reader, const char *path)
{
    if (!source_read(&reader->source, path, NET_MAX_DESCRIPTION, reader->error))
        return false;
    bool ok = true;
    for (reader->at = reader->source.text; ok && *reader->at; reader->at += *reader->at == '\n') {
        ok = read_line(reader);
        reader->at += strcspn(reader->at, "\n");
    }
    source_free(&reader->source);
    return ok;
}

/* Turns an end in the description into one in the run. */
static bool find_end(struct reader *reader, const struct net *net, const char *path,
                     struct net_end *end)
{
    const char *name = net->nodes.items[end->node].name;
    end->node = find_name(reader, name);
    return end->node != NET_NONE ||
           fail(reader->error,
                "%s links '%s', but the run has no such node; give this run's description", path,
                name);
}

/* Frees the net. */
static bool take_links(struct reader *reader, struct net *net, const char *path)
{
    bool ok = true;
    reader->pairs->count = 0;
    for (size_t i = 0; ok && i < net->wires.count; i++) {
        struct net_wire wire = net->wires.items[i];
        ok = find_end(reader, net, path, &wire.a) && find_end(reader, net, path, &wire.b) &&
             add_pair(reader, (struct pair){wire.a.node, wire.b.node, true});
    }
    for (uint32_t bus = 0; bus < net->buses.count; bus++) {
        for (size_t i = 0; ok && i < net->buses.items[bus].end_count; i++) {
            struct net_end end = net->bus_ends.items[net->buses.items[bus].first_end + i];
            ok = find_end(reader, net, path, &end) &&
                 (link_index_set(reader->buses, end.node, end.link, LINK_BUS, bus) ||
                  fail_memory(reader->error));
        }
    }
    net_free(net);
    return ok;
}

static bool read_either(struct reader *reader, const char *path, const struct net_options *options)
{
    struct net net;
    if (path_has_extension(path, ".net") || path_has_extension(path, ".cfs") ||
        path_has_extension(path, ".pgm"))
        return net_load(&net, path, options, reader->error) && take_links(reader, &net, path);
    /* If it is neither, the error is that of the list. */
    struct error ignored;
    return read_list(reader, path) ||
           (net_load(&net, path, options, &ignored) && take_links(reader, &net, path));
}

bool expected_load(struct expected *expected, const char *path, const struct run *run,
                   const struct net_options *options, struct error *error)
{
    *expected = (struct expected){0};
    struct reader reader = {
        .run = run, .pairs = &expected->pairs, .buses = &expected->buses, .error = error};
    const bool ok =
        (index_names(&reader) || fail_memory(error)) && read_either(&reader, path, options);
    if (ok && expected->pairs.count == 0 && expected->buses.nodes.count == 0)
        warn(options->warnings, "%s holds no pair, so all that talked are unexpected", path);
    names_free(&reader.names);
    any_case_free(&reader.any_case);
    buffer_free(&reader.word);
    free(reader.nodes.items);
    return ok;
}

void expected_free(struct expected *expected)
{
    free(expected->pairs.items);
    link_index_free(&expected->buses);
}
