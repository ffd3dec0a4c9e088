/* The parts of a region that are in use, for sources whose reading is slow. */
#ifndef HOST_COLLECT_SOURCES_PARTS_H
#define HOST_COLLECT_SOURCES_PARTS_H

#include "host/collect/sources/raw_regions.h"

/* Its words before and after the ring's end, and its checkpoints; or the tasks' records, objects
 * and words; or the like. */
struct log_parts {
    struct part items[7];
};

/* The header must have passed region_check_layout(), and the region must hold its sections. */
struct log_parts parts_of_log(const struct region *region, uint32_t index);
struct log_parts parts_of_tasks(const struct region *region);
struct part parts_events(const struct region_header *header);

/* The profile, and with an image the stacks. Each part that has come tells of more, so ask this
 * many times, and read what is new. */
#define PARTS_OF_PLACES_ROUNDS 3
struct log_parts parts_of_places(const struct region *region);

/* Gives the region, which has only a header, bytes that last as long as `raw`. `read` must fill
 * each part of them, but for the REGION_FRONT_BYTES at `front`. False if it fails, or memory runs
 * out. */
bool parts_read_all(struct raw_regions *raw, struct region *region, const void *front,
                    bool (*read)(void *context, uint8_t *bytes, struct part part), void *context);

/* Then adds parts_of_places(). */
bool parts_read_places(const struct region *region,
                       bool (*read)(void *context, uint8_t *bytes, struct part part),
                       void *context);

#endif
