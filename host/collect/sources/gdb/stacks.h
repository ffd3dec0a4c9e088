/* Reads the stacks of a halted target. What its server refuses is left unknown. */
#ifndef HOST_COLLECT_SOURCES_GDB_STACKS_H
#define HOST_COLLECT_SOURCES_GDB_STACKS_H

#include "host/collect/sources/gdb/gdb.h"
#include "host/collect/sources/raw_regions.h"

/* Sets the region's `raw_stacks`: to its snapshot, made whole, or else to what the target has now.
 * See `is_lost` afterwards. */
void stacks_read(struct gdb *gdb, struct raw_regions *raw, struct region *region);

#endif
