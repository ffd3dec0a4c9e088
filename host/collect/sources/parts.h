/* The parts of a region that are in use, for sources whose reading is slow. */
#ifndef HOST_COLLECT_SOURCES_PARTS_H
#define HOST_COLLECT_SOURCES_PARTS_H

#include "host/collect/sources/region.h"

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

/* Calls `read` for each part beyond the header, until that fails. It must fill the part in `bytes`.
 */
bool parts_read_all(const struct vpmt_region *header, uint8_t *bytes,
                    bool (*read)(void *context, uint8_t *bytes, struct part part), void *context);

#endif
