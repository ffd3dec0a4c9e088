/* A node's post-mortem, read through its agent. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_EXAMINE_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_EXAMINE_H

#include "host/collect/sources/transputer/worm.h"

/* Gives the region, which lies at `base`, its places. False if the reading was cut short. */
bool examine_node(struct raw_regions *raw, struct worm *worm, uint32_t node, struct region *region,
                  uint32_t base);

#endif
