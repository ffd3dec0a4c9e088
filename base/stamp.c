#include "base/stamp.h"

#include "base/units.h"

struct stamp stamp_of_status(const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return (struct stamp){0};
    const uint64_t modified =
        (uint64_t)status->st_mtim.tv_sec * NS_PER_S + (uint64_t)status->st_mtim.tv_nsec;
    return (struct stamp){status->st_ino, status->st_size, (int64_t)modified};
}

struct stamp stamp_of_path(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? stamp_of_status(&status) : (struct stamp){0};
}

struct stamp stamp_of_open_file(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? stamp_of_status(&status) : (struct stamp){0};
}

bool stamp_is_same(struct stamp a, struct stamp b)
{
    return a.inode == b.inode && a.size == b.size && a.modified == b.modified;
}

bool stamp_check(struct stamp before, struct stamp now, const char *path, struct error *error)
{
    return stamp_is_same(before, now) || fail(error, "%s" STAMP_CHANGED, path);
}
