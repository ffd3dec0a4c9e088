/* The profiles of transputers whose memory was dumped, with no registers. */
#ifndef HOST_COLLECT_SOURCES_DUMP_SAMPLES_H
#define HOST_COLLECT_SOURCES_DUMP_SAMPLES_H

#include "host/collect/postmortem/maps.h"
#include "host/collect/sources/raw_regions.h"

/* Gives places to the regions of such nodes that have none. */
void samples_name_all(struct raw_regions *raw, struct maps *maps);

#endif
