/* Reads the statement that puts nodes on a bus. Lines with the same name add to one bus.
 *  bus = "bus" name {end | "host"} keys  */
#include "netdesc/language/reader.h"

#include <strings.h>

static bool fail_nameless(struct scanner *scanner, const char *at)
{
    return scan_fail(scanner, at, "a bus needs a name before its ends, as in: bus field a.0 b.0");
}

/* Adds the bus if its name is new. */
static bool read_bus_name(struct reader *reader, uint32_t *bus)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scan_blanks(scanner);
    if (reader_take_host(reader) || !reader_name(reader, NULL) || scan_sign(scanner, "."))
        return fail_nameless(scanner, at);
    const char *name = reader->name.data;
    *bus = any_case_find(&reader->bus_spellings, &reader->bus_names, name) - 1;
    if (*bus != NET_NONE)
        return true;
    *bus = (uint32_t)reader->buses.count;
    const struct bus_lines lines = {.first = {scanner->source, at}};
    if (!names_add(&reader->bus_names, name) || !array_push(&reader->buses, lines))
        return fail_memory(scanner->error);
    return net_add_bus(reader->net, (struct net_bus){.name = name}, scanner->error);
}

static bool is_at_keys(struct scanner ahead)
{
    struct word word;
    if (scan_is_at_end(&ahead))
        return true;
    if (!scan_word(&ahead, &word))
        return false;
    const char next = *scan_blanks(&ahead);
    return next == '=' || (strcasecmp(word.text, "buffered") == 0 && next != '.' && next != '[');
}

/* The name of an array or a shape stands for that link of each of its nodes. */
static bool read_ends(struct reader *reader, uint32_t bus)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scan_blanks(scanner);
    struct group nodes;
    uint32_t link;
    if (reader_take_host(reader)) {
        reader->host_bus = bus + 1;
        return reader_claim_host(reader, at);
    }
    if (!reader_name(reader, NULL) || !reader_find_nodes(reader, at, &nodes) ||
        !reader_link_number(reader, at, reader->name.data, &link) ||
        !reader_spend(reader, at, nodes.count - 1))
        return false;
    for (uint32_t i = 0; i < nodes.count; i++)
        if (!net_add_bus_end(reader->net, bus, (struct net_end){nodes.first + i, link},
                             scanner->error))
            return scan_locate_error(scanner, at);
    return true;
}

/* False if an earlier line gave another value. */
static bool agree(int64_t *kept, bool *was_given, int64_t value)
{
    const bool agrees = !*was_given || *kept == value;
    *kept = value;
    *was_given = true;
    return agrees;
}

static bool read_bus_keys(struct reader *reader, struct net_bus *bus, struct bus_lines *lines)
{
    const char *at = scan_blanks(&reader->scanner), *key = NULL;
    const struct keys *keys = &reader->keys;
    if (!reader_keys(reader, ON_BUS))
        return false;
    if (keys->has_speed &&
        !agree(&bus->bits_per_second, &lines->has_speed, keys->wire.bits_per_second))
        key = "speed";
    if (keys->has_latency && !agree(&bus->latency_ns, &lines->has_latency, keys->wire.latency_ns))
        key = "latency";
    return !key || scan_fail(&reader->scanner, at,
                             "bus %s already has another %s; give it once, or name another bus",
                             bus->name, key);
}

bool reader_bus(struct reader *reader)
{
    uint32_t bus;
    if (!read_bus_name(reader, &bus))
        return false;
    while (!is_at_keys(reader->scanner))
        if (!read_ends(reader, bus))
            return false;
    return read_bus_keys(reader, &reader->net->buses.items[bus], &reader->buses.items[bus]);
}

bool reader_finish_buses(struct reader *reader)
{
    struct net *net = reader->net;
    if (!net_gather_bus_ends(net))
        return fail_memory(reader->scanner.error);
    for (size_t i = 0; i < net->buses.count; i++) {
        const struct net_bus *bus = &net->buses.items[i];
        const struct source_position *line = &reader->buses.items[i].first;
        if (reader->host_bus == i + 1 && bus->end_count > 0)
            net->host = net->bus_ends.items[bus->first_end];
        if (bus->end_count + (net_host_bus(net) == bus) < 2)
            return source_fail(line->source, line->at, reader->scanner.error,
                               "bus %s joins nothing; give it two ends or more, or check its name",
                               bus->name);
    }
    return true;
}
