#include "host/collect/source.h"

#include "base/text.h"
#include "host/collect/sources/dump/dump.h"
#include "host/collect/sources/gdb/probe.h"
#include "host/collect/sources/mpi/folder.h"
#include "host/collect/sources/serial/serial.h"
#include "host/collect/sources/transputer/transputers.h"

#include <string.h>
#include <unistd.h>

#define TCP_PREFIX "tcp:"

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

static const struct source_kind {
    const char *prefix, *form, *help;
    bool (*matches)(const char *source); /* NULL takes whatever has the prefix */
    bool (*collect)(struct raw_regions *raw, const char *source,
                    const struct source_options *options, struct error *error);
    bool has_agent;
} kinds[] = {
    {"", "DEVICE", "a serial port that leads to the root, such as /dev/ttyUSB0", line_is_device,
     collect_serial, true},
    {TCP_PREFIX, "HOST:PORT", "the same, through a serial server", NULL, collect_tcp, true},
    {PROBE_PREFIX, "HOST:PORT", "one node, through the GDB server of OpenOCD, pyOCD or QEMU", NULL,
     probe_collect, false},
    {LINKOPS_PREFIX, "HOST[:PORT]", "transputers, through a link adapter on the network", NULL,
     transputers_collect, false},
    {LINK_DEVICE_PREFIX, "DEVICE", "the same, through a board's driver, as in link:/dev/link0",
     NULL, transputers_collect, false},
    {"", "DIR", "a folder from vpmt-mpi", folder_is_of_mpi, folder_collect, false},
    {"", "DIR", "a folder from vpmt-sim, or of .bin or t4 dumps", file_is_folder,
     dump_collect_folder, false},
    {"", "FILE", "a memory dump; the regions in it are found by their headers", NULL,
     dump_collect_file, false},
};

bool source_collect(struct raw_regions *raw, const char *source,
                    const struct source_options *options, struct error *error)
{
    const struct source_kind *kind = kinds;
    while (!text_starts_with(source, kind->prefix) || (kind->matches && !kind->matches(source)))
        kind++;
    if ((options->waits || options->rearms) && !kind->has_agent &&
        (*kind->prefix || kind->matches || access(source, F_OK) == 0))
        return fail(error,
                    "--wait and --rearm need the agent, on a serial port or tcp:, and %s is "
                    "neither; leave them out",
                    source);
    return kind->collect(raw, source, options, error);
}

void source_print_help(FILE *stream)
{
    fputs("Sources:\n", stream);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        fprintf(stream, "  %-26s%s\n", phrase("%s%s", kinds[i].prefix, kinds[i].form).text,
                kinds[i].help);
}
