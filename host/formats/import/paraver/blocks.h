/* A text file, plain or gzipped, as a stream of blocks of whole lines. */
#ifndef HOST_FORMATS_IMPORT_PARAVER_BLOCKS_H
#define HOST_FORMATS_IMPORT_PARAVER_BLOCKS_H

#include "base/buffer.h"
#include "base/progress.h"

#include <zlib.h>

/* So many bytes past a block's end may be read, and mean nothing. */
#define BLOCK_PADDING 8

struct blocks {
    const char *next, *end; /* the block, whose last byte is '\n'; empty once the file has ended */
    bool lacks_line_end;    /* the block is the file's last line, and its '\n' is ours */
    bool is_cut;            /* the compressed data stop before their end */

    const char *path;
    gzFile file;
    struct buffer bytes;
    uint64_t file_size;
    struct progress *progress;
};

/* Call blocks_close() whatever the result. */
bool blocks_open(struct blocks *blocks, const char *path, struct progress *progress,
                 struct error *error);
void blocks_close(struct blocks *blocks);

/* Replaces the block with the next. */
bool blocks_read(struct blocks *blocks, struct error *error);

#endif
