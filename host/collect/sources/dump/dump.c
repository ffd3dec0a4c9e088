#include "host/collect/sources/dump/dump.h"

#include "base/text.h"
#include "host/collect/region/places.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vpmt/memory.h>

/* The t4 emulator leaves this in the folder where each node ran. */
#define T4_DUMP "dump"

/* It lasts as long as `raw`. */
static bool map_file(struct raw_regions *raw, const char *path, struct mapping *mapping,
                     struct error *error)
{
    if (!array_reserve(&raw->mappings, raw->mappings.count + 1))
        return fail_memory(error);
    if (!file_map(path, mapping, error))
        return false;
    raw->mappings.items[raw->mappings.count++] = *mapping;
    return true;
}

/* Gives the regions from `first` on what the file beside their dump has for them. Both are in the
 * order of their ids. */
static void read_places(struct raw_regions *raw, const char *dump, size_t first)
{
    if (!path_has_extension(dump, VPMT_DUMP_EXTENSION))
        return;
    const struct path path = path_printf("%.*s" VPMT_PLACES_EXTENSION,
                                         (int)(strlen(dump) - strlen(VPMT_DUMP_EXTENSION)), dump);
    struct mapping file = {0};
    struct error why;
    if (access(path.text, F_OK) == 0 && !map_file(raw, path.text, &file, &why))
        warn(raw->warnings, "%s", why.text);
    for (size_t at = 0, size; at < file.size; at += size) {
        size = file.size - at > PLACES_HEADER_BYTES ? places_size(file.data + at) : 0;
        const uint32_t id = places_owner(file.data + at, size <= file.size - at ? size : 0);
        if (id == VPMT_NO_PEER) {
            raw_regions_warn(raw, "%s is damaged, so some stacks are not known", path.text);
            return;
        }
        while (first < raw->regions.count && raw->regions.items[first].header.config.id < id)
            first++;
        if (first < raw->regions.count && raw->regions.items[first].header.config.id == id) {
            raw->regions.items[first].places = file.data + at;
            raw->regions.items[first].places_size = size;
        }
    }
}

static bool read_dump(struct raw_regions *raw, const char *path, struct error *error)
{
    const size_t first = raw->regions.count;
    struct mapping file;
    if (!map_file(raw, path, &file, error) ||
        !raw_regions_scan(raw, file.data, file.size, path, error))
        return false;
    if (raw->regions.count > first)
        read_places(raw, path, first);
    return true;
}

/* objcopy's name for a format that holds memory as text, or NULL. */
static const char *text_format(const struct mapping *file)
{
    enum { SHORTEST_RECORD = 10 };
    if (file->size < SHORTEST_RECORD)
        return NULL;
    for (size_t i = 1; i < SHORTEST_RECORD; i++)
        if (!isxdigit(file->data[i]))
            return NULL;
    if (file->data[0] == ':')
        return "ihex";
    return file->data[0] == 'S' ? "srec" : NULL;
}

static bool fail_text(const char *path, const char *format, struct error *error)
{
    struct buffer word = {0};
    text_add_shell_word(&word, path);
    error_format(error,
                 "%s holds memory as text, and a dump must be raw bytes. Convert it with:\n"
                 "  objcopy -I %s -O binary %s %s" VPMT_DUMP_EXTENSION,
                 path, format, buffer_text(&word), buffer_text(&word));
    buffer_free(&word);
    return false;
}

static size_t count_found(const struct raw_regions *raw)
{
    return raw->regions.count + raw->losses.count + raw->unreadable_count;
}

bool dump_collect_file(struct raw_regions *raw, const char *path,
                       const struct source_options *options, struct error *error)
{
    (void)options;
    const size_t before = count_found(raw);
    if (!read_dump(raw, path, error))
        return false;
    if (count_found(raw) == before) {
        const char *format = text_format(&raw->mappings.items[raw->mappings.count - 1]);
        if (format)
            return fail_text(path, format, error);
        warn(raw->warnings, "%s holds no readable region; a dump must include the whole reserve",
             path);
        raw->is_partial = true;
    }
    return true;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* One file that cannot be read costs only its own nodes. */
static void scan_entry(struct raw_regions *raw, const char *folder, const char *name)
{
    const bool is_dump = path_has_extension(name, VPMT_DUMP_EXTENSION);
    struct path path = path_printf("%s/%s", folder, name);
    const bool is_folder = !is_dump && file_is_folder(path.text);
    if (is_folder)
        path = path_printf("%s/%s/" T4_DUMP, folder, name);
    const bool is_from_t4 = (is_folder || strcmp(name, T4_DUMP) == 0) &&
                            access(path.text, F_OK) == 0 && !file_is_folder(path.text);
    struct error why;
    if ((is_dump || is_from_t4) && !read_dump(raw, path.text, &why)) {
        warn(raw->warnings, "%s", why.text);
        raw->is_partial = true;
    }
}

static void read_description(struct raw_regions *raw, const char *folder)
{
    const struct path path = path_printf("%s/" VPMT_FOLDER_NETWORK, folder);
    struct error why;
    if (access(path.text, F_OK) == 0 && !raw_regions_describe(raw, path.text, &why))
        warn(raw->warnings, "%s\nGoing on with the names and wiring that the nodes recorded.",
             why.text);
}

static void read_notes(struct raw_regions *raw, const char *folder)
{
    enum { MOST_BYTES = 1 << 20 };
    const struct path path = path_printf("%s/" VPMT_FOLDER_NOTES, folder);
    struct buffer notes = {0};
    struct error why;
    if (access(path.text, F_OK) == 0 && !file_read(path.text, MOST_BYTES, &notes, &why))
        warn(raw->warnings, "%s", why.text);
    for (char *rest = notes.data, *line; (line = strsep(&rest, "\r\n"));)
        if (*line)
            raw_regions_note(raw, line);
    buffer_free(&notes);
}

bool dump_collect_folder(struct raw_regions *raw, const char *folder,
                         const struct source_options *options, struct error *error)
{
    (void)options;
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return fail_errno(error, "cannot read the folder %s", folder);
    read_description(raw, folder);
    read_notes(raw, folder);
    for (int i = 0; i < count; i++) {
        scan_entry(raw, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return raw_regions_check(raw, error);
}
