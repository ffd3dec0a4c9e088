/* Tells a region from other bytes, and decodes its header. */
#ifndef HOST_COLLECT_REGION_READ_H
#define HOST_COLLECT_REGION_READ_H

#include "host/collect/region/region.h"

enum region_kind {
    REGION_NONE,       /* these bytes are something else */
    REGION_UNREADABLE, /* a header, but of no use; `error` says why */
    REGION_FOUND,      /* its config can be trusted */
};

/* `bytes` are aligned to 4. With fewer than REGION_FRONT_BYTES, it may find the logs damaged. */
enum region_kind region_read_header(struct region_header *header, const void *bytes, size_t size,
                                    struct error *error);

#endif
