/* The logs of MPI ranks among the regions, whichever files they came from. */
#ifndef HOST_COLLECT_SOURCES_MPI_RANKS_H
#define HOST_COLLECT_SOURCES_MPI_RANKS_H

#include "host/collect/sources/raw_regions.h"

#include <vpmt/rank.h>

/* These give the structs of <vpmt/rank.h>, whichever version the region has. The first is false,
 * with the reason, if the region is damaged; the others need it to have passed. */
bool ranks_read_facts(const struct region *region, struct vpmt_rank *facts, struct error *error);
struct vpmt_call ranks_read_call(const struct region *region, uint32_t number);
struct vpmt_open_call ranks_read_slot(const struct region *region, const struct vpmt_rank *facts,
                                      uint32_t index);

/* From any other array of the facts. The file must include <string.h>. */
#define ranks_read_item(region, array, index, item)                                                \
    memcpy(item, (region)->bytes + (array).offset + (index) * sizeof *(item), sizeof *(item))

/* Keeps only the sound logs of the newest job, and counts its other ranks as lost. It is an error
 * if there are regions of other nodes too. */
bool ranks_select(struct raw_regions *raw, struct error *error);

#endif
