/* Finds a region whose address was not given. */
#ifndef HOST_COLLECT_PROBE_SEARCH_H
#define HOST_COLLECT_PROBE_SEARCH_H

#include "host/collect/options.h"
#include "host/collect/probe/gdb.h"

/* `net` may have no nodes. */
bool search_region(struct gdb *gdb, const struct net *net, const struct source_options *options,
                   uint64_t *address, struct error *error);

#endif
