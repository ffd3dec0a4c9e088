/* RAM keeps a region after its firmware has gone. Of several in one node, this finds the run's. */
#ifndef HOST_COLLECT_SOURCES_STALE_H
#define HOST_COLLECT_SOURCES_STALE_H

#include "host/collect/sources/region.h"
#include "netdesc/net.h"

struct candidate {
    uint64_t address;
    struct vpmt_region header;
    bool is_in_use; /* the source saw that the node's present program uses it */
};

typedef ARRAY(struct candidate) candidate_list;

/* The header must be REGION_FOUND. A copy, as in a mirror of the RAM, is not added again. False if
 * memory runs out. */
bool stale_add(candidate_list *candidates, uint64_t address, const struct vpmt_region *header);

/* Whether the description gives the node a reserve of that size. `net` may have no nodes. */
bool stale_is_described(const struct net *net, const struct vpmt_config *config);

/* The list must not be empty. NULL if nothing shows which is current; `why` then lists them. */
const struct candidate *stale_choose(const candidate_list *candidates, const struct net *net,
                                     struct error *why);

#endif
