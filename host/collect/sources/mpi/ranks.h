/* The logs of MPI ranks among the regions, whichever files they came from. */
#ifndef HOST_COLLECT_SOURCES_MPI_RANKS_H
#define HOST_COLLECT_SOURCES_MPI_RANKS_H

#include "host/collect/sources/raw_regions.h"

#include <vpmt/rank.h>

/* What the rank recorded of its job. False, with the reason, if the region is damaged. */
bool ranks_read_facts(const struct region *region, struct vpmt_rank *facts, struct error *error);

/* Keeps only the sound logs of the newest job, and counts its other ranks as lost. It is an error
 * if there are regions of other nodes too. */
bool ranks_select(struct raw_regions *raw, struct error *error);

#endif
