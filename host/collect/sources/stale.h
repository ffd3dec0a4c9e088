/* RAM keeps a region after its firmware has gone. Of several in one node, this finds the run's. */
#ifndef HOST_COLLECT_SOURCES_STALE_H
#define HOST_COLLECT_SOURCES_STALE_H

#include "host/collect/region/region.h"
#include "netdesc/net.h"

struct candidate {
    uint64_t address;
    struct region_header header;
    bool is_in_use; /* the source saw that the node's present program uses it */
};

enum { STALE_MOST_CANDIDATES = 16 };

/* It starts as zeros. */
struct candidates {
    struct candidate items[STALE_MOST_CANDIDATES];
    size_t count;
};

/* The header must be REGION_FOUND. A copy, as in a mirror of the RAM, is not added again. */
void stale_add(struct candidates *candidates, uint64_t address, const struct region_header *header);

/* The list must not be empty. NULL if nothing shows which is current; `why` then lists them. */
const struct candidate *stale_choose(const struct candidates *candidates, const struct net *net,
                                     struct error *why);

#endif
