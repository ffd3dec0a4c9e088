#include "host/formats/export/paraver/backup.h"

#include "base/file.h"
#include "base/output.h"
#include "base/stamp.h"
#include "host/formats/import/paraver/blocks.h"
#include "host/formats/import/paraver/paraver.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { PART_COUNT = 3 };

/* Our comment follows the header, which may fill the first block. */
static bool is_own(const char *path)
{
    struct blocks blocks;
    struct error unread;
    bool ok = blocks_open(&blocks, path, NULL, &unread) && blocks_read(&blocks, &unread) &&
              blocks.next < blocks.end;
    if (ok)
        blocks.next = (const char *)rawmemchr(blocks.next, '\n') + 1;
    ok = ok && (blocks.next < blocks.end || blocks_read(&blocks, &unread)) &&
         strncmp(blocks.next, OWN_COMMENT, strlen(OWN_COMMENT)) == 0;
    blocks_close(&blocks);
    return ok;
}

static char *part_of(const char *path, size_t part)
{
    return part == 0 ? strdup(path) : paraver_companion(path, part == 1 ? ".pcf" : ".row");
}

static bool rename_part(const char *from, const char *to, size_t part)
{
    char *old = part_of(from, part), *fresh = part_of(to, part);
    const bool ok = old && fresh && (file_rename_new(old, fresh) || errno == ENOENT);
    free(old);
    free(fresh);
    return ok;
}

/* All or none. */
static bool rename_parts(const char *from, const char *to)
{
    size_t done = 0;
    while (done < PART_COUNT && rename_part(from, to, done))
        done++;
    if (done == PART_COUNT)
        return true;
    const int cause = errno;
    while (done-- > 0)
        rename_part(to, from, done);
    errno = cause;
    return false;
}

bool paraver_back_up(const char *path, const struct warnings *warnings, struct error *error)
{
    if (stamp_of_path(path).size == 0 || is_own(path))
        return true;
    const char *extension = path_has_extension(path, ".gz") ? ".prv.gz" : ".prv";
    for (unsigned number = 1;; number++) {
        char *kept = path_numbered(path, extension, number);
        const bool ok = kept && rename_parts(path, kept);
        if (ok)
            warn(warnings, OUTPUT_KEPT, path, kept);
        free(kept);
        if (ok || errno != EEXIST)
            return ok || fail_errno(error, "cannot rename the earlier %s", path);
    }
}
