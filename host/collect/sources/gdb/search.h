/* Finds a region whose address was not given. */
#ifndef HOST_COLLECT_SOURCES_GDB_SEARCH_H
#define HOST_COLLECT_SOURCES_GDB_SEARCH_H

#include "host/collect/sources/gdb/gdb.h"
#include "host/collect/sources/options.h"

/* On entry, *address is one more address to try, or 0. The target may be run for a moment. */
bool search_region(struct gdb *gdb, struct raw_regions *raw, const struct source_options *options,
                   uint64_t *address, struct error *error);

#endif
