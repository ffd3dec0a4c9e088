#include "host/formats/import/paraver/blocks.h"

#include <string.h>
#include <sys/stat.h>

#define BLOCK_SIZE (1U << 17)
#define LONGEST_LINE (64U << 20)

bool blocks_open(struct blocks *blocks, const char *path, struct progress *progress,
                 struct error *error)
{
    *blocks = (struct blocks){.path = path, .file = gzopen(path, "rbe"), .progress = progress};
    struct stat status;
    if (!blocks->file || stat(path, &status) != 0)
        return fail_errno(error, "cannot open %s", path);
    blocks->file_size = (uint64_t)status.st_size;
    gzbuffer(blocks->file, BLOCK_SIZE / 2); /* so that zlib fills our block with no copy */
    return true;
}

void blocks_close(struct blocks *blocks)
{
    if (blocks->file)
        gzclose(blocks->file);
    buffer_free(&blocks->bytes);
}

static bool read_more(struct blocks *blocks, size_t *count, struct error *error)
{
    if (blocks->bytes.size > LONGEST_LINE)
        return fail(error, "%s has a line of over %u MB; check that it is the right file",
                    blocks->path, LONGEST_LINE >> 20);
    char *room = buffer_room(&blocks->bytes, BLOCK_SIZE + 1 + BLOCK_PADDING);
    if (!room)
        return fail_memory(error);
    const int size = gzread(blocks->file, room, BLOCK_SIZE);
    int cause;
    gzerror(blocks->file, &cause);
    blocks->is_cut |= cause == Z_BUF_ERROR;
    if (size < 0 && cause == Z_ERRNO)
        return fail_errno(error, "cannot read %s", blocks->path);
    if (size < 0)
        return fail(error, "the compressed data in %s are damaged; copy the file again",
                    blocks->path);
    *count = (size_t)size;
    blocks->bytes.size += *count;
    memset(room + size, 0, 1 + BLOCK_PADDING);
    progress_update(blocks->progress, (uint64_t)gzoffset(blocks->file), blocks->file_size);
    return true;
}

bool blocks_read(struct blocks *blocks, struct error *error)
{
    struct buffer *bytes = &blocks->bytes;
    if (blocks->end) {
        bytes->size -= (size_t)(blocks->end - bytes->data);
        memmove(bytes->data, blocks->end, bytes->size);
    }
    const char *last = NULL;
    for (size_t count = 1; count > 0 && !last;) {
        if (!read_more(blocks, &count, error))
            return false;
        last = memrchr(bytes->data + bytes->size - count, '\n', count);
    }
    blocks->lacks_line_end = !last && bytes->size > 0;
    if (blocks->lacks_line_end)
        bytes->data[bytes->size++] = '\n';
    blocks->next = bytes->data;
    blocks->end = last ? last + 1 : bytes->data + bytes->size;
    return true;
}
