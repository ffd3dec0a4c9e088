#include "host/collect/sources/gdb/probe.h"

#include "host/collect/region/read.h"
#include "host/collect/sources/gdb/halt.h"
#include "host/collect/sources/gdb/registers.h"
#include "host/collect/sources/gdb/search.h"
#include "host/collect/sources/gdb/stacks.h"
#include "host/collect/sources/parts.h"
#include "host/collect/symbols/images.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_RUN (4 * NS_PER_MS)

enum {
    MOST_RUNS = 16,
    MOST_CODE_READ = 64 << 10,
    MOST_PATCHED = 8 /* bytes, as of a checksum that a flashing tool puts in */
};

struct probe {
    struct gdb gdb;
    struct raw_regions *raw;
    const struct source_options *options;
    size_t image_count;
    enum image_match *codes; /* whether the board has each one's, until the region has been read */
    struct image *held;      /* the first that it has, or NULL */
    uint64_t address;
    uint32_t id;
    uint32_t mark;       /* what a frozen log's `collected` is still to be set to, or 0 */
    struct error *error; /* for read_part() */
};

/* Fills that part of `region`, our copy. */
static bool read_part(void *context, uint8_t *region, struct part part)
{
    struct probe *probe = context;
    for (size_t at = part.offset, end = at + part.size; at < end; at += probe->gdb.most_read) {
        if (*probe->options->interrupted)
            return fail(probe->error, "%s: interrupted", probe->gdb.line->name);
        if (!gdb_read_steady(&probe->gdb, probe->address + at, region + at,
                             MIN(probe->gdb.most_read, end - at), probe->error))
            return false;
        progress_update(probe->options->progress, 0, 0);
    }
    return true;
}

