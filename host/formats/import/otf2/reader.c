/* The OTF2 row of the table of readers: finds the archive's anchor file. */
#include "host/formats/import/reader.h"
#include "base/file.h"
#include "host/formats/import/otf2/archive.h"

#include <dirent.h>

/* Counts the anchors in a folder, and adds the path of the first. */
static size_t find_anchors(const char *folder, struct buffer *first)
{
    size_t count = 0;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (entry->d_name[0] != '.' && path_has_extension(entry->d_name, OTF2_ANCHOR_EXTENSION) &&
            count++ == 0)
            buffer_printf(first, "%s%s%s", folder, *path_name(folder) ? "/" : "", entry->d_name);
    if (entries)
        closedir(entries);
    return count;
}

static bool recognises(const char *path, const char *head)
{
    (void)head;
    struct buffer anchor = {0};
    const size_t count = find_anchors(path, &anchor);
    buffer_free(&anchor);
    return count > 0;
}

static bool read_otf2(struct trace_builder *builder, const char *path,
                      const struct read_options *options, struct error *error)
{
    struct buffer anchor = {0};
    const size_t count = find_anchors(path, &anchor);
    const bool ok = count > 1 ? fail(error, "%s holds %zu OTF2 archives; name one, such as %s",
                                     path, count, buffer_text(&anchor))
                              : otf2_read_archive(builder, count ? buffer_text(&anchor) : path,
                                                  options->progress, error);
    buffer_free(&anchor);
    return ok;
}

const struct reader otf2_reader = {"OTF2",
                                   "NAME.otf2 or its folder, from Score-P or EZTrace",
                                   {OTF2_ANCHOR_EXTENSION},
                                   recognises,
                                   read_otf2};
