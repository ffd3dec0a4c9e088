/* The names and places in the regions' site tables, as texts of the run. A site has room for only
 * the start of a long name. The rest is in further sites, if the monitor kept it. Otherwise the
 * site's hash tells which cut names are the same. */
#ifndef HOST_COLLECT_DECODE_SITE_TEXTS_H
#define HOST_COLLECT_DECODE_SITE_TEXTS_H

#include "host/collect/decode/node_table.h"

/* Set the first two. Running out of memory sets `texts->failed`. */
struct site_reader {
    const struct node_table *table;
    struct names *texts;
    struct names keys;      /* that stand for long names, or for what is shown of them */
    ARRAY(uint32_t) values; /* by key, less 1: the name's number, or how many look alike */
    bool knows_whole_names;
};

/* Numbers in the run's texts. */
struct site_texts {
    uint32_t name, source;
};

/* `site` counts from 1, and is within the region's table. */
struct site_texts site_reader_get(struct site_reader *reader, const struct region *region,
                                  uint32_t site);
void site_reader_free(struct site_reader *reader);

#endif
