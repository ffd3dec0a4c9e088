/* Reads the map that icollect writes.
 * The lines of a map that matter:
 *     Memory map for 'NAME' processor 1 T800
 *     Connect HOST to processor 0 link 0
 *     Connect processor 1 link 1 to processor 0 link 2 */
#include "netdesc/inmos/listing/map.h"

#include "netdesc/format.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 12 };

struct words {
    const char *items[MOST_WORDS];
    size_t count;
};

static struct words split(char *line)
{
    struct words words = {.count = 0};
    for (char *word; words.count < MOST_WORDS && (word = strtok_r(line, " \t", &line));)
        words.items[words.count++] = word;
    return words;
}

static bool has_word(const struct words *words, size_t index, const char *text)
{
    return index < words->count && strcmp(words->items[index], text) == 0;
}

static bool has_number(const struct words *words, size_t index, unsigned long *number)
{
    char *end = NULL;
    *number = index < words->count ? strtoul(words->items[index], &end, 10) : 0;
    return end && !*end;
}

static bool is_heading(const struct words *words)
{
    return has_word(words, 0, "memory") && has_word(words, 1, "map") && has_word(words, 2, "for");
}

bool icollect_recognises(const struct source *source)
{
    for (struct rows rows = {.source = source}; rows_next(&rows);) {
        const struct words words = split(rows.lower);
        if (is_heading(&words))
            return true;
    }
    return false;
}

static bool has_node_number(const struct words *words, unsigned long *number)
{
    return has_word(words, words->count - 3, "processor") &&
           has_number(words, words->count - 2, number);
}

static struct phrase node_name(const struct rows *rows, unsigned long number)
{
    const char *open = strchr(rows->line, '\''), *close = strrchr(rows->line, '\'');
    return open && close > open + 1 ? phrase("%.*s", (int)(close - open - 1), open + 1)
                                    : phrase("p[%lu]", number);
}

bool icollect_names_node(const struct rows *rows, struct phrase *name)
{
    char lower[sizeof rows->lower];
    const struct words words = split(memcpy(lower, rows->lower, sizeof lower));
    unsigned long number;
    if (!is_heading(&words) || !has_node_number(&words, &number))
        return false;
    *name = node_name(rows, number);
    return true;
}

static bool read_node(struct rows *rows, const struct words *words)
{
    unsigned long number;
    if (!has_node_number(words, &number))
        return rows_fail(rows, "expected a line like: Memory map for 'root' processor 0 T800");
    return rows_add_node(rows, number, node_name(rows, number).text, words->items[words->count - 1],
                         0);
}

/* Moves *at past one end. An edge has the node NET_NONE. */
static bool read_end(struct rows *rows, const struct words *words, size_t *at, struct net_end *end)
{
    unsigned long number, link;
    if (has_word(words, *at, "processor") && has_number(words, *at + 1, &number) &&
        has_word(words, *at + 2, "link") && has_number(words, *at + 3, &link)) {
        *at += 4;
        return rows_find_end(rows, number, link, end);
    }
    if (*at >= words->count || has_word(words, *at, "processor"))
        return rows_fail(rows,
                         "expected a line like: Connect processor 1 link 1 to processor 0 link 2");
    *end = (struct net_end){has_word(words, *at, "host") ? NET_HOST : NET_NONE, NET_NONE};
    while (*at < words->count && !has_word(words, *at, "to"))
        ++*at;
    return true;
}

static bool read_connection(struct rows *rows, const struct words *words)
{
    struct net_end a, b;
    size_t at = 1;
    if (!read_end(rows, words, &at, &a))
        return false;
    at++;
    if (!read_end(rows, words, &at, &b))
        return false;
    if (a.node < NET_HOST && b.node < NET_HOST)
        return rows_connect(rows, a, b);
    return MAX(a.node, b.node) != NET_HOST || a.node == b.node ||
           rows_connect_host(rows, a.node == NET_HOST ? b : a);
}

bool icollect_load(struct net *net, const struct source *source, const struct net_options *options,
                   struct error *error)
{
    (void)options;
    struct rows rows = {.source = source, .net = net, .error = error};
    bool ok = true, has_connections = false;
    while (ok && rows_next(&rows) && (ok = rows_check_encoding(&rows, "processor"))) {
        const struct words words = split(rows.lower);
        if (is_heading(&words))
            ok = read_node(&rows, &words);
        else if (has_word(&words, 0, "connect"))
            ok = has_connections = read_connection(&rows, &words);
    }
    id_map_free(&rows.nodes);
    net->is_renumbered = true;
    if (ok && (net->nodes.count == 0 || (net->nodes.count > 1 && !has_connections)))
        return fail(error, "%s lists no %s; give the whole map that 'icollect -p' writes",
                    source->path, net->nodes.count ? "connections" : "processor");
    return ok;
}