/* A locked or sleeping chip reads as all zeros or all ones. */
static bool is_blank(const uint8_t *bytes, size_t size)
{
    return (bytes[0] == 0 || bytes[0] == 0xFF) && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* A large image is sampled, which is enough because an edit moves the code that follows it. */
static enum image_match compare_code(struct probe *probe, const struct image *image)
{
    size_t total = 0, differing = 0, compared = 0;
    const elf_part_list *code = &image->file.code;
    for (size_t i = 0; i < code->count; i++)
        total += code->items[i].size;
    const size_t step = probe->gdb.most_read * (total / MOST_CODE_READ + 1);
    for (size_t index = 0; index < code->count; index++) {
        const struct elf_part part = code->items[index];
        for (size_t at = 0; at < part.size && !*probe->options->interrupted; at += step) {
            const size_t size = MIN(probe->gdb.most_read, part.size - at);
            uint8_t bytes[GDB_MOST_READ] = {0};
            struct error ignored;
            if (probe->gdb.is_lost ||
                !gdb_read_steady(&probe->gdb, part.address + at, bytes, size, &ignored))
                break;
            if (is_blank(bytes, size))
                continue;
            compared += size;
            for (size_t i = 0; i < size; i++)
                differing += bytes[i] != part.bytes[at + i];
            if (differing > MOST_PATCHED)
                return IMAGE_OTHER;
        }
    }
    return compared > 0 && differing == 0 ? IMAGE_SAME : IMAGE_UNKNOWN;
}

/* An image with a hash needs no rival: any other with the same code has its region there too. */
static void compare_images(struct probe *probe)
{
    for (size_t i = 0; i < probe->image_count; i++) {
        struct image *image = &probe->options->images->items.items[i];
        probe->codes[i] =
            probe->held && probe->held->generated.size ? IMAGE_UNKNOWN : compare_code(probe, image);
        if (!probe->held && probe->codes[i] == IMAGE_SAME)
            probe->held = image;
    }
}

/* If the board runs another image, the symbol may point at an old region, so it is only a hint for
 * the search. */
static bool locate(struct probe *probe, struct error *error)
{
    const struct source_options *options = probe->options;
    compare_images(probe);
    if (probe->gdb.is_lost)
        return gdb_fail_lost(&probe->gdb, error);
    if (options->address >= 0)
        return true;
    const struct image *image =
        probe->held || !probe->image_count ? probe->held : options->images->items.items;
    if (image) {
        const bool is_trusted = probe->held || (probe->image_count == 1 && image->is_named &&
                                                probe->codes[0] != IMAGE_OTHER);
        const bool has_symbol = elf_file_find_region(&image->file, &probe->address, error);
        if (is_trusted && (has_symbol || image->is_named))
            return has_symbol;
    }
    return search_region(&probe->gdb, probe->raw, options, &probe->address, error);
}

static bool read_header(struct probe *probe, uint8_t *front, struct region_header *header,
                        struct error *error)
{
    const char *name = probe->gdb.line->name;
    if (!read_part(probe, front, (struct part){0, REGION_FRONT_BYTES}))
        return false;
    struct error why;
    const enum region_kind kind = region_read_header(header, front, REGION_FRONT_BYTES, &why);
    if (kind == REGION_NONE)
        return fail(error,
                    "%s: there is no region at 0x%" PRIx64 "; check that --elf or --address is "
                    "this firmware's and that it has opened the monitor; " GDB_SLEEP_ADVICE,
                    name, probe->address);
    return (kind == REGION_FOUND && region_check_layout(header, &why)) ||
           fail(error, "%s: cannot use the region at 0x%" PRIx64 ": %s", name, probe->address,
                why.text);
}

static void disconnect(struct probe *probe)
{
    if (!halt_release(&probe->gdb))
        warn(
            probe->raw->warnings,
            "%s did not confirm that the target runs again; resume it from the server, or reset it",
            probe->gdb.line->name);
    gdb_close(&probe->gdb);
}

static bool was_left_out(const struct probe *probe)
{
    for (size_t i = 0; i < probe->raw->losses.count; i++)
        if (probe->raw->losses.items[i].id == probe->id)
            return true;
    return false;
}

/* A frozen log outlives every reset until the node is told that we have it. */
static void mark_collected(void *context, enum trace_result result)
{
    struct probe *probe = context;
    const uint64_t address = probe->address + offsetof(struct vpmt_region, collected);
    struct error why;
    if (result != TRACE_NOT_WRITTEN && !was_left_out(probe) &&
        !gdb_write_word(&probe->gdb, address, probe->mark, &why))
        warn(probe->raw->warnings, "%s\nThe node will keep this log until its power is cut.",
             why.text);
    disconnect(probe);
    free(probe);
}

/* Hands the connection to a followup, so the target stays halted until the trace is written. */
static bool defer_mark(const struct probe *probe, struct error *error)
{
    struct probe *kept = malloc(sizeof *kept);
    if (!kept || !array_push(&probe->raw->followups, (struct followup){mark_collected, kept})) {
        free(kept);
        return fail_memory(error);
    }
    *kept = *probe;
    return true;
}

/* A log that is not frozen ends with its last tick, however long ago that was. So the target runs,
 * for twice as long each time, until the next one comes. */
static bool await_tick(struct probe *probe, uint8_t *front, struct region_header *header,
                       struct error *error)
{
    const int64_t patience = probe->gdb.was_halted ? 0 : region_tick_patience(header);
    const uint32_t ticks = header->ticks;
    int64_t waited = 0;
    for (int64_t ns = FIRST_RUN; waited < patience; waited += ns, ns *= 2) {
        uint32_t fresh = 0;
        if (*probe->options->interrupted)
            return fail(error, "%s: interrupted", probe->gdb.line->name);
        if (!halt_run_for(&probe->gdb, ns, error) ||
            !gdb_read_steady(&probe->gdb, probe->address + offsetof(struct vpmt_region, ticks),
                             (uint8_t *)&fresh, sizeof fresh, error))
            return false;
        if (fresh != ticks || probe->gdb.was_halted)
            return read_header(probe, front, header, error);
    }
    if (patience == 0)
        return true;
    const bool ok = read_header(probe, front, header, error);
    header->stands_still = region_tick_patience(header) > 0;
    return ok;
}

/* QEMU 7 cannot show what a handler interrupted, so the target may run until it has returned. */
static bool await_task(struct probe *probe, uint8_t *front, struct region *region,
                       struct error *error)
{
    const bool needs_task = region->image.path && !probe->options->is_look &&
                            region->header.stacks && !region->header.frozen &&
                            !region->header.stands_still;
    int runs = 0;
    for (; needs_task && runs < MOST_RUNS && !probe->gdb.was_halted &&
           registers_hide_task(&probe->gdb);
         runs++)
        if (!halt_run_for(&probe->gdb, FIRST_RUN, error))
            return false;
    return runs == 0 || read_header(probe, front, &region->header, error);
}

/* Gives a node that goes on its place. The verdict shows it only if the node was at work. */
static void note_place(struct gdb *gdb, struct region_header *header)
{
    if (header->frozen || header->status != VPMT_STARTED)
        return;
    header->halt = (struct vpmt_place){.address = registers_read_pc(gdb)};
    header->halt.check = vpmt_place_check(&header->halt);
}

static bool read_places(struct probe *probe, struct region *region, struct error *error)
{
    if (!parts_read_places(region, read_part, probe))
        return false;
    if (region->image.path)
        stacks_read(&probe->gdb, probe->raw, region);
    return !probe->gdb.is_lost || gdb_fail_lost(&probe->gdb, error);
}

static bool read_region(struct probe *probe, struct error *error)
{
    const struct source_options *options = probe->options;
    struct region region = {0};
    _Alignas(uint32_t) uint8_t front[REGION_FRONT_BYTES];
    if (!read_header(probe, front, &region.header, error))
        return false;
    region.image = images_choose(options->images, &region.header.config, probe->codes);
    if (probe->held && options->address < 0 && region.image.match == IMAGE_OTHER)
        return fail(error,
                    "%s: the board holds %s, but the region is left from an earlier build; run the "
                    "firmware first, or to read that older log give --address 0x%" PRIx64,
                    probe->gdb.line->name, probe->held->file.path, probe->address);
    if (!await_tick(probe, front, &region.header, error) ||
        !await_task(probe, front, &region, error))
        return false;
    note_place(&probe->gdb, &region.header);
    if (probe->gdb.is_lost)
        return gdb_fail_lost(&probe->gdb, error);
    const bool is_read = parts_read_all(probe->raw, &region, front, read_part, probe) &&
                         (options->is_look || read_places(probe, &region, error));
    probe->raw->failed |= is_read && !array_push(&probe->raw->regions, region);
    if (!raw_regions_check(probe->raw, error) || !is_read)
        return false;
    probe->id = region.header.config.id;
    probe->mark = region.header.collected ? 0 : region.header.frozen;
    return true;
}

/* A second Ctrl+C would end the program with the target halted. Every wait here has a limit. */
static void keep_catching_ctrl_c(void)
{
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) == 0) {
        action.sa_flags &= ~(int)SA_RESETHAND;
        sigaction(SIGINT, &action, NULL);
    }
}

