/* Reads the listing that ispy or check prints.
 * A row has a number, a part, the far end of each link and, after mtest, the memory:
 *     1 T425c-25 1.8M 2 [    3:2   HOST    ...    4:C ] 4K,1+1024K,3; */
#include "netdesc/format.h"
#include "netdesc/inmos/listing/rows.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool ispy_recognises(const struct source *source)
{
    for (struct rows rows = {.source = source}; rows_next(&rows);)
        if (rows.lower[0] == '#' && strstr(rows.lower, "part") && strstr(rows.lower, "link0"))
            return true;
    return false;
}

/* The part number in a processor's row, or NULL for any other line, such as a C004 switch's. */
static char *find_part(struct rows *rows, unsigned long *number)
{
    char *part;
    *number = strtoul(rows->lower, &part, 10);
    part += strspn(part, " \t");
    return isdigit((unsigned char)rows->lower[0]) && strchr(part, '[') && *part != 'c' ? part
                                                                                       : NULL;
}

/* The sum of the banks, on chip and off. */
static int64_t read_memory(const char *at)
{
    int64_t kilobytes = 0;
    for (char *end; at && *(at += strcspn(at, "0123456789")); at = end) {
        const unsigned long number = strtoul(at, &end, 10);
        kilobytes += *end == 'k' && number < 1U << 22 ? (int64_t)number : 0;
    }
    return kilobytes * 1024;
}

static bool read_node(struct rows *rows, unsigned long number, const char *part)
{
    char name[32];
    snprintf(name, sizeof name, "p[%lu]", number);
    return rows_add_node(rows, number, name, part, read_memory(strchr(part, ']')));
}

static bool read_link(struct rows *rows, struct net_end own, const char *word)
{
    char *colon;
    const unsigned long number = strtoul(word, &colon, 10);
    struct net_end far;
    if (strcmp(word, "host") == 0)
        return rows_connect_host(rows, own);
    /* Free, unanswered, or the control link of a switch. */
    if (!word[strspn(word, ".-?")] || (colon > word && strcmp(colon, ":c") == 0))
        return true;
    if (colon == word || *colon != ':' || !isdigit((unsigned char)colon[1]))
        return rows_fail(rows, "link %u reads '%s'; expected a form like 3:2, HOST or ...",
                         own.link, word);
    return rows_find_end(rows, number, strtoul(colon + 1, NULL, 10), &far) &&
           rows_connect(rows, own, far);
}

static bool read_links(struct rows *rows, unsigned long number, char *part)
{
    char *rest = strchr(part, '[') + 1, *close = strchr(rest, ']');
    if (!close)
        return rows_fail(rows, "this row has no closing ]; check that the listing is whole");
    *close = '\0';
    struct net_end own;
    const char *word;
    for (unsigned long link = 0; (word = strtok_r(rest, " \t", &rest)); link++)
        if (!rows_find_end(rows, number, link, &own) || !read_link(rows, own, word))
            return false;
    return true;
}

bool ispy_load(struct net *net, const struct source *source, const struct net_options *options,
               struct error *error)
{
    (void)options;
    struct rows rows = {.source = source, .net = net, .error = error};
    bool ok = true;
    for (int pass = 0; pass < 2; pass++) {
        while (ok && rows_next(&rows) && (ok = rows_check_encoding(&rows, "["))) {
            unsigned long number;
            char *part = find_part(&rows, &number);
            ok = !part ||
                 (pass == 0 ? read_node(&rows, number, part) : read_links(&rows, number, part));
        }
    }
    id_map_free(&rows.nodes);
    net->is_renumbered = true;
    return ok && (net->nodes.count > 0 ||
                  fail(error, "%s lists no processor; give all that ispy printed", source->path));
}
