/* vpmt-net: shows and instruments descriptions, and generates firmware from them. */
#include "base/command.h"
#include "base/text.h"
#include "netdesc/formats/load.h"
#include "netdesc/formats/write.h"
#include "netdesc/generate/generate.h"
#include "netdesc/layout/layout.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The options of every subcommand that reads a description. */
struct reading {
    struct option_list defines, folders;
    struct warnings warnings;
};

#define READING_ROWS(reading)                                                                      \
    {'D', "define", "NAME=VALUE", OPTION_LIST, &(reading).defines, "override a 'let'"},            \
    {                                                                                              \
        'I', "include", "DIR", OPTION_LIST, &(reading).folders, "look here for included files"     \
    }

static struct net_options options_of(struct reading *reading, const struct command *command)
{
    reading->warnings = command_warnings(command);
    return (struct net_options){.defines = reading->defines.items,
                                .define_count = reading->defines.count,
                                .include_folders = reading->folders.items,
                                .include_folder_count = reading->folders.count,
                                .warnings = &reading->warnings};
}

static int show(int argc, char **argv)
{
    struct reading reading = {0};
    bool as_json = false, as_dot = false, as_net = false;
    const struct option_row rows[] = {
        {0, "json", NULL, OPTION_FLAG, &as_json, "print JSON"},
        {0, "dot", NULL, OPTION_FLAG, &as_dot, "print a graph for Graphviz"},
        {0, "net", NULL, OPTION_FLAG, &as_net, "print a .net file with no loops or includes"},
        READING_ROWS(reading),
        {0}};
    const struct command command = {
        .name = "vpmt-net show",
        .summary = "Checks a network description, and prints its nodes and links.",
        .examples = "  vpmt-net show app.net\n"
                    "  vpmt-net show app.net -D N=16 --json\n"
                    "  vpmt-net show app.net --dot | neato -Tpng -o app.png\n",
        .usage = "FILE [--json | --dot | --net] [-D NAME=VALUE] [-I DIR]",
        .options = rows,
        .print_more_help = net_print_formats,
        .min_operands = 1,
        .max_operands = 1};
    struct operands operands;
    int exit_code;
    if (!command_parse(&command, argc, argv, &operands, &exit_code))
        return exit_code;
    if (as_json + as_dot + as_net > 1)
        return command_misused(&command, "choose one of --json, --dot and --net");
    const struct net_options options = options_of(&reading, &command);
    struct net net;
    struct error error;
    const bool ok = net_load(&net, operands.items[0], &options, &error) &&
                    (!(as_json || as_dot) || net_lay_out(&net, &error));
    if (ok)
        (as_json  ? net_write_json
         : as_dot ? net_write_dot
         : as_net ? net_write_description
                  : net_write_text)(&net, stdout);
    net_free(&net);
    return ok ? command_finish(&command, EXIT_SUCCESS) : command_failed(&command, &error);
}

static enum net_choice choice_of(bool is_on, bool is_off)
{
    return is_on ? NET_ON : is_off ? NET_OFF : NET_AS_IT_IS;
}

