/* The OTF2 row of the table of readers: finds the archive's anchor file. */
#include "host/formats/import/reader.h"
#include "base/file.h"
#include "host/formats/import/otf2/archive.h"

#include <dirent.h>

/* Counts the anchors in a folder, and gives the path of the first. */
static size_t find_anchors(const char *folder, struct path *first)
{
    size_t count = 0;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (entry->d_name[0] != '.' && path_has_extension(entry->d_name, OTF2_ANCHOR_EXTENSION) &&
            count++ == 0)
            *first = path_printf("%s%s%s", folder, *path_name(folder) ? "/" : "", entry->d_name);
    if (entries)
        closedir(entries);
    return count;
}

static bool recognises(const char *path, const char *head)
{
    (void)head;
    struct path anchor;
    return find_anchors(path, &anchor) > 0;
}

static bool read_otf2(struct trace_builder *builder, const char *path,
                      const struct read_options *options, struct error *error)
{
    struct path anchor;
    const size_t count = find_anchors(path, &anchor);
    if (count > 1)
        return fail(error, "%s holds %zu OTF2 archives; name one, such as %s", path, count,
                    anchor.text);
    return otf2_read_archive(builder, count ? anchor.text : path, options->progress, error);
}

const struct reader otf2_reader = {"OTF2",
                                   "NAME.otf2 or its folder, from Score-P or EZTrace",
                                   {OTF2_ANCHOR_EXTENSION},
                                   recognises,
                                   read_otf2};
