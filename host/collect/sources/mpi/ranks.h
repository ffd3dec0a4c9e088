/* The logs of MPI ranks among the regions, whichever files they came from. */
#ifndef HOST_COLLECT_SOURCES_MPI_RANKS_H
#define HOST_COLLECT_SOURCES_MPI_RANKS_H

#include "host/collect/sources/raw_regions.h"

#include <string.h>
#include <vpmt/rank.h>

/* These give the structs of <vpmt/rank.h>, whichever version the region has. The first is false,
 * with the reason, if the region is damaged; the others need it to have passed. */
bool ranks_read_facts(const struct region *region, struct vpmt_rank *facts, struct error *error);
struct vpmt_open_call ranks_read_slot(const struct region *region, const struct vpmt_rank *facts,
                                      uint32_t index);

/* From any other array of the facts. */
#define ranks_read_item(region, array, index, item)                                                \
    memcpy(item, (region)->bytes + (array).offset + (index) * sizeof *(item), sizeof *(item))

/* A thread's event log, for reading millions of records. */
struct call_ring {
    const uint8_t *bytes;
    uint32_t count, oldest, room, record_bytes;
    bool is_version_1;
};

struct call_ring ranks_call_ring(const struct region *region);

/* The oldest is number 0. */
static inline void call_ring_read(const struct call_ring *ring, uint32_t number,
                                  struct vpmt_call *call)
{
    const uint32_t at = ring->oldest + number;
    const uint8_t *record =
        ring->bytes + (size_t)(at < ring->room ? at : at - ring->room) * ring->record_bytes;
    if (ring->is_version_1) {
        memcpy(call, record, offsetof(struct vpmt_call, signature));
        call->signature = call->history = 0;
    } else {
        memcpy(call, record, sizeof *call);
    }
}

/* Keeps only the sound logs of the newest job, and counts its other ranks as lost. It is an error
 * if there are regions of other nodes too. */
bool ranks_select(struct raw_regions *raw, struct error *error);

#endif
