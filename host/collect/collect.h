/* From a raw of regions to a trace. */
#ifndef HOST_COLLECT_COLLECT_H
#define HOST_COLLECT_COLLECT_H

#include "base/progress.h"
#include "host/collect/sources/raw_regions.h"
#include "host/trace/model/run.h"

#include <stdio.h>

struct collection {
    int64_t duration;
    size_t node_count;
    size_t with_status[NODE_HALTED + 1];
    bool is_partial;
};

/* Writes the .vpmt file. A damaged or absent region costs only its node, with a warning. It is
 * an error if there is no region at all. `progress` may be NULL. */
bool collect_trace(struct raw_regions *raw, FILE *stream, struct progress *progress,
                   struct collection *collection, struct error *error);

#endif