static int instrument(int argc, char **argv)
{
    struct reading reading = {0};
    struct buffer advice = {0};
    struct net_request request = {.reserve = -1, .advice = &advice};
    const char *output = NULL, *mode = "";
    bool events = false, no_events = false, profile = false, no_profile = false;
    bool dos = false, no_dos = false, is_quiet = false, has_changed;
    int64_t period = INT64_MIN, halt_after = INT64_MIN;
    const struct option_row rows[] = {
        {'o', "output", "OUT", OPTION_TEXT, &output, "write a copy, and leave FILE as it is"},
        {0, "reserve", "SIZE", OPTION_SIZE, &request.reserve, "memory for each node's logs (100K)"},
        {0, "mode", "MODE", OPTION_TEXT, &mode,
         "ring keeps the end of a long run; stop, its start"},
        {0, "events", NULL, OPTION_FLAG, &events, "also log messages, phases, counters and marks"},
        {0, "no-events", NULL, OPTION_FLAG, &no_events, "turn that off again"},
        {0, "profile", NULL, OPTION_FLAG, &profile, "also sample which functions the tasks run"},
        {0, "no-profile", NULL, OPTION_FLAG, &no_profile, "turn that off again"},
        {0, "period", "TIME", OPTION_TIME, &period,
         "transputers: the time between samples (1200us)"},
        {0, "halt-after", "TIME", OPTION_TIME, &halt_after,
         "transputers: freeze the logs and halt each node after this long; 0 for never"},
        {0, "lf", NULL, OPTION_FLAG, &request.wants_lf,
         "end lines with LF alone, for configurers that reject CR"},
        {0, "dos", NULL, OPTION_FLAG, &dos, "transputers: print the commands for a DOS toolset"},
        {0, "no-dos", NULL, OPTION_FLAG, &no_dos,
         "or for any other; by default, the linked units tell"},
        READING_ROWS(reading),
        {'q', "quiet", NULL, OPTION_FLAG, &is_quiet, "print only warnings and errors"},
        {0}};
    const struct command command = {
        .name = "vpmt-net instrument",
        .summary = "Adds the monitor to a network description, or changes its settings.",
        .examples = "  vpmt-net instrument app.net -o app.mon.net\n"
                    "  vpmt-net instrument app.net --reserve 16K --events\n"
                    "  vpmt-net instrument app.pgm -o appmon.pgm --lf\n",
        .usage =
            "FILE [-o OUT] [--reserve SIZE] [--mode ring|stop] [--events] [--profile] [-I DIR]",
        .options = rows,
        .print_more_help = net_print_formats,
        .min_operands = 1,
        .max_operands = 1};
    struct operands operands;
    struct error error;
    int exit_code;
    if (!command_parse(&command, argc, argv, &operands, &exit_code))
        return exit_code;
    request.stops_when_full = choice_of(!strcasecmp(mode, "stop"), !strcasecmp(mode, "ring"));
    request.logs_events = choice_of(events, no_events);
    request.profiles = choice_of(profile, no_profile);
    request.is_for_dos = choice_of(dos, no_dos);
    if (*mode && request.stops_when_full == NET_AS_IT_IS)
        return command_misused(&command, "--mode is ring or stop, not '%s'", mode);
    if (events && no_events)
        return command_misused(&command, "choose one of --events and --no-events");
    if (profile && no_profile)
        return command_misused(&command, "choose one of --profile and --no-profile");
    if (dos && no_dos)
        return command_misused(&command, "choose one of --dos and --no-dos");
    if ((period != INT64_MIN && period <= 0) || (halt_after != INT64_MIN && halt_after < 0))
        return command_misused(&command, "--period is more than 0, and --halt-after 0 or more");
    request.period_ns = MAX(period, 0);
    request.halt_after_ns = halt_after == 0 ? NET_NEVER : MAX(halt_after, 0);
    if (request.reserve >= 0 && !net_check_reserve_size(request.reserve, &error))
        return command_misused(&command, "--reserve: %s", error.text);
    const struct net_options options = options_of(&reading, &command);
    const char *input = operands.items[0];
    output = output ? output : input;
    const bool ok = net_instrument(input, output, &request, &options, &has_changed, &error);
    if (ok && !is_quiet && strcmp(output, "-") != 0)
        command_say(&command,
                    has_changed ? "wrote %s, with the monitor"
                                : "%s has the monitor; nothing needed changing",
                    output);
    if (ok && !is_quiet)
        text_print_lines(stderr, buffer_text(&advice));
    buffer_free(&advice);
    return ok ? command_finish(&command, EXIT_SUCCESS) : command_failed(&command, &error);
}

