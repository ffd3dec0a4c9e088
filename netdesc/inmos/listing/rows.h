/* Shared by the readers of maps and ispy listings: lines, and processors by number. */
#ifndef NETDESC_INMOS_LISTING_ROWS_H
#define NETDESC_INMOS_LISTING_ROWS_H

#include "base/id_map.h"
#include "base/source.h"
#include "netdesc/net.h"

struct rows {
    const struct source *source;
    struct net *net;
    struct error *error;
    const char *at, *next; /* where the present line's text begins, and the line after it */
    char line[512];        /* without its indent; a longer one is cut */
    char lower[512];       /* the same in lower case */
    struct id_map nodes;   /* by their numbers in the listing */
};

#define rows_fail(rows, ...) source_fail((rows)->source, (rows)->at, (rows)->error, __VA_ARGS__)

/* Set the first three fields. False after the last line; the next call begins again. */
bool rows_next(struct rows *rows);

/* Fails if the line is not UTF-8 and holds `clue`, in lower case. Other lines are only skipped. */
bool rows_check_encoding(const struct rows *rows, const char *clue);

/* `type` is as listed, such as "t805d-30". A `memory` of 0 is not known. */
bool rows_add_node(struct rows *rows, unsigned long number, const char *name, const char *type,
                   int64_t memory);

bool rows_find_end(struct rows *rows, unsigned long number, unsigned long link,
                   struct net_end *end);

/* A wire may be listed from both of its ends. */
bool rows_connect(struct rows *rows, struct net_end a, struct net_end b);
bool rows_connect_host(struct rows *rows, struct net_end end);

#endif
