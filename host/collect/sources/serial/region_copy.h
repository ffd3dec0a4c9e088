/* The parts of a region that have arrived so far. Offsets and sizes are multiples of 4. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_REGION_COPY_H
#define HOST_COLLECT_SOURCES_SERIAL_REGION_COPY_H

#include "host/collect/region/region.h"

struct region_copy {
    struct region region; /* with no bytes until its header has come and been checked */
    uint8_t *bytes;       /* the same, to write to */
    uint8_t *present;     /* a bit for each word */
};

static inline size_t region_copy_map_size(const struct region_header *header)
{
    return header->config.size / 32 + 1;
}

static inline bool region_copy_has(const struct region_copy *copy, uint32_t offset)
{
    return copy->present[offset / 32] >> offset / 4 % 8 & 1;
}

void region_copy_store(struct region_copy *copy, uint32_t offset, const uint8_t *bytes,
                       uint32_t size);
void region_copy_forget(struct region_copy *copy, struct part part);

/* Takes the next run of words that have not come off the front of `rest`. False if there is none.
 */
bool region_copy_next_gap(const struct region_copy *copy, struct part *rest, struct part *gap);

#endif
