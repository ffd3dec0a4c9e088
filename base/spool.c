#include "base/spool.h"

#include "base/array.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LEAST_SIZE ((size_t)64 << 10)
#define PIECE_SIZE ((size_t)2 << 20)
#define MOST_IN_MEMORY ((size_t)32 << 20)

static bool grow_in_memory(struct spool *spool, size_t size, struct error *error)
{
    void *data = spool->data
                     ? mremap(spool->data, spool->size, size, MREMAP_MAYMOVE)
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return fail_memory(error);
    madvise(data, size, MADV_HUGEPAGE); /* far fewer faults */
    *spool = (struct spool){data, size, 0};
    return true;
}

/* The space is claimed first, or a full disk would be a signal at some later store. */
static bool grow_in_file(struct spool *spool, size_t size, struct error *error)
{
    struct path path = path_printf("%s/vpmt-XXXXXX", file_temporary_root());
    const int file = spool->file ? spool->file - 1 : mkostemp(path.text, O_CLOEXEC);
    if (!spool->file && file >= 0)
        unlink(path.text);
    void *data = file >= 0 && (errno = posix_fallocate(file, 0, (off_t)size)) == 0
                     ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    if (data == MAP_FAILED) {
        error_format_errno(error, "cannot keep a temporary file in %s (TMPDIR chooses the folder)",
                           file_temporary_root());
        if (!spool->file && file >= 0)
            close(file);
        return false;
    }
    /* In pieces, so that it is never in memory twice. */
    for (size_t at = 0; !spool->file && at < spool->size; at += PIECE_SIZE) {
        const size_t length = MIN(PIECE_SIZE, spool->size - at);
        memcpy((char *)data + at, (char *)spool->data + at, length);
        madvise((char *)data + at, length, MADV_DONTNEED);
    }
    if (spool->data)
        munmap(spool->data, spool->size);
    *spool = (struct spool){data, size, file + 1};
    return true;
}

bool spool_grow(struct spool *spool, size_t size, struct error *error)
{
    if (size <= spool->size)
        return true;
    size = MAX(size, MAX(spool->size + MIN(spool->size, MOST_IN_MEMORY), LEAST_SIZE));
    return (size <= MOST_IN_MEMORY ? grow_in_memory : grow_in_file)(spool, size, error);
}

void spool_set_aside(const struct spool *spool)
{
    if (spool->file)
        madvise(spool->data, spool->size, MADV_DONTNEED);
}

void spool_free(struct spool *spool)
{
    if (spool->data)
        munmap(spool->data, spool->size);
    if (spool->file)
        close(spool->file - 1);
    *spool = (struct spool){0};
}
