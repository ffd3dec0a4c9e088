/* Reads the statements that declare and change nodes.
 *  node = "node" name keys
 *  set  = "set" name keys
 *  name = (letters | quoted) {"[" expression {"," expression} "]"}  */
#include "base/text.h"
#include "netdesc/language/reader.h"
#include "netdesc/layout/positions.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* By hand, since printf would take a third of the time that a large mesh needs. */
static void add_subscript(struct buffer *name, int64_t index)
{
    char text[24], *end = text + sizeof text, *at = end;
    uint64_t rest = index < 0 ? 0 - (uint64_t)index : (uint64_t)index;
    *--at = ']';
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (index < 0)
        *--at = '-';
    *--at = '[';
    buffer_add(name, at, (size_t)(end - at));
}

static bool read_stem(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    const char *start = scan_blanks(scanner);
    buffer_clear(&reader->name);
    if (scan_is_quote(*start)) {
        if (!scan_text(scanner, "a node's name", &reader->name))
            return false;
    } else {
        while (scan_is_letter(*scanner->at) || (*scanner->at == '-' && scanner->at > start))
            scanner->at++;
        buffer_add(&reader->name, start, (size_t)(scanner->at - start));
        if (scanner->at == start || *scanner->at == '=') {
            scanner->at = start;
            return scan_expected(scanner, "a node's name");
        }
    }
    return reader->name.size <= SCAN_MAX_WORD ||
           scan_fail(scanner, start, "this name is over the limit of %d bytes; shorten it",
                     SCAN_MAX_WORD);
}

/* In a declaration, subscripts up to the last that holds a loop's counter pick out one element,
 * so that `for i in 0..7 node w[i]` means what it seems to. */
bool reader_name(struct reader *reader, struct extent *extent)
{
    struct scanner *scanner = &reader->scanner;
    struct extent subscripts = {0};
    size_t named = 0;
    if (!read_stem(reader))
        return false;
    while (scan_sign(scanner, "[")) {
        do {
            struct value value;
            if (subscripts.count == COUNT_OF(subscripts.sizes))
                return scan_fail(scanner, scanner->at, "a name may have %zu subscripts at most",
                                 subscripts.count);
            if (!reader_value(reader, VALUE_WHOLE, &value))
                return false;
            subscripts.sizes[subscripts.count++] = value.whole;
            named = !extent || value.uses_counter ? subscripts.count : named;
        } while (scan_sign(scanner, ","));
        if (!scan_sign(scanner, "]"))
            return scan_expected(scanner, "']'");
    }
    for (size_t i = 0; i < subscripts.count; i++) {
        if (i < named)
            add_subscript(&reader->name, subscripts.sizes[i]);
        else
            extent->sizes[extent->count++] = subscripts.sizes[i];
    }
    return !reader->name.failed || fail_memory(scanner->error);
}

static const struct group *find_group(struct reader *reader, const char *name)
{
    const uint32_t number = any_case_find(&reader->group_spellings, &reader->group_names, name);
    return number ? &reader->groups.items[number - 1] : NULL;
}

static bool fail_unknown_node(struct reader *reader, const char *at)
{
    const struct net *net = reader->net;
    const char *name = reader->name.data, *subscript = name + strcspn(name, "[");
    struct word stem;
    snprintf(stem.text, sizeof stem.text, "%.*s", (int)(subscript - name), name);
    const struct group *group = find_group(reader, stem.text);
    if (group)
        return scan_fail(&reader->scanner, at, "there is no node '%s'; name one from %s to %s",
                         name, net->nodes.items[group->first].name,
                         net->nodes.items[group->first + group->count - 1].name);
    if (any_case_find(&reader->bus_spellings, &reader->bus_names, name))
        return scan_fail(&reader->scanner, at,
                         "'%s' is a bus, not a node; give its ends and keys in a bus statement",
                         name);
    for (size_t i = 0, size = strlen(name); i < net->nodes.count; i++)
        if (strncmp(net->nodes.items[i].name, name, size) == 0 &&
            net->nodes.items[i].name[size] == '[')
            return scan_fail(
                &reader->scanner, at,
                "'%s' is not a whole array that one statement declared; name its nodes, "
                "such as %s, one by one or in a loop",
                name, net->nodes.items[i].name);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < net->nodes.count; i++)
        suggestion_offer(&suggestion, net->nodes.items[i].name);
    return scan_fail(&reader->scanner, at, "there is no node '%s'%s", name,
                     text_hint(suggestion.best, "declare it above this line").text);
}

bool reader_find_node(struct reader *reader, const char *at, uint32_t *node)
{
    *node = any_case_find(&reader->node_spellings, &reader->net->node_names, reader->name.data) - 1;
    return *node != NET_NONE || fail_unknown_node(reader, at);
}

bool reader_find_nodes(struct reader *reader, const char *at, struct group *nodes)
{
    const char *name = reader->name.data;
    const struct group *group =
        net_find_node(reader->net, name) == NET_NONE ? find_group(reader, name) : NULL;
    *nodes = group ? *group : (struct group){.count = 1};
    return group || reader_find_node(reader, at, &nodes->first);
}