static int generate(int argc, char **argv)
{
    struct reading reading = {0};
    struct generate_request request = {
        .uarts = -1, .processes = GENERATE_DEFAULT_PROCESSES, .warnings = &reading.warnings};
    const char *target = NULL;
    bool is_quiet = false;
    const struct option_row rows[] = {
        {0, "target", "NAME", OPTION_TEXT, &target, "the kind of processor; see below"},
        {'o', "output", "DIR", OPTION_TEXT, &request.folder, "write the files here"},
        {0, "board", "FILE.c", OPTION_TEXT, &request.board, "your board, with FILE.ld beside it"},
        {0, "uarts", "N", OPTION_INTEGER, &request.uarts, "how many UARTs that board has"},
        {0, "node", "NAME", OPTION_TEXT, &request.node, "make an image for this node alone"},
        {0, "processes", "N", OPTION_INTEGER, &request.processes, "the most on one node (8)"},
        READING_ROWS(reading),
        {'q', "quiet", NULL, OPTION_FLAG, &is_quiet, "print only warnings and errors"},
        {0}};
    const struct command command = {
        .name = "vpmt-net generate",
        .summary = "Writes the nodes' configuration, and linker, make and CMake fragments.",
        .examples = "  vpmt-net generate app.mon.net --target cortex-m -o firmware\n"
                    "  vpmt-net generate app.mon.net --target riscv --board my.c --uarts 3 -o fw\n",
        .usage = "FILE --target NAME -o DIR [--board FILE.c --uarts N] [--node NAME]",
        .options = rows,
        .print_more_help = generate_print_targets,
        .min_operands = 1,
        .max_operands = 1};
    struct operands operands;
    struct error error;
    int exit_code;
    if (!command_parse(&command, argc, argv, &operands, &exit_code))
        return exit_code;
    if (!target || !request.folder || !*request.folder)
        return command_misused(&command, "give both --target NAME and -o DIR");
    request.target = generate_find_target(target, &error);
    if (!request.target)
        return command_misused(&command, "%s", error.text);
    if (request.board ? request.uarts < 1 : request.uarts >= 0)
        return command_misused(&command, "--board and --uarts, of 1 or more, go together");
    if (request.processes < 1 || request.processes > GENERATE_MOST_PROCESSES)
        return command_misused(&command, "--processes is from 1 to %d", GENERATE_MOST_PROCESSES);
    request.description = operands.items[0];
    request.uarts = request.board ? request.uarts : request.target->uarts;
    const struct net_options options = options_of(&reading, &command);
    struct net net;
    const bool ok = net_load(&net, operands.items[0], &options, &error) &&
                    generate_firmware(&net, &request, &error);
    net_free(&net);
    if (!ok)
        return command_failed(&command, &error);
    struct buffer folder = {0};
    text_add_shell_word(&folder, request.folder);
    if (!is_quiet)
        command_say(&command, "to build the image, run: make -C %s -f vpmt.mk",
                    buffer_text(&folder));
    buffer_free(&folder);
    return command_finish(&command, EXIT_SUCCESS);
}

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} subcommands[] = {{"show", "check a description, and print its nodes and links", show},
                   {"instrument", "add the monitor to a description", instrument},
                   {"generate", "write what builds the programs as firmware", generate}};

static void print_subcommands(FILE *stream)
{
    fputs("Commands, each with its own --help:\n", stream);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(stream, "  %-12s %s\n", subcommands[i].name, subcommands[i].summary);
}

int main(int argc, char **argv)
{
    const struct command command = {.name = "vpmt-net",
                                    .summary = "Reads and instruments descriptions of networks.",
                                    .examples = "  vpmt-net show app.net\n"
                                                "  vpmt-net instrument app.net -o app.mon.net\n",
                                    .usage = "show|instrument|generate FILE [OPTIONS]",
                                    .options = (const struct option_row[]){{0}},
                                    .print_more_help = print_subcommands,
                                    .min_operands = 1,
                                    .max_operands = 1};
    struct suggestion suggestion = {.typed = argc > 1 ? argv[1] : ""};
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (strcmp(suggestion.typed, subcommands[i].name) == 0)
            return subcommands[i].run(argc - 1, argv + 1);
        suggestion_offer(&suggestion, subcommands[i].name);
    }
    struct operands operands;
    int exit_code;
    if (!command_parse(&command, MIN(argc, 2), argv, &operands, &exit_code))
        return exit_code;
    if (suggestion.best)
        return command_misused(&command, "there is no command '%s'; did you mean '%s'?",
                               suggestion.typed, suggestion.best);
    return command_misused(&command, "there is no command '%s'", suggestion.typed);
}
