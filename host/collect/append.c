#include "host/collect/append.h"

#include "base/output.h"
#include "host/collect/decode/summary.h"
#include "host/collect/region/stacks.h"
#include "host/collect/region/tasks.h"
#include "host/collect/sources/dump/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vpmt/memory.h>

static bool write_places(const struct region *region, const char *folder, struct error *error)
{
    const struct path path =
        path_printf("%s/node-%" PRIu32 VPMT_PLACES_EXTENSION, folder, region->header.config.id);
    if (region->places)
        return output_write_file(path.text, region->places, region->places_size, error);
    return unlink(path.text) == 0 || errno == ENOENT ||
           fail_errno(error, "cannot remove %s", path.text);
}

/* With the places and the tasks that its image named, and without its stacks' data. */
static bool write_region(const struct region *region, const char *folder, struct error *error)
{
    const struct region_header *header = &region->header;
    const struct path path =
        path_printf("%s/node-%" PRIu32 VPMT_DUMP_EXTENSION, folder, header->config.id);
    uint8_t *bytes = malloc(header->config.size);
    if (!bytes)
        return fail_memory(error);
    header->format->store_additions(header, memcpy(bytes, region->bytes, header->config.size));
    struct region_tasks tasks;
    if (region_read_tasks(region, &tasks, &(uint32_t){0}))
        memcpy(bytes + tasks.table.offset, tasks.records, tasks.table.size);
    const struct part snapshot = region_snapshot_room(region);
    memset(bytes + snapshot.offset, 0, snapshot.size);
    const bool ok = output_write_file(path.text, bytes, header->config.size, error) &&
                    write_places(region, folder, error);
    free(bytes);
    return ok;
}

static int by_id(const void *a, const void *b)
{
    return ORDER(((const struct region *)a)->header.config.id,
                 ((const struct region *)b)->header.config.id);
}

/* A bad reading must not replace a good one. Those that stay are sorted by id. */
static bool keep_sound_regions(struct raw_regions *raw, struct error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < raw->regions.count; i++) {
        const struct region region = raw->regions.items[i];
        struct summary summary;
        struct error why;
        if (summary_make(&summary, &region, &why)) {
            raw->regions.items[kept++] = region;
        } else {
            warn(raw->warnings, "node %" PRIu32 " was not appended: %s", region.header.config.id,
                 why.text);
            raw->is_partial = true;
        }
        summary_free(&summary);
    }
    raw->regions.count = kept;
    array_sort(&raw->regions, by_id);
    return kept > 0 || fail(error, "there is no sound region to append, so nothing was changed");
}

static const struct region *find_id(const struct region *sorted, size_t count,
                                    const struct region *region)
{
    return bsearch(region, sorted, count, sizeof *sorted, by_id);
}

/* Whether a later reading may be of the same log. */
static bool goes_on_from(const struct region_header *new, const struct region_header *old)
{
    const bool stays_frozen = old->frozen && !(old->config.options & VPMT_CONTINUE_ON_RESET);
    const bool has_started = old->status != VPMT_BOOTING && !old->reset_count;
    return memcmp(&new->config, &old->config, sizeof new->config) == 0 &&
           new->run == old->run &&new->opened == old->opened &&
           (!has_started || new->started == old->started) &&
           (!stays_frozen || (new->frozen &&new->frozen_at == old->frozen_at)) &&
           new->reset_count >= old->reset_count &&
           (new->reset_count > old->reset_count || new->ticks >= old->ticks);
}

/* Renames the folder to the first free name of the form RUN.vpmt.1.memory. NULL on failure. */
static char *set_aside(const char *folder, const char *output, struct error *error)
{
    for (unsigned number = 1;; number++) {
        char *path = string_printf("%s.%u.memory", output, number);
        if (!path) {
            (void)fail_memory(error);
            return NULL;
        }
        const bool is_free = access(path, F_OK) != 0;
        if (is_free && rename(folder, path) == 0)
            return path;
        if (is_free)
            (void)fail_errno(error, "cannot keep the earlier run's %s as %s", folder, path);
        free(path);
        if (is_free)
            return NULL;
    }
}

/* A node that has begun another log shows that the whole folder is of an earlier run. */
static bool start_anew_if_old(struct raw_regions *raw, const char *folder, const char *output,
                              struct error *error)
{
    struct raw_regions old;
    raw_regions_init(&old, NULL);
    bool ok = !file_is_folder(folder) || dump_collect_folder(&old, folder, NULL, error);
    const struct region *restarted = NULL;
    for (size_t i = 0; ok && !restarted && i < old.regions.count; i++) {
        const struct region *new =
            find_id(raw->regions.items, raw->regions.count, &old.regions.items[i]);
        if (new && !goes_on_from(&new->header, &old.regions.items[i].header))
            restarted = new;
    }
    char *aside = restarted ? set_aside(folder, output, error) : NULL;
    ok = ok && (!restarted || aside);
    if (aside)
        warn(raw->warnings,
             "%s has begun a new run, so the nodes that were read before are now in %s",
             raw_regions_name(raw, &restarted->header.config).text, aside);
    for (size_t i = 0; aside && i < old.regions.count; i++)
        if (!find_id(raw->regions.items, raw->regions.count, &old.regions.items[i]))
            raw_regions_lose(raw, old.regions.items[i].header.config.id,
                             "it was last read in an earlier run; read it again with --append");
    free(aside);
    raw_regions_free(&old);
    return ok;
}

/* The new readings are replaced by all that the folder holds. */
static bool read_folder(struct raw_regions *raw, const char *folder, struct error *error)
{
    const size_t count = raw->regions.count;
    if (!dump_collect_folder(raw, folder, NULL, error))
        return false;
    struct region *regions = raw->regions.items;
    for (size_t i = count; i < raw->regions.count; i++)
        regions[i].was_kept = !find_id(regions, count, &regions[i]);
    raw->regions.count -= count;
    memmove(regions, regions + count, raw->regions.count * sizeof *regions);
    return true;
}

bool append_regions(struct raw_regions *raw, const char *output, struct error *error)
{
    if (strcmp(output, "-") == 0)
        return fail(error, "--append keeps regions beside the trace; give -o a file's name");
    char *folder = string_printf("%s.memory", output);
    bool ok = (folder || fail_memory(error)) && keep_sound_regions(raw, error) &&
              start_anew_if_old(raw, folder, output, error) && file_make_folder(folder, error);
    for (size_t i = 0; ok && i < raw->regions.count; i++)
        ok = write_region(&raw->regions.items[i], folder, error);
    ok = ok && read_folder(raw, folder, error);
    free(folder);
    return ok;
}
