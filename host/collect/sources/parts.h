/* The parts of a region that are in use, for sources whose reading is slow. */
#ifndef HOST_COLLECT_SOURCES_PARTS_H
#define HOST_COLLECT_SOURCES_PARTS_H

#include "host/collect/sources/raw_regions.h"

struct part {
    uint32_t offset, size; /* the size may be 0 */
};

/* For each log, its overview and its words before and after the ring's end; then the events. */
struct parts {
    struct part items[7];
};

/* The header must have passed region_check_layout(). */
struct part parts_cursor(const struct vpmt_region *header, enum vpmt_log_index log);
struct part parts_events(const struct vpmt_region *header);

/* All but the header, the cursors and the sites. `bytes` must already hold both cursors. */
struct parts parts_of_logs(const struct vpmt_region *header, const uint8_t *bytes);

/* A copy of the region, which lasts as long as `raw`. `read` must fill each part beyond the header
 * in `bytes`. NULL if it fails, or memory runs out. */
const uint8_t *parts_read_all(struct raw_regions *raw, const struct vpmt_region *header,
                              bool (*read)(void *context, uint8_t *bytes, struct part part),
                              void *context);

#endif
