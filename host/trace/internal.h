/* The inside of an open trace, for the files of this folder only. */
#ifndef HOST_TRACE_INTERNAL_H
#define HOST_TRACE_INTERNAL_H

#include "base/file.h"
#include "host/trace/file/records.h"
#include "host/trace/file/track.h"
#include "host/trace/trace.h"

/* A node's series are its tracks, and then its events. */
enum { SERIES_EVENTS = TRACK_COUNT, SERIES_COUNT };

/* A chunk of one series, with a header that has been checked. What follows that has not. */
struct piece {
    int64_t start, end;
    const uint8_t *data; /* spans or events */
    uint32_t size;
    uint32_t series; /* node * SERIES_COUNT + which */

    /* For a track: */
    const uint8_t *index;
    uint32_t entry_count;
    uint16_t columns;
    uint8_t code_bits, entry_size;
    struct totals at_end; /* from the start of the run */
};

struct trace {
    struct records records;
    ARRAY(struct piece) pieces; /* by series, and then in the file's order */
    size_t *first_pieces;       /* for each series, and one more */
    struct mapping mapping;     /* one of these two holds the bytes */
    struct buffer owned;
};

/* A series is the pieces from bounds[0] up to bounds[1]. */
static inline const size_t *series_bounds(const struct trace *trace, uint32_t node, unsigned which)
{
    return &trace->first_pieces[(size_t)node * SERIES_COUNT + which];
}

#endif
