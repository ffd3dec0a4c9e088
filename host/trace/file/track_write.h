/* Turns one track's spans into chunks. */
#ifndef HOST_TRACE_FILE_TRACK_WRITE_H
#define HOST_TRACE_FILE_TRACK_WRITE_H

#include "host/trace/file/chunk.h"
#include "host/trace/file/track.h"

struct track_block {
    int64_t start;
    size_t offset;
    struct totals before;
};

struct track_writer {
    struct chunk_output *output;
    const struct run *run;
    uint32_t node;
    enum track track;
    unsigned code_bits;

    struct span held; /* the last one, in case the next continues it */

    /* The chunk so far. */
    int64_t start, end;
    uint32_t last_value;
    unsigned spans_in_block;
    struct totals totals;
    struct buffer spans;
    ARRAY(struct track_block) blocks; /* all but the first */
    struct buffer peaks;
};

struct track_writer track_writer_begin(struct chunk_output *output, const struct run *run,
                                       uint32_t node, enum track track);

/* The span's value must be valid. */
void track_write(struct track_writer *writer, const struct span *span);

/* See trace_write_steps(). */
void track_write_steps(struct track_writer *writer, const int64_t *times, const uint32_t *values,
                       size_t count);

/* Writes what is left, and frees the writer. */
void track_writer_end(struct track_writer *writer);

#endif
