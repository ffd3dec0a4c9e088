#include "host/trace/file/provenance.h"

#include "base/array.h"
#include "base/random.h"
#include "base/stamp.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>

#define ATTRIBUTE "user.vpmt.source"

/* A checksum of the stamps of some files. */
struct digest {
    uint64_t sum;
    int64_t newest;
};

/* The path is stored only as far as its NUL. */
struct provenance {
    struct stamp trace;
    struct digest source;
    char path[PATH_MAX];
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    uint64_t state = hash ^ value;
    return random_next(&state);
}

static void add(struct digest *digest, struct stamp stamp, int64_t until)
{
    if (!stamp.inode || stamp.modified > until)
        return;
    digest->sum += mix(mix(mix(0, stamp.inode), (uint64_t)stamp.size), (uint64_t)stamp.modified);
    digest->newest = MAX(digest->newest, stamp.modified);
}

/* Of the file, or of those in the folder, that were last written no later than `until`. */
static struct digest digest_of(const char *path, int64_t until)
{
    struct digest digest = {0, INT64_MIN};
    add(&digest, stamp_of_path(path), until);
    DIR *folder = opendir(path);
    struct stat status;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) == 0)
            add(&digest, stamp_of_status(&status), until);
    if (folder)
        closedir(folder);
    return digest;
}

void provenance_record(int file, const char *source)
{
    struct provenance record = {stamp_of_open_file(file), digest_of(source, INT64_MAX), ""};
    if (record.source.sum && realpath(source, record.path))
        fsetxattr(file, ATTRIBUTE, &record,
                  offsetof(struct provenance, path) + strlen(record.path) + 1, 0);
}

bool provenance_holds(const char *path)
{
    struct provenance record = {0};
    return getxattr(path, ATTRIBUTE, &record, sizeof record - 1) > 0 &&
           stamp_is_same(record.trace, stamp_of_path(path)) &&
           digest_of(record.path, record.source.newest).sum == record.source.sum;
}
