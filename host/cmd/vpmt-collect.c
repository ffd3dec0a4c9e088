/* vpmt-collect: reads the nodes' regions from each source, and writes them as one trace. */
#include "base/command.h"
#include "base/output.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "host/cmd/closing.h"
#include "host/cmd/look.h"
#include "host/collect/append.h"
#include "host/collect/collect.h"
#include "host/collect/source.h"
#include "host/collect/sources/dump/samples.h"
#include "host/collect/sources/transputer/check.h"
#include "host/collect/sources/transputer/transputers.h"
#include "host/collect/symbols/naming.h"
#include "host/trace/commit.h"

#include <stdlib.h>
#include <vpmt/memory.h>

struct request {
    const char *net;
    struct option_list folders, elfs;
    bool is_quiet, appends, only_checks, has_subsystem;
    struct operands sources;
    struct source_options options;
};

static volatile sig_atomic_t interrupted;

/* A closed stderr must not end the collection. Child processes would inherit SIG_IGN. */
static void let_write_fail(int signal_number)
{
    (void)signal_number;
}

static void note_interruption(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

/* A signal lets us keep what has arrived, and a second Ctrl+C ends the program as usual. The others
 * often come in pairs: timeout and a shell that hangs up signal both the process and its group. */
static void catch_interruptions(void)
{
    const struct sigaction once = {.sa_handler = note_interruption,
                                   .sa_flags = SA_RESTART | (int)SA_RESETHAND};
    process_catch_stop_signals(note_interruption);
    sigaction(SIGINT, &once, NULL);
    signal(SIGPIPE, let_write_fail);
}

static bool is_in_source(const char *output, const char *source)
{
    static const char *const names[] = {VPMT_FOLDER_DUMP, VPMT_FOLDER_PLACES, VPMT_FOLDER_NETWORK,
                                        VPMT_FOLDER_NOTES};
    bool found = file_is_same(output, source);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        found |= file_is_same(output, path_printf("%s/%s", source, names[i]).text);
    return found;
}

static bool check_output(const struct request *request, struct error *error)
{
    bool is_input = request->net && file_is_same(request->options.output, request->net);
    const char *map = request->options.maps->path;
    is_input |= map && file_is_same(request->options.output, map);
    for (size_t i = 0; i < request->elfs.count; i++)
        is_input |= file_is_same(request->options.output, request->elfs.items[i]);
    for (size_t i = 0; i < request->sources.count; i++)
        is_input |= is_in_source(request->options.output, request->sources.items[i]);
    if (is_input)
        return fail(error, "%s is an input; give -o another name, such as run.vpmt",
                    request->options.output);
    return output_check_kind(request->options.output, OUTPUT_TRACE, error);
}

static struct net_options reading_of(const struct request *request)
{
    return (struct net_options){.include_folders = request->folders.items,
                                .include_folder_count = request->folders.count};
}

static bool has_only_a_link(const struct request *request)
{
    return request->sources.count == 1 && transputers_is_source(request->sources.items[0]);
}

static bool read_sources(struct raw_regions *raw, const struct request *request,
                         struct error *error)
{
    struct images *images = request->options.images;
    raw->reading = reading_of(request);
    raw->follows_wires = has_only_a_link(request);
    const bool searches = request->net && request->elfs.count == 0;
    struct maps *maps = request->options.maps;
    maps->net_path = request->net;
    maps->warnings = raw->warnings;
    const bool ok = images_add_given(images, &request->elfs, error) && maps_open(maps, error) &&
                    (!request->net || raw_regions_describe(raw, request->net, error)) &&
                    (!searches || images_find(images, &raw->net, request->net, error)) &&
                    source_collect(raw, &request->sources, &request->options, error);
    if (ok) {
        naming_name_firmware(raw, images);
        samples_name_all(raw, maps);
    }
    maps_close(maps);
    return ok && (!request->appends || append_regions(raw, request->options.output, error));
}

/* With --append, the folder that the trace is rebuilt from holds all of it. */
static bool commit(struct output *output, const struct request *request,
                   const struct warnings *warnings, struct error *error)
{
    char *folder = request->appends ? string_printf("%s.memory", request->options.output) : NULL;
    const bool ok = trace_commit(output, folder, warnings, error);
    free(folder);
    return ok;
}

static bool collect(const struct request *request, const struct warnings *warnings, struct run *run,
                    bool *is_stored, struct error *error)
{
    struct output output;
    if (!check_output(request, error) || !output_open(&output, request->options.output, error))
        return false;
    *is_stored = output.temporary; /* and not piped away */
    struct raw_regions raw;
    raw_regions_init(&raw, warnings);
    const bool ok = read_sources(&raw, request, error) &&
                    collect_trace(run, &raw, output.stream, request->options.progress, error) &&
                    commit(&output, request, warnings, error);
    output_abandon(&output);
    if (ok)
        raw_regions_conclude(&raw,
                             *is_stored && !run->is_partial ? TRACE_STORED_WHOLE : TRACE_WRITTEN);
    else /* a dump that changed is then the real cause */
        mapping_check_all(error);
    raw_regions_free(&raw);
    return ok;
}

static struct trace *open_written(void *path, struct error *error)
{
    return trace_open(path, NULL, error);
}

static int collect_and_close(const struct command *command, const struct request *request)
{
    const struct warnings warnings = command_warnings(command);
    const char *path = request->options.output;
    struct run run = {0};
    struct error error;
    bool is_stored;
    const bool ok = collect(request, &warnings, &run, &is_stored, &error);
    if (ok && !request->is_quiet) {
        command_say(command, "wrote %s", path);
        if (is_stored && !closing_print_verdict(&run, open_written, (void *)path, &error))
            warn(&warnings, "there is no verdict: %s", error.text);
    }
    const int exit_code = run.is_partial ? EXIT_PARTIAL : EXIT_SUCCESS;
    run_free(&run);
    return ok ? exit_code : command_failed(command, &error);
}

static int check_links(const struct command *command, const struct request *request)
{
    const struct net_options reading = reading_of(request);
    struct net net;
    struct error error;
    if (!request->net)
        return command_misused(command, "--check tests the declared wires; add --net FILE");
    if (!net_load(&net, request->net, &reading, &error))
        return command_failed(command, &error);
    struct adapter *adapter =
        transputers_connect(request->sources.items[0], request->options.timeout, &error);
    struct buffer report = {0};
    size_t faults = 0;
    if (adapter)
        command_say(command, "resetting the network, which ends any program on it");
    const bool ok =
        adapter && check_network(adapter, &net, &request->options, &report, &faults, &error);
    if (ok)
        text_print_lines(stdout, buffer_text(&report));
    if (adapter)
        adapter->close(adapter);
    buffer_free(&report);
    net_free(&net);
    return ok ? command_finish(command, faults ? EXIT_FAILURE : EXIT_SUCCESS)
              : command_failed(command, &error);
}

static int carry_out(const struct command *command, const struct request *request)
{
    const bool lacks_subsystem = request->options.lacks_subsystem;
    if ((request->only_checks || request->has_subsystem || lacks_subsystem) &&
        !has_only_a_link(request))
        return command_misused(
            command,
            "--check, --subsystem and --no-subsystem go with one source, linkops: or link:");
    if (request->has_subsystem && lacks_subsystem)
        return command_misused(command, "give either --subsystem or --no-subsystem");
    catch_interruptions();
    return (request->only_checks ? check_links : collect_and_close)(command, request);
}

int main(int argc, char **argv)
{
    struct progress progress = {0};
    struct images images = {0};
    struct maps maps = {0};
    struct request request = {.options = {.baud = 115200,
                                          .timeout = 3 * NS_PER_S,
                                          .find_hang = look_for_hang,
                                          .maps = &maps,
                                          .images = &images,
                                          .address = -1,
                                          .output = "run.vpmt",
                                          .progress = &progress,
                                          .interrupted = &interrupted}};
    const struct option_row options[] = {
        {'o', "output", "RUN.vpmt", OPTION_TEXT, &request.options.output,
         "where to write; run.vpmt by default"},
        {0, "net", "FILE", OPTION_TEXT, &request.net,
         "take names, wiring and positions from this description, and find its images"},
        {'I', "include", "DIR", OPTION_LIST, &request.folders,
         "look here for the files that it includes"},
        {0, "baud", "RATE", OPTION_RATE, &request.options.baud,
         "of a serial port; 115200 by default"},
        {0, "timeout", "TIME", OPTION_TIME, &request.options.timeout,
         "give up on a node that is silent for this long; 3s by default"},
        {0, "wait", NULL, OPTION_FLAG, &request.options.waits,
         "collect once the run hangs, ends, or has a node freeze, halt or reset"},
        {0, "rearm", NULL, OPTION_FLAG, &request.options.rearms,
         "once the trace is written, have the nodes start new logs"},
        {0, "elf", "FILE", OPTION_LIST, &request.elfs,
         "a firmware image, or a folder of them, for stacks and lines; may be repeated"},
        {0, "address", "ADDRESS", OPTION_INTEGER, &request.options.address,
         "where the region is, for gdb:"},
        {0, "append", NULL, OPTION_FLAG, &request.appends,
         "add to the nodes read so far, which are kept in RUN.vpmt.memory"},
        {0, "map", "FILE", OPTION_TEXT, &maps.path,
         "icollect's map, for names and lines; by default, the one named like --net's file"},
        {0, "subsystem", NULL, OPTION_FLAG, &request.has_subsystem,
         "drive the root transputer's subsystem port, which is the default"},
        {0, "no-subsystem", NULL, OPTION_FLAG, &request.options.lacks_subsystem,
         "leave its addresses 0 and 4 alone, as another device is there"},
        {0, "check", NULL, OPTION_FLAG, &request.only_checks,
         "only test a link adapter and the wires; this resets the network"},
        {'q', "quiet", NULL, OPTION_FLAG, &request.is_quiet, "print only warnings and errors"},
        {0},
    };
    const struct command command = {
        .name = "vpmt-collect",
        .summary =
            "Pulls the nodes' logs, aligns their clocks, writes one trace and gives its verdict.\n"
            "Exits with 3 if the trace was written but some node is missing from it.",
        .examples = "  vpmt-collect memory -o run.vpmt\n"
                    "  vpmt-collect /dev/ttyUSB0 --baud 921600 --net app.net -o run.vpmt\n"
                    "  vpmt-collect linkops:b300 --net app.pgm -o run.vpmt\n"
                    "  vpmt-collect board0.bin board1.bin --net app.net -o run.vpmt\n",
        .usage = "SOURCE... [-o RUN.vpmt] [OPTION...]",
        .options = options,
        .print_more_help = source_print_help,
        .min_operands = 1,
        .max_operands = SIZE_MAX,
    };
    int exit_code;
    if (!command_parse(&command, argc, argv, &request.sources, &exit_code))
        return exit_code;

    request.options.source_count = request.sources.count;
    exit_code = carry_out(&command, &request);
    images_free(&images);
    return exit_code;
}
