#include "netdesc/inmos/listing/rows.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <vpmt/transputer.h>

static bool locate_error(const struct rows *rows)
{
    return rows_fail(rows, "%s", rows->error->text);
}

bool rows_next(struct rows *rows)
{
    const char *start = rows->next ? rows->next : rows->source->text;
    rows->at = start + strspn(start, " \t\n");
    const size_t length = strcspn(rows->at, "\n");
    rows->next = length ? rows->at + length : NULL;
    const size_t kept = MIN(length, sizeof rows->line - 1);
    memcpy(rows->line, rows->at, kept);
    rows->line[kept] = '\0';
    for (size_t i = 0; i <= kept; i++)
        rows->lower[i] = (char)tolower((unsigned char)rows->line[i]);
    return length > 0;
}

bool rows_check_encoding(const struct rows *rows, const char *clue)
{
    return !strstr(rows->lower, clue) ||
           source_check(rows->source, rows->at, strlen(rows->line), rows->error);
}

bool rows_add_node(struct rows *rows, unsigned long number, const char *name, const char *type,
                   int64_t memory)
{
    struct net *net = rows->net;
    if (id_map_get(&rows->nodes, number) != ID_ABSENT)
        return rows_fail(rows, "processor %lu is listed twice; keep one listing in the file",
                         number);
    char part[5];
    snprintf(part, sizeof part, "%.4s", type);
    struct net_settings settings = net_default_settings();
    settings.type = net_known_type(part);
    settings.memory = memory ? memory : settings.memory;
    if (!id_map_set(&rows->nodes, number, (uint32_t)net->nodes.count) ||
        !array_push(&net->settings, settings))
        return fail_memory(rows->error);
    return net_add_node(net, name, (uint32_t)net->settings.count - 1, rows->error) ||
           locate_error(rows);
}

bool rows_find_end(struct rows *rows, unsigned long number, unsigned long link, struct net_end *end)
{
    *end = (struct net_end){id_map_get(&rows->nodes, number), (uint32_t)link};
    if (end->node == ID_ABSENT)
        return rows_fail(rows, "processor %lu is not listed; check that the listing is whole",
                         number);
    return link < VPMT_T_LINKS || rows_fail(rows, "there is no link %lu; links are 0 to 3", link);
}

bool rows_connect(struct rows *rows, struct net_end a, struct net_end b)
{
    const struct net_end known = net_peer(rows->net, a.node, a.link);
    return (known.node == b.node && known.link == b.link) ||
           net_add_wire(rows->net, (struct net_wire){.a = a, .b = b}, rows->error) ||
           locate_error(rows);
}

bool rows_connect_host(struct rows *rows, struct net_end end)
{
    if (rows->net->host.link != NET_NONE)
        return rows_fail(rows, "the host is connected already; keep one listing in the file");
    return net_set_host(rows->net, end, rows->error) || locate_error(rows);
}
