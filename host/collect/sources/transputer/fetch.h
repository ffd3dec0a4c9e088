/* Finds a node's region through its agent, and reads the parts that are in use. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_FETCH_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_FETCH_H

#include "host/collect/sources/transputer/worm.h"

/* Adds the region to `raw`, or else the node to its losses. False only if memory runs out. */
bool fetch_region(struct raw_regions *raw, struct worm *worm, uint32_t node, struct error *error);

#endif
