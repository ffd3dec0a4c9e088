/* Writes files and lines beside the addresses in regions that are to be read without their
 * programs: the simulator's, and those that --append keeps. */
#ifndef HOST_COLLECT_SYMBOLS_NAMING_H
#define HOST_COLLECT_SYMBOLS_NAMING_H

#include "host/collect/sources/raw_regions.h"
#include "host/collect/symbols/images.h"
#include "host/collect/symbols/resolver.h"

/* Names the halt, the waits and the event sites of a region in the simulator's memory. */
void naming_name_region(struct vpmt_region *region, struct resolver *resolver, const char *program);

/* Gives each node of firmware its places, by the image that it runs, and warns of those that run
 * none of these. */
void naming_name_firmware(struct raw_regions *raw, struct images *images);

#endif
