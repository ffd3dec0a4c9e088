/* vpmt-run: runs vpmt-sim, vpmt-collect and vpmt-report, one after another. */
#include "base/array.h"
#include "base/command.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include "host/cmd/run/stage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vpmt/memory.h>

struct request {
    const char *net, *output;
    int64_t until, seed; /* until is negative if there is no limit */
    struct option_list defines, include_folders;
    bool logs_events, profiles, opens_viewer, is_quiet;
};

struct arguments {
    const char *items[4 * COUNT_OF(((struct option_list *)0)->items) + 20];
    size_t count;
};

static void add(struct arguments *arguments, const char *option, const char *value)
{
    if (!value)
        return;
    arguments->items[arguments->count++] = option;
    arguments->items[arguments->count++] = value;
}

static int simulate(const struct command *command, const struct request *request,
                    const char *folder)
{
    struct arguments sim = {
        {"bin/vpmt-sim", request->logs_events ? "--events" : "--monitor", "--no-verdict"}, 3};
    add(&sim, "-o", folder);
    char until[32], seed[32];
    snprintf(until, sizeof until, "%" PRId64 "ns", request->until);
    snprintf(seed, sizeof seed, "%" PRId64, request->seed);
    add(&sim, "--until", request->until < 0 ? NULL : until);
    add(&sim, "--seed", seed);
    if (request->profiles)
        sim.items[sim.count++] = "--profile";
    if (request->is_quiet)
        sim.items[sim.count++] = "-q";
    for (size_t i = 0; i < request->defines.count; i++)
        add(&sim, "-D", request->defines.items[i]);
    for (size_t i = 0; i < request->include_folders.count; i++)
        add(&sim, "-I", request->include_folders.items[i]);
    add(&sim, "--", request->net);
    return stage_run(command, sim.items);
}

static void remove_memory(const char *folder)
{
    static const char *const names[] = {VPMT_FOLDER_DUMP, VPMT_FOLDER_PLACES, VPMT_FOLDER_NETWORK,
                                        VPMT_FOLDER_NOTES};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(path_printf("%s/%s", folder, names[i]).text);
    rmdir(folder);
}

static bool has_memory(const char *folder)
{
    return access(path_printf("%s/" VPMT_FOLDER_DUMP, folder).text, F_OK) == 0;
}

static bool has_trace(int exit_code)
{
    return exit_code == EXIT_SUCCESS || exit_code == EXIT_PARTIAL;
}

static void say_where_memory_is(const struct command *command, const char *folder)
{
    struct buffer word = {0};
    text_add_shell_word(&word, folder);
    command_say(command, "the nodes' memory is kept; to make the trace, run: vpmt-collect %s",
                buffer_text(&word));
    buffer_free(&word);
}

/* A simulation that could not print, as when its terminal is gone, fails but leaves its memory. */
static int make_trace(const struct command *command, const struct request *request)
{
    char *folder = file_make_temporary_folder();
    if (!folder) {
        struct error error;
        error_format_errno(&error, "cannot make a folder for the nodes' memory in TMPDIR");
        return command_failed(command, &error);
    }
    const int simulated = simulate(command, request, folder);
    int collected = EXIT_FAILURE;
    if (simulated == EXIT_SUCCESS || has_memory(folder))
        collected =
            stage_run_to_end(command, (const char *[]){"bin/vpmt-collect", "-q", "-o",
                                                       request->output, "--", folder, NULL});
    if (has_trace(collected) || !has_memory(folder))
        remove_memory(folder);
    else
        say_where_memory_is(command, folder);
    free(folder);
    return simulated == EXIT_SUCCESS ? collected : simulated;
}

static int show(const struct command *command, const struct request *request)
{
    const int exit_code =
        stage_run(command, (const char *[]){"bin/vpmt-report", "--", request->output, NULL});
    if (exit_code != EXIT_SUCCESS)
        return exit_code;
    if (request->opens_viewer && !stage_fatal_signal())
        return stage_run(command, (const char *[]){"bin/vpmt-view", "--", request->output, NULL});
    if (!request->is_quiet)
        command_say(command, "wrote %s; vpmt-view replays it", request->output);
    return EXIT_SUCCESS;
}

/* These mistakes would otherwise show only after a long run. */
static int check_request(const struct command *command, const struct request *request)
{
    if (request->until == 0)
        return command_misused(command, "--until 0 would run nothing; give a later time");
    if (file_is_same(request->net, request->output))
        return command_misused(command,
                               "%s is the description; give -o another name, such as run.vpmt",
                               request->output);
    struct stat old;
    if (strcmp(request->output, "-") == 0 ||
        (stat(request->output, &old) == 0 && !S_ISREG(old.st_mode)))
        return command_misused(
            command,
            "the verdict is read back from the trace, so -o must name a file, such as run.vpmt");
    struct output trial;
    struct error error;
    if (!output_check_kind(request->output, OUTPUT_TRACE, &error))
        return command_misused(command, "%s", error.text);
    if (!output_open(&trial, request->output, &error))
        return command_failed(command, &error);
    output_abandon(&trial);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    struct request request = {.output = "run.vpmt", .until = -1};
    const struct option_row options[] = {
        {'o', "output", "RUN.vpmt", OPTION_TEXT, &request.output,
         "where to write; run.vpmt by default"},
        {'D', "define", "NAME=VALUE", OPTION_LIST, &request.defines, "override a 'let'"},
        {'I', "include", "DIR", OPTION_LIST, &request.include_folders,
         "look there for included descriptions"},
        {0, "until", "TIME", OPTION_TIME, &request.until, "stop at this simulated time"},
        {0, "seed", "N", OPTION_INTEGER, &request.seed, "seed the programs' rand()"},
        {0, "events", NULL, OPTION_FLAG, &request.logs_events,
         "also log messages, phases, counters and marks"},
        {0, "profile", NULL, OPTION_FLAG, &request.profiles,
         "also find which functions take the time"},
        {0, "view", NULL, OPTION_FLAG, &request.opens_viewer, "open the viewer afterwards"},
        {'q', "quiet", NULL, OPTION_FLAG, &request.is_quiet, "hide the programs' stdout"},
        {0},
    };
    const struct command command = {
        .name = "vpmt-run",
        .summary =
            "Instruments, simulates and collects a network, then prints the verdict.\n"
            "The description is not changed. Ctrl+C or kill ends the run and still collects it.",
        .examples = "  vpmt-run app.net\n"
                    "  vpmt-run app.net -D N=16 --until 2s -o wide.vpmt --view\n",
        .usage = "NET [OPTION...]",
        .options = options,
        .min_operands = 1,
        .max_operands = 1,
    };
    struct operands operands;
    int exit_code;
    if (!command_parse(&command, argc, argv, &operands, &exit_code))
        return exit_code;
    request.net = operands.items[0];
    exit_code = check_request(&command, &request);
    if (exit_code != EXIT_SUCCESS)
        return exit_code;

    stage_catch_signals();
    exit_code = make_trace(&command, &request);
    if (has_trace(exit_code)) {
        const int shown = show(&command, &request);
        exit_code = shown == EXIT_SUCCESS ? exit_code : shown;
    }
    return stage_fatal_signal() ? 128 + stage_fatal_signal() : exit_code;
}