static bool count_nodes(struct reader *reader, const char *at, const struct extent *extent,
                        uint32_t *count)
{
    uint64_t total = 1;
    for (size_t i = 0; i < extent->count; i++) {
        if (extent->sizes[i] < 1)
            return scan_fail(&reader->scanner, at, "a size of '%s' is %" PRId64 "; give 1 or more",
                             reader->name.data, extent->sizes[i]);
        total = MIN(total * (uint64_t)MIN(extent->sizes[i], INT32_MAX), INT32_MAX);
    }
    *count = (uint32_t)total;
    return reader->net->nodes.count + total <= NET_MAX_NODES ||
           scan_fail(&reader->scanner, at,
                     "this goes over the limit of 1,048,576 nodes; use a smaller network");
}

static bool add_group(struct reader *reader, const char *at, uint32_t count)
{
    const uint32_t number = names_add(&reader->group_names, reader->name.data);
    if (number && number <= reader->groups.count)
        return scan_fail(&reader->scanner, at,
                         "there are already nodes named '%s'; choose another name",
                         reader->name.data);
    const struct group group = {.first = (uint32_t)reader->net->nodes.count, .count = count};
    return (number && array_push(&reader->groups, group)) || fail_memory(reader->scanner.error);
}

static bool add_element(struct reader *reader, const char *at, const struct extent *extent,
                        uint32_t index, uint32_t count)
{
    struct error *error = reader->scanner.error;
    for (size_t i = 0; i < extent->count; i++) {
        count /= (uint32_t)extent->sizes[i];
        add_subscript(&reader->name, index / count % extent->sizes[i]);
    }
    uint32_t settings;
    if (reader->name.failed || !pool_take(&reader->pool, reader->net, &reader->merged, &settings) ||
        !array_push(&reader->origins, (struct source_position){reader->scanner.source, at}))
        return fail_memory(error);
    return net_add_node(reader->net, reader->name.data, settings, error) ||
           scan_locate_error(&reader->scanner, at);
}

bool reader_declare(struct reader *reader, const char *at, const struct extent *extent)
{
    const struct net_settings defaults = net_default_settings();
    const size_t stem = reader->name.size;
    const uint32_t columns = extent->count ? (uint32_t)extent->sizes[extent->count - 1] : 1;
    uint32_t count;
    if (!scan_is_quote(*at) && strcasecmp(reader->name.data, "host") == 0)
        return scan_fail(&reader->scanner, at,
                         "'host' is the computer that collects the logs; choose another name");
    if (!count_nodes(reader, at, extent, &count) || !reader_apply_keys(reader, &defaults) ||
        (extent->count > 0 && !add_group(reader, at, count)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        reader->name.data[reader->name.size = stem] = '\0';
        if (!add_element(reader, at, extent, i, count))
            return false;
        struct net_node *node = &reader->net->nodes.items[reader->net->nodes.count - 1];
        node->has_position = reader->keys.has_position;
        if (reader->keys.has_position)
            node->position =
                positions_sum(reader->keys.position, positions_cell(i % columns, i / columns));
    }
    return true;
}

bool reader_node(struct reader *reader)
{
    const char *at = scan_blanks(&reader->scanner);
    struct extent extent = {0};
    return reader_name(reader, &extent) && reader_keys(reader, ON_NODE) &&
           reader_declare(reader, at, &extent);
}

static bool change_node(struct reader *reader, const char *at, uint32_t id)
{
    struct net *net = reader->net;
    struct net_node *node = &net->nodes.items[id];
    const struct net_settings *merged = &reader->merged;
    const uint32_t old = node->settings;
    if (!reader_apply_keys(reader, &net->settings.items[old]) ||
        !reader_spend(reader, at,
                      (merged->programs.count + merged->cflags.count + merged->parameters.count) /
                          8))
        return false;
    if (reader->keys.changes_fit)
        reader->origins.items[id] = (struct source_position){reader->scanner.source, at};
    if (reader->keys.has_position) {
        node->position = reader->keys.position;
        node->has_position = true;
    }
    return (pool_take(&reader->pool, net, merged, &node->settings) &&
            pool_release(&reader->pool, net, old)) ||
           fail_memory(reader->scanner.error);
}

bool reader_set(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scan_blanks(scanner);
    struct group chosen;
    if (!reader_name(reader, NULL) || !reader_find_nodes(reader, at, &chosen))
        return false;
    const char *name = reader->name.data;
    if (scan_is_at_end(scanner))
        return scan_expected(scanner, "the keys to change, as in load=5");
    if (!reader_keys(reader, ON_NODE) || !reader_spend(reader, at, chosen.count - 1))
        return false;
    if (reader->keys.has_position && chosen.count > 1)
        return scan_fail(
            scanner, at,
            "at= would put all of '%s' at one position; give it where '%s' is declared", name,
            name);
    for (uint32_t i = 0; i < chosen.count; i++)
        if (!change_node(reader, at, chosen.first + i))
            return false;
    return true;
}

bool reader_check_reserves(struct reader *reader)
{
    struct error *error = reader->scanner.error;
    for (uint32_t id = 0; id < reader->net->nodes.count; id++) {
        const struct source_position *origin = &reader->origins.items[id];
        if (!net_check_reserve(reader->net, id, error))
            return source_fail(origin->source, origin->at, error, "%s", error->text);
    }
    return true;
}
