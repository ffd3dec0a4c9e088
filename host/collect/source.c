#include "host/collect/source.h"

#include "base/text.h"
#include "host/collect/sources/dump/dump.h"
#include "host/collect/sources/gdb/probe.h"
#include "host/collect/sources/mpi/folder.h"
#include "host/collect/sources/serial/serial.h"
#include "host/collect/sources/transputer/transputers.h"
#include "host/collect/sources/watch.h"

#include <string.h>
#include <unistd.h>

#define TCP_PREFIX "tcp:"

enum { PROBE_REST_RATIO = 49, FOLDER_REST_RATIO = 19, NAP_US = 50000 };

static bool collect_serial(struct raw_regions *raw, const char *source,
                           const struct source_options *options, struct error *error)
{
    struct byte_line *line = line_open_serial(source, options->baud, error);
    return line && serial_collect(raw, line, options, error);
}

static bool collect_tcp(struct raw_regions *raw, const char *source,
                        const struct source_options *options, struct error *error)
{
    struct byte_line *line =
        line_open_tcp(source, source + strlen(TCP_PREFIX), options->timeout, error);
    return line && serial_collect(raw, line, options, error);
}

enum waiting { CANNOT_WAIT, WAITS_BY_AGENT, WAITS_BY_HALTING, WAITS_BY_READING };

static const struct source_kind {
    const char *prefix, *form, *help;
    bool (*matches)(const char *source); /* NULL takes whatever has the prefix */
    bool (*collect)(struct raw_regions *raw, const char *source,
                    const struct source_options *options, struct error *error);
    enum waiting waiting;
} kinds[] = {
    {"", "DEVICE", "a serial port that leads to the root, such as /dev/ttyUSB0", line_is_device,
     collect_serial, WAITS_BY_AGENT},
    {TCP_PREFIX, "HOST:PORT", "the same, through a serial server", NULL, collect_tcp,
     WAITS_BY_AGENT},
    {PROBE_PREFIX, "HOST:PORT", "one node, through the GDB server of OpenOCD, pyOCD or QEMU", NULL,
     probe_collect, WAITS_BY_HALTING},
    {LINKOPS_PREFIX, "HOST[:PORT]", "transputers, through a link adapter on the network", NULL,
     transputers_collect, CANNOT_WAIT},
    {LINK_DEVICE_PREFIX, "DEVICE", "the same, through a board's driver, as in link:/dev/link0",
     NULL, transputers_collect, CANNOT_WAIT},
    {"", "DIR", "a folder from vpmt-mpi", folder_is_of_mpi, folder_collect, WAITS_BY_READING},
    {"", "DIR", "a folder from vpmt-sim, or of .bin or t4 dumps", file_is_folder,
     dump_collect_folder, CANNOT_WAIT},
    {"", "FILE", "a memory dump; the regions in it are found by their headers", NULL,
     dump_collect_file, CANNOT_WAIT},
};

static const struct source_kind *kind_of(const char *source)
{
    const struct source_kind *kind = kinds;
    while (!text_starts_with(source, kind->prefix) || (kind->matches && !kind->matches(source)))
        kind++;
    return kind;
}

static bool check_options(const char *source, const struct source_options *options,
                          struct error *error)
{
    const struct source_kind *kind = kind_of(source);
    if (!*kind->prefix && !kind->matches && access(source, F_OK) != 0)
        return true; /* reading it will say that it is not there */
    if (options->rearms && kind->waiting != WAITS_BY_AGENT)
        return fail(error,
                    "--rearm needs the agent, on a serial port or tcp:, and %s is neither; leave "
                    "it out",
                    source);
    return !options->waits || kind->waiting != CANNOT_WAIT ||
           fail(error,
                "--wait needs a serial port, tcp:, gdb: or the folder of an MPI job that has "
                "begun, and %s is none of them; leave it out",
                source);
}

static bool read_all(struct raw_regions *raw, const struct operands *sources,
                     const struct source_options *options, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < sources->count; i++)
        ok = kind_of(sources->items[i])->collect(raw, sources->items[i], options, error);
    return ok;
}

/* A probe that stops answering makes the look partial. */
static bool has_ended(const struct raw_regions *look)
{
    bool has_stopped = false, goes_on = false;
    for (size_t i = 0; i < look->regions.count; i++) {
        const struct region *region = &look->regions.items[i];
        has_stopped |= region->header.frozen || region->header.status == VPMT_HALTED;
        goes_on |= region->header.status != VPMT_FINISHED &&
                   (!region_is_of_rank(region) || folder_log_is_live(region));
    }
    return has_stopped || !goes_on || look->is_partial;
}

static uint32_t count_resets(const struct raw_regions *look)
{
    uint32_t count = 0;
    for (size_t i = 0; i < look->regions.count; i++)
        count += look->regions.items[i].header.reset_count;
    return count;
}

static bool rest_until(int64_t time, const struct source_options *options, struct error *error)
{
    while (!*options->interrupted && monotonic_ns() < time) {
        usleep(NAP_US);
        progress_update(options->progress, 0, 0);
    }
    return !*options->interrupted || fail(error, "interrupted; nothing was collected");
}

/* For sources with no agent: each look reads them whole, as a collection does. */
static bool wait_by_reading(const struct raw_regions *raw, const struct operands *sources,
                            const struct source_options *options, int rest_ratio,
                            struct error *error)
{
    struct source_options quiet = *options;
    quiet.progress = NULL;
    quiet.is_look = true;
    struct watch watch = {options, rest_ratio, .began = monotonic_ns()};
    bool ok = true, is_over = false;
    progress_begin(options->progress, WATCH_TITLE);
    for (uint32_t resets = UINT32_MAX; ok && !is_over;) {
        const int64_t start = monotonic_ns();
        struct raw_regions look;
        watch_begin_look(&look, raw);
        ok = read_all(&look, sources, &quiet, error);
        is_over = !ok || has_ended(&look) || count_resets(&look) > resets;
        resets = count_resets(&look);
        is_over = is_over || watch_sees_same_hang(&watch, &look);
        watch_end_look(&look, raw);
        if (!is_over)
            ok = rest_until(watch_next_look(&watch, start, monotonic_ns()), options, error);
    }
    progress_end(options->progress);
    return ok;
}

bool source_collect(struct raw_regions *raw, const struct operands *sources,
                    const struct source_options *options, struct error *error)
{
    bool has[WAITS_BY_READING + 1] = {false};
    for (size_t i = 0; i < sources->count; i++) {
        if (!check_options(sources->items[i], options, error))
            return false;
        has[kind_of(sources->items[i])->waiting] = true;
    }
    const int rest_ratio = has[WAITS_BY_HALTING] ? PROBE_REST_RATIO : FOLDER_REST_RATIO;
    if (options->waits && has[WAITS_BY_AGENT] && (has[WAITS_BY_HALTING] || has[WAITS_BY_READING]))
        return fail(error, "--wait cannot watch the agents and another kind of source together; "
                           "wait with the agents, and then add the rest with --append");
    return (!options->waits || has[WAITS_BY_AGENT] ||
            wait_by_reading(raw, sources, options, rest_ratio, error)) &&
           read_all(raw, sources, options, error);
}

void source_print_help(FILE *stream)
{
    fputs("Sources:\n", stream);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        fprintf(stream, "  %-26s%s\n", phrase("%s%s", kinds[i].prefix, kinds[i].form).text,
                kinds[i].help);
}
