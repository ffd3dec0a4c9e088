#include "host/collect/probe/probe.h"

#include "host/collect/parts.h"
#include "host/collect/probe/elf.h"
#include "host/collect/probe/halt.h"
#include "host/collect/probe/search.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SCHEME "gdb:"
#define SLEEP_ADVICE "a chip that is asleep may give wrong data, so turn on its debugging in sleep"

enum { MOST_READINGS = 8 };

struct probe {
    struct gdb gdb;
    struct harvest *harvest;
    const struct source_options *options;
    uint64_t address;
    uint32_t mark; /* what a frozen log's `collected` is still to be set to, or 0 */
};

bool probe_is_source(const char *source)
{
    return strncmp(source, SCHEME, strlen(SCHEME)) == 0;
}

/* Believes a piece once two readings in a row agree. */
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

struct errand {
    struct probe *probe;
    struct error *error;
};

/* Fills that part of `region`, our copy. */
static bool read_part(void *context, uint8_t *region, struct part part)
{
    struct probe *probe = ((struct errand *)context)->probe;
    struct error *error = ((struct errand *)context)->error;
    for (size_t at = part.offset, end = at + part.size; at < end; at += probe->gdb.most_read) {
        if (*probe->options->interrupted)
            return fail(error, "%s: interrupted", probe->gdb.line->name);
        if (!read_piece(&probe->gdb, probe->address + at, region + at,
                        MIN(probe->gdb.most_read, end - at), error))
            return false;
        progress_update(probe->options->progress, 0, 0);
    }
    return true;
}

static bool read_header(struct probe *probe, struct vpmt_region *header, struct error *error)
{
    const char *name = probe->gdb.line->name;
    if (!read_part(&(struct errand){probe, error}, (uint8_t *)header,
                   (struct part){0, sizeof *header}))
        return false;
    struct error why;
    const enum region_kind kind = region_identify((uint8_t *)header, sizeof *header, &why);
    if (kind == REGION_NONE)
        return fail(error,
                    "%s: there is no region at 0x%" PRIx64 "; check that --elf or --address is "
                    "this firmware's and that it has opened the monitor; " SLEEP_ADVICE,
                    name, probe->address);
    return (kind == REGION_FOUND && region_check_layout(header, &why)) ||
           fail(error, "%s: cannot use the region at 0x%" PRIx64 ": %s", name, probe->address,
                why.text);
}

static void leave(struct probe *probe)
{
    if (!halt_release(&probe->gdb))
        warn(
            probe->harvest->warnings,
            "%s did not confirm that the target runs again; resume it from the server, or reset it",
            probe->gdb.line->name);
    gdb_close(&probe->gdb);
}

/* A frozen log outlives every reset until the node is told that we have it. */
static void conclude(void *context, bool is_written)
{
    struct probe *probe = context;
    const uint64_t address = probe->address + offsetof(struct vpmt_region, collected);
    struct error why;
    if (is_written && !gdb_write_word(&probe->gdb, address, probe->mark, &why))
        warn(probe->harvest->warnings, "%s\nThe node will keep this log until its power is cut.",
             why.text);
    leave(probe);
    free(probe);
}

/* Hands the connection to a sequel, so the target stays halted until the trace is written. */
static bool defer_mark(const struct probe *probe, struct error *error)
{
    struct probe *kept = malloc(sizeof *kept);
    if (!kept || !array_push(&probe->harvest->sequels, (struct sequel){conclude, kept})) {
        free(kept);
        return fail_memory(error);
    }
    *kept = *probe;
    return true;
}

static bool read_region(struct probe *probe, struct error *error)
{
    struct region region = {0};
    if (!read_header(probe, &region.header, error))
        return false;
    uint8_t *bytes = harvest_allocate(probe->harvest, region.header.config.size);
    if (!bytes)
        return fail_memory(error);
    region.bytes = memcpy(bytes, &region.header, sizeof region.header);
    if (!parts_read_all(&region.header, bytes, read_part, &(struct errand){probe, error}))
        return false;
    if (!array_push(&probe->harvest->regions, region))
        return fail_memory(error);
    probe->mark = region.header.collected ? 0 : region.header.frozen;
    return true;
}

static bool visit(struct probe *probe, const char *source, bool is_located, struct error *error)
{
    const struct source_options *options = probe->options;
    struct byte_line *line =
        line_open_tcp(source, source + strlen(SCHEME), options->timeout, error);
    if (!line)
        return false;
    progress_begin(options->progress, source);
    const bool ok =
        gdb_open(&probe->gdb, line, options->timeout, error) && halt_target(&probe->gdb, error) &&
        (is_located ||
         search_region(&probe->gdb, &probe->harvest->net, options, &probe->address, error)) &&
        read_region(probe, error) && (!probe->mark || defer_mark(probe, error));
    if (!ok || !probe->mark)
        leave(probe);
    progress_end(options->progress);
    return ok;
}

bool probe_collect(struct harvest *harvest, const char *source,
                   const struct source_options *options, struct error *error)
{
    struct probe probe = {
        .harvest = harvest, .options = options, .address = (uint64_t)options->address};
    if (options->address < 0 && options->elf &&
        !elf_find_region_in(options->elf, &probe.address, error))
        return false;
    if (visit(&probe, source, options->address >= 0 || options->elf, error))
        return true;
    if (options->source_count == 1)
        return false;
    warn(harvest->warnings, "%s", error->text);
    harvest->is_partial = true;
    return true;
}
