#include "host/collect/sources/gdb/probe.h"

#include "host/collect/region/read.h"
#include "host/collect/sources/gdb/halt.h"
#include "host/collect/sources/gdb/registers.h"
#include "host/collect/sources/gdb/search.h"
#include "host/collect/sources/parts.h"
#include "host/collect/symbols/image.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SLEEP_ADVICE "a chip that is asleep may give wrong data, so turn on its debugging in sleep"

#define FIRST_RUN (4 * NS_PER_MS)

enum {
    MOST_READINGS = 8,
    MOST_CODE_READ = 64 << 10,
    MOST_PATCHED = 8 /* bytes, as of a checksum that a flashing tool puts in */
};

struct probe {
    struct gdb gdb;
    struct raw_regions *raw;
    const struct source_options *options;
    struct image image; /* open if there is an --elf, and only until the region has been read */
    enum image_match code;
    uint64_t address;
    uint32_t id;
    uint32_t mark;       /* what a frozen log's `collected` is still to be set to, or 0 */
    struct error *error; /* for read_part() */
};

/* Reads until two readings in a row agree. */
static bool read_piece(struct gdb *gdb, uint64_t address, uint8_t *bytes, size_t size,
                       struct error *error)
{
    for (int reading = 0; reading < MOST_READINGS; reading++) {
        uint8_t fresh[GDB_MOST_READ];
        if (!gdb_read(gdb, address, fresh, size, error))
            return false;
        if (reading > 0 && memcmp(fresh, bytes, size) == 0)
            return true;
        memcpy(bytes, fresh, size);
    }
    return fail(error,
                "%s: the memory at 0x%" PRIx64 " differs each time it is read; " SLEEP_ADVICE
                ", or lower the probe's speed",
                gdb->line->name, address);
}

/* Fills that part of `region`, our copy. */
static bool read_part(void *context, uint8_t *region, struct part part)
{
    struct probe *probe = context;
    for (size_t at = part.offset, end = at + part.size; at < end; at += probe->gdb.most_read) {
        if (*probe->options->interrupted)
            return fail(probe->error, "%s: interrupted", probe->gdb.line->name);
        if (!read_piece(&probe->gdb, probe->address + at, region + at,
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
static enum image_match compare_code(struct probe *probe)
{
    size_t total = 0, differing = 0, compared = 0;
    const elf_part_list *code = &probe->image.file.code;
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
                !read_piece(&probe->gdb, part.address + at, bytes, size, &ignored))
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

/* If the board runs another image, the symbol may point at an old region, so we search instead. */
static bool locate(struct probe *probe, struct error *error)
{
    const struct source_options *options = probe->options;
    if (options->elf)
        probe->code = compare_code(probe);
    if (probe->gdb.is_lost)
        return gdb_fail_lost(&probe->gdb, error);
    return options->address >= 0 || (options->elf && probe->code != IMAGE_OTHER) ||
           search_region(&probe->gdb, probe->raw, options, &probe->address, error);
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
                    "this firmware's and that it has opened the monitor; " SLEEP_ADVICE,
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
            !read_piece(&probe->gdb, probe->address + offsetof(struct vpmt_region, ticks),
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

/* Gives a node that goes on its place. The verdict shows it only if the node was at work. */
static void note_place(struct gdb *gdb, struct region_header *header)
{
    if (header->frozen || header->status != VPMT_STARTED)
        return;
    header->halt = (struct vpmt_place){.address = registers_read_pc(gdb)};
    header->halt.check = vpmt_place_check(&header->halt);
}

static bool read_region(struct probe *probe, struct error *error)
{
    struct region region = {.image = probe->code};
    _Alignas(uint32_t) uint8_t front[REGION_FRONT_BYTES];
    if (!read_header(probe, front, &region.header, error))
        return false;
    if (probe->code == IMAGE_SAME && image_has_other_build(&probe->image, &region.header.config))
        return fail(error,
                    "%s: the board holds %s, but the region is left from an earlier build; run the "
                    "firmware first, or to read that older log give --address 0x%" PRIx64
                    " and no --elf",
                    probe->gdb.line->name, probe->options->elf, probe->address);
    if (!await_tick(probe, front, &region.header, error))
        return false;
    note_place(&probe->gdb, &region.header);
    if (probe->gdb.is_lost)
        return gdb_fail_lost(&probe->gdb, error);
    const bool is_read = parts_read_all(probe->raw, &region, front, read_part, probe);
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
    struct probe probe = {
        .raw = raw, .options = options, .address = (uint64_t)MAX(options->address, 0)};
    const bool is_ready =
        !options->elf ||
        (image_open(&probe.image, options->elf, error) &&
         (options->address >= 0 || elf_file_find_region(&probe.image.file, &probe.address, error)));
    const bool ok = is_ready && read_target(&probe, source, error);
    image_close(&probe.image);
    if (ok || !is_ready)
        return ok;
    if (options->source_count == 1)
        return false;
    warn(raw->warnings, "%s", error->text);
    raw->is_partial = true;
    return true;
}
