/* Finds the regions in a dump by their headers. */
#include "host/collect/region/read.h"
#include "host/collect/sources/raw_regions.h"
#include "host/collect/sources/stale.h"

#include <stdlib.h>
#include <string.h>
#include <vpmt/memory.h>

enum { LARGE_DUMP = 16 << 20 };

struct scan {
    struct raw_regions *raw;
    const uint8_t *bytes;
    size_t size;
    const char *name;
};

/* The offset of the next magic word, or `end`. */
static size_t find_magic(const struct scan *scan, size_t at, size_t end)
{
    while (at + 4 <= end && *(const uint32_t *)(scan->bytes + at) != VPMT_MAGIC)
        at += 4;
    return at + 4 <= end ? at : end;
}

/* A rank's file and the simulator's are new for each run, so they hold no stale region to look for.
 */
static bool may_hide_another(const struct scan *scan, const struct vpmt_config *config)
{
    return !(config->options & VPMT_MPI_RANK) &&
           (scan->size < LARGE_DUMP || strcmp(path_name(scan->name), VPMT_FOLDER_DUMP) != 0);
}

/* Moves *at to where the scan goes on, and *covered to the end of the region. */
static void take_region(const struct scan *scan, struct region region, size_t *at, size_t *covered)
{
    struct raw_regions *raw = scan->raw;
    const struct vpmt_config *config = &region.header.config;
    const size_t end = *at + (config->size & ~3U);
    *at += 4;
    if (config->size > scan->size - (size_t)(region.bytes - scan->bytes)) {
        raw_regions_lose(raw, config->id, "its dump is cut short; dump the whole reserve again");
        return;
    }
    *at = may_hide_another(scan, config) ? find_magic(scan, *at, end) : end;
    *covered = MAX(*covered, end);
    const size_t count = raw->mappings.count;
    const struct mapping *file = count ? &raw->mappings.items[count - 1] : NULL;
    if (file && (uintptr_t)region.bytes - (uintptr_t)file->data < file->size)
        region.mapped = region.bytes;
    region_set_aside(&region);
    raw->failed |= !array_push(&raw->regions, region);
}

static void take_regions(const struct scan *scan)
{
    for (size_t at = 0, covered = 0; (at = find_magic(scan, at, scan->size)) < scan->size;) {
        struct error why;
        struct region region = {.bytes = scan->bytes + at};
        const enum region_kind kind =
            region_read_header(&region.header, region.bytes, scan->size - at, &why);
        if (kind == REGION_FOUND) {
            take_region(scan, region, &at, &covered);
            continue;
        }
        if (kind == REGION_UNREADABLE && at >= covered) {
            warn(scan->raw->warnings, "%s: cannot use the region at byte %zu: %s", scan->name, at,
                 why.text);
            scan->raw->unreadable_count++;
            scan->raw->is_partial = true;
        }
        at += 4;
    }
}

/* The one of several that is this run's. If nothing shows which, all are lost, and it is NULL. */
static const struct region *choose(const struct scan *scan, const struct region *regions,
                                   size_t count)
{
    struct candidates candidates = {0};
    for (size_t i = 0; i < count; i++)
        stale_add(&candidates, (uint64_t)(regions[i].bytes - scan->bytes), &regions[i].header);
    struct error why;
    const struct candidate *chosen = stale_choose(&candidates, &scan->raw->net, &why);
    for (size_t i = 0; chosen && i < count; i++)
        if (regions[i].bytes == scan->bytes + chosen->address)
            return &regions[i];
    error_format(&why,
                 "%s holds %s; give --net the instrumented description, or dump only the "
                 "present reserve",
                 scan->name, why.text);
    for (size_t i = 0; i < count; i++)
        raw_regions_lose(scan->raw, regions[i].header.config.id, why.text);
    return NULL;
}

/* Each of these two gives how many regions, from the first on, cannot be of one run. */
static size_t count_overlapping(const struct region *regions, size_t count)
{
    const uint8_t *end = regions->bytes + 1;
    size_t same = 0;
    for (; same < count && regions[same].bytes < end; same++)
        end = MAX(end, regions[same].bytes + (regions[same].header.config.size & ~3U));
    return same;
}

/* The ranks of two MPI jobs are told apart later, by when each job began. */
static size_t count_with_one_id(const struct region *regions, size_t count)
{
    size_t same = 1;
    while (same < count && regions[same].header.config.id == regions->header.config.id &&
           !(regions->header.config.options & VPMT_MPI_RANK))
        same++;
    return same;
}

static void leave_out_stale(const struct scan *scan, size_t first,
                            size_t (*count_rivals)(const struct region *regions, size_t count))
{
    struct region *regions = scan->raw->regions.items;
    const size_t end = scan->raw->regions.count;
    size_t kept = first;
    for (size_t at = first, count; regions && at < end; at += count) {
        count = count_rivals(&regions[at], end - at);
        const struct region *current = count > 1 ? choose(scan, &regions[at], count) : &regions[at];
        if (current)
            memmove(&regions[kept++], current, sizeof *current);
    }
    scan->raw->regions.count = kept;
}

static int by_id(const void *first, const void *second)
{
    const struct region *a = first, *b = second;
    return a->header.config.id != b->header.config.id
               ? ORDER(a->header.config.id, b->header.config.id)
               : ORDER(a->bytes, b->bytes);
}

static void sort_by_id(struct raw_regions *raw, size_t first)
{
    struct region *regions = raw->regions.items;
    for (size_t i = first + 1; i < raw->regions.count; i++) {
        if (by_id(&regions[i - 1], &regions[i]) > 0) {
            qsort(regions + first, raw->regions.count - first, sizeof *regions, by_id);
            return;
        }
    }
}

bool raw_regions_scan(struct raw_regions *raw, const uint8_t *bytes, size_t size, const char *name,
                      struct error *error)
{
    const struct scan scan = {raw, bytes, size, name};
    const size_t first = raw->regions.count;
    take_regions(&scan);
    leave_out_stale(&scan, first, count_overlapping);
    sort_by_id(raw, first);
    leave_out_stale(&scan, first, count_with_one_id);
    return raw_regions_check(raw, error);
}