static bool read_target(struct probe *probe, const char *source, struct error *error)
{
    const struct source_options *options = probe->options;
    probe->error = error;
    keep_catching_ctrl_c();
    struct byte_line *line =
        line_open_tcp(source, source + strlen(PROBE_PREFIX), options->timeout, error);
    if (!line)
        return false;
    progress_begin(options->progress, source);
    const bool ok = gdb_open(&probe->gdb, line, options->timeout, error) &&
                    halt_target(&probe->gdb, error) && locate(probe, error) &&
                    read_region(probe, error) && (!probe->mark || defer_mark(probe, error));
    if (!ok || !probe->mark)
        disconnect(probe);
    progress_end(options->progress);
    return ok;
}

bool probe_collect(struct raw_regions *raw, const char *source,
                   const struct source_options *options, struct error *error)
{
    struct probe probe = {.raw = raw,
                          .options = options,
                          .image_count = options->images ? options->images->items.count : 0,
                          .address = (uint64_t)MAX(options->address, 0)};
    probe.codes = calloc(probe.image_count + 1, sizeof *probe.codes);
    if (!probe.codes)
        return fail_memory(error);
    const bool ok = read_target(&probe, source, error);
    free(probe.codes);
    if (ok)
        return true;
    if (options->source_count == 1)
        return false;
    warn(raw->warnings, "%s", error->text);
    raw->is_partial = true;
    return true;
}
