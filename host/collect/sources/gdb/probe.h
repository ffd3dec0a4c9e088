/* The gdb: source: one node's region, through a debug probe's server. */
#ifndef HOST_COLLECT_SOURCES_GDB_PROBE_H
#define HOST_COLLECT_SOURCES_GDB_PROBE_H

#include "host/collect/sources/options.h"

#define PROBE_PREFIX "gdb:"

bool probe_collect(struct raw_regions *raw, const char *source,
                   const struct source_options *options, struct error *error);

#endif
