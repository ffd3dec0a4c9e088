/* Which part of a run the matrix and the histogram look at. */
#ifndef HOST_TRACE_FILTER_H
#define HOST_TRACE_FILTER_H

#include <stdbool.h>
#include <stdint.h>

struct filter {
    int64_t from, to;
    const bool *nodes; /* by node, or NULL for all; a message passes if either end does */
    bool has_tag, has_sizes;
    int64_t tag, least_bytes, most_bytes;
};

static inline bool filter_takes_node(const struct filter *filter, uint32_t node)
{
    return !filter->nodes || filter->nodes[node];
}

#endif
