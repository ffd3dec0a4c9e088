/* A file's inode, size and time of change, which show whether it has been written to. */
#ifndef BASE_STAMP_H
#define BASE_STAMP_H

#include "base/error.h"

#include <stdint.h>
#include <sys/stat.h>

/* Follows the path in the error's text. */
#define STAMP_CHANGED " changed while it was being read; try again once nothing writes to it"

/* All zeros for what is absent, or no ordinary file. */
struct stamp {
    uint64_t inode;
    int64_t size, modified;
};

struct stamp stamp_of_status(const struct stat *status);
struct stamp stamp_of_path(const char *path);
struct stamp stamp_of_open_file(int file);

bool stamp_is_same(struct stamp a, struct stamp b);

/* Fails unless the two are the same. */
bool stamp_check(struct stamp before, struct stamp now, const char *path, struct error *error);

#endif
