/* Reads the statements that wire nodes.
 *  link = "link" (end end keys | "host" end | end "host")
 *  host = "host" end
 *  end  = name ["." (number | word | "(" expression ")" | "port")]  */
#include "netdesc/language/reader.h"

#include <inttypes.h>

bool reader_link_number(struct reader *reader, const char *at, const char *node, uint32_t *link)
{
    struct scanner *scanner = &reader->scanner;
    *link = NET_NONE;
    if (!scan_sign(scanner, "."))
        return scan_fail(scanner, at, "which link of %s? Add a number from 0 to 31, as in %s.1",
                         node, node);
    if (!variables_find(&reader->variables, "port") && scan_keyword(scanner, "port"))
        return true;
    const char *start = scan_blanks(scanner);
    struct value number;
    if (!reader_value(reader, VALUE_LINK, &number))
        return false;
    if (number.whole < 0 || number.whole >= NET_LINKS)
        return scan_fail(scanner, start,
                         "link number %" PRId64 " is out of range; %s has links 0 to 31",
                         number.whole, node);
    *link = (uint32_t)number.whole;
    return true;
}

/* Where `is_optional` allows the link to be left out, it is then NET_NONE. */
static bool read_end(struct reader *reader, bool is_optional, struct net_end *end)
{
    const char *at = scan_blanks(&reader->scanner);
    end->link = NET_NONE;
    if (!reader_name(reader, NULL) || !reader_find_node(reader, at, &end->node))
        return false;
    return (is_optional && *scan_blanks(&reader->scanner) != '.') ||
           reader_link_number(reader, at, reader->net->nodes.items[end->node].name, &end->link);
}

static bool check_free(struct reader *reader, const char *at, struct net_end end)
{
    return net_check_end(reader->net, end, reader->scanner.error) ||
           scan_locate_error(&reader->scanner, at);
}

/* A node may be named host-a or host[1]. */
bool reader_take_host(struct reader *reader)
{
    struct scanner ahead = reader->scanner;
    if (!scan_keyword(&ahead, "host") || *ahead.at == '-' || *ahead.at == '[')
        return false;
    reader->scanner = ahead;
    return true;
}

bool reader_claim_host(struct reader *reader, const char *at)
{
    const struct source_position *earlier = &reader->host_line;
    if (earlier->source)
        return scan_fail(&reader->scanner, at,
                         "the host is already attached, at %s:%zu; remove one of them",
                         earlier->source->path, source_line(earlier->source, earlier->at));
    reader->host_line = (struct source_position){reader->scanner.source, at};
    return true;
}

static bool attach_host(struct reader *reader, const char *at, struct net_end end)
{
    struct scanner *scanner = &reader->scanner;
    if (!reader_claim_host(reader, at))
        return false;
    if (!scan_is_at_end(scanner))
        return scan_expected(scanner, "the end of the line, since the host's link takes no keys");
    return net_set_host(reader->net, end, scanner->error) || scan_locate_error(scanner, at);
}

bool reader_host(struct reader *reader)
{
    const char *at = scan_blanks(&reader->scanner);
    struct net_end end;
    return read_end(reader, true, &end) && attach_host(reader, at, end);
}

bool reader_link(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (reader_take_host(reader))
        return reader_host(reader);
    const char *at = scan_blanks(scanner);
    struct net_end a, b;
    if (!read_end(reader, false, &a))
        return false;
    if (reader_take_host(reader))
        return attach_host(reader, at, a);
    if (!check_free(reader, at, a))
        return false;
    at = scan_blanks(scanner);
    if (!read_end(reader, false, &b) || !reader_keys(reader, ON_LINK))
        return false;
    struct net_wire *wire = &reader->keys.wire;
    wire->a = a;
    wire->b = b;
    return net_add_wire(reader->net, *wire, scanner->error) || scan_locate_error(scanner, at);
}
