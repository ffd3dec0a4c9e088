/* Reads the statements that wire nodes.
 *  link = "link" (end end keys | "host" end | end "host")
 *  host = "host" end
 *  end  = name ["." (number | word | "(" expression ")" | "port")]  */
#include "netdesc/language/reader.h"

#include <inttypes.h>

/* `link` is left as NET_NONE for ".port", and where `is_optional` allows it to be left out. */
static bool read_end(struct reader *reader, bool is_optional, struct net_end *end)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scan_blanks(scanner);
    end->link = NET_NONE;
    if (!reader_name(reader, NULL) || !reader_find_node(reader, at, &end->node))
        return false;
    const char *name = reader->net->nodes.items[end->node].name;
    if (!scan_sign(scanner, "."))
        return is_optional ||
               scan_fail(scanner, at, "which link of %s? Add a number from 0 to 3, as in %s.1",
                         name, name);
    if (!variables_find(&reader->variables, "port") && scan_keyword(scanner, "port"))
        return true;
    const char *number = scan_blanks(scanner);
    struct value link;
    if (!reader_value(reader, VALUE_LINK, &link))
        return false;
    if (link.whole < 0 || link.whole >= NET_BANK_LINKS)
        return scan_fail(scanner, number,
                         "link number %" PRId64 " is out of range; %s has links 0 to 3", link.whole,
                         name);
    end->link = (uint32_t)link.whole;
    return net_check_end(reader->net, *end, scanner->error) || scan_locate_error(scanner, at);
}

/* A node may be named host-a or host[1]. */
static bool take_host(struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    if (!scan_keyword(&ahead, "host") || *ahead.at == '-' || *ahead.at == '[')
        return false;
    *scanner = ahead;
    return true;
}

static bool attach_host(struct reader *reader, const char *at, struct net_end end)
{
    struct scanner *scanner = &reader->scanner;
    const struct source_position *earlier = &reader->host_line;
    if (earlier->source)
        return scan_fail(scanner, at, "the host is already attached, at %s:%zu; remove one of them",
                         earlier->source->path, source_line(earlier->source, earlier->at));
    if (!scan_is_at_end(scanner))
        return scan_expected(scanner, "the end of the line, since the host's link takes no keys");
    reader->host_line = (struct source_position){scanner->source, at};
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
    if (take_host(scanner))
        return reader_host(reader);
    const char *at = scanner->at;
    struct net_end a, b;
    if (!read_end(reader, false, &a))
        return false;
    if (take_host(scanner))
        return attach_host(reader, at, a);
    at = scan_blanks(scanner);
    if (!read_end(reader, false, &b) || !reader_keys(reader, ON_LINK))
        return false;
    struct net_wire *wire = &reader->keys.wire;
    wire->a = a;
    wire->b = b;
    return net_add_wire(reader->net, *wire, scanner->error) || scan_locate_error(scanner, at);
}
