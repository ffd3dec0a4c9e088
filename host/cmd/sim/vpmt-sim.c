/* vpmt-sim: runs C programs or transputer binaries on a simulated network. */
#include "host/cmd/sim/programs.h"
#include "host/cmd/sim/transputers.h"
#include "netdesc/formats/load.h"

#include <stdlib.h>

static struct request request = {.until_ns = -1, .linkops_port = -1};
static struct option_list defines, include_folders;
static bool adds_monitor, logs_events, profiles;

static const struct option_row option_rows[] = {
    {'o', "output", "DIR", OPTION_TEXT, &request.folder,
     "leave the nodes' memory here, in place of an earlier run"},
    {0, "until", "TIME", OPTION_TIME, &request.until_ns,
     "stop at this simulated time, such as 250ms"},
    {0, "seed", "N", OPTION_INTEGER, &request.seed, "seed the nodes' rand(); 0 by default"},
    {'D', "define", "NAME=VALUE", OPTION_LIST, &defines, "override a 'let' of the description"},
    {'I', "include", "DIR", OPTION_LIST, &include_folders, "look here for included descriptions"},
    {0, "monitor", NULL, OPTION_FLAG, &adds_monitor, "monitor even without a monitor line"},
    {0, "events", NULL, OPTION_FLAG, &logs_events, "the same, with the event log on"},
    {0, "profile", NULL, OPTION_FLAG, &profiles, "the same, with a profile by function"},
    {0, "serve", "PATH", OPTION_TEXT, &request.port_path,
     "then answer on a pty linked there, as the root's serial port"},
    {0, "baud", "RATE", OPTION_RATE, &request.lines.baud,
     "its speed; by default, whatever the collector sets"},
    {0, "link-baud", "RATE", OPTION_RATE, &request.lines.link_baud,
     "the speed between nodes; by default the same"},
    {0, "loss", "CHANCE", OPTION_REAL, &request.lines.loss,
     "that a line drops a byte, such as 0.001"},
    {0, "noise", "CHANCE", OPTION_REAL, &request.lines.noise, "that a line flips a bit of a byte"},
    {0, "console", "CHANCE", OPTION_REAL, &request.lines.console,
     "that the root prints text before a byte"},
    {0, "boot", "FILE", OPTION_TEXT, &request.boot_path,
     "boot this .btl on transputers, and serve it as iserver would"},
    {0, "folder", "DIR", OPTION_LIST, &request.folders,
     "it may read and change the files below here"},
    {0, "read-folder", "DIR", OPTION_LIST, &request.read_folders,
     "it may read the files below here"},
    {0, "env", "NAME[=VALUE]", OPTION_LIST, &request.variables, "it may read this variable"},
    {0, "observe", NULL, OPTION_FLAG, &request.is_observed,
     "log the transputers from outside, at no cost to them"},
    {0, "map", "FILE", OPTION_TEXT, &request.map_path,
     "icollect's map, for names and lines; by default, the one named like the boot file"},
    {0, "subsystem", NULL, OPTION_FLAG, &request.has_subsystem,
     "the root's subsystem port resets the other nodes"},
    {0, "linkops", "PORT", OPTION_INTEGER, &request.linkops_port,
     "then answer on 127.0.0.1 as a link adapter; 0 picks a port"},
    {0, "dead", "NODE", OPTION_LIST, &request.dead_nodes, "that node neither answers nor forwards"},
    {0, "no-verdict", NULL, OPTION_FLAG, &request.omits_verdict,
     "do not close with the verdict, as when a report will follow"},
    {'q', "quiet", NULL, OPTION_FLAG, &request.is_quiet,
     "hide the programs' stdout, and say nothing if all finish"},
    {0},
};

static const struct command command = {
    .name = "vpmt-sim",
    .summary =
        "Compiles a network's programs, runs them on a simulated network, and leaves the nodes'\n"
        "memory for vpmt-collect, even after a deadlock, a crash or Ctrl+C. With --boot, the "
        "nodes\n"
        "are transputers, and run a real binary.",
    .examples = "  vpmt-sim app.mon.net -o memory\n"
                "  vpmt-sim app.mon.net -o memory -D N=16 --until 2s\n"
                "  vpmt-sim app.mon.net --serve port --noise 0.001 --dead 'w[3]'\n"
                "  vpmt-sim app.pgm --boot app.btl --observe -o memory --folder . -- input.dat\n",
    .usage = "NET (-o DIR | --serve PATH | --boot FILE | --linkops PORT) [OPTION...] [-- ARG...]",
    .options = option_rows,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
};

static bool uses_transputers(void)
{
    return request.boot_path || request.linkops_port >= 0;
}

static const char *find_transputer_misuse(void)
{
    if (request.port_path || request.seed || adds_monitor || logs_events || profiles)
        return "--serve, --seed, --monitor, --events and --profile are for C programs; "
               "transputers have --linkops and --observe";
    if (request.linkops_port > UINT16_MAX)
        return "a port is 65535 at most; --linkops 0 picks a free one";
    if (!request.boot_path && (request.folder || request.until_ns > 0))
        return "-o and --until need a run; add --boot FILE";
    for (size_t i = 0; i < request.variables.count; i++)
        if (!request.variables.items[i][0] || request.variables.items[i][0] == '=')
            return "--env needs a name, as in --env ISEARCH or --env ISEARCH=libs/";
    return NULL;
}

static const char *find_misuse(void)
{
    const struct line_options *lines = &request.lines;
    if (request.until_ns == 0)
        return "--until 0 would run nothing; give a later time";
    if (MIN(lines->loss, MIN(lines->noise, lines->console)) < 0 ||
        MAX(lines->loss, MAX(lines->noise, lines->console)) > 1)
        return "a chance lies between 0 and 1, such as 0.001";
    if (MAX(lines->baud, lines->link_baud) > INT32_MAX)
        return "no serial line is that fast; try a rate such as 115200";
    if (!request.port_path &&
        (lines->baud || lines->link_baud || lines->loss + lines->noise + lines->console > 0 ||
         (request.dead_nodes.count && !uses_transputers())))
        return "the options for serial lines and dead nodes need --serve PATH";
    if (!request.boot_path && (request.folders.count || request.read_folders.count ||
                               request.variables.count || request.is_observed || request.map_path))
        return "--folder, --read-folder, --env, --map and --observe need --boot FILE";
    if (uses_transputers())
        return find_transputer_misuse();
    if (request.has_subsystem)
        return "--subsystem needs --boot FILE or --linkops PORT";
    if (!request.folder && !request.port_path)
        return "say where to leave the nodes' memory, with -o DIR, or use --serve PATH";
    return NULL;
}

int main(int argc, char **argv)
{
    struct operands operands;
    int exit_code;
    if (!command_parse(&command, argc, argv, &operands, &exit_code))
        return exit_code;
    if (operands.count > 1 && !request.boot_path)
        return command_misused(&command, "'%s' is one argument too many", operands.items[1]);
    const char *misuse = find_misuse();
    if (misuse)
        return command_misused(&command, "%s", misuse);
    request.command = &command;
    request.warnings = command_warnings(&command);
    request.net_path = operands.items[0];
    request.arguments = (struct operands){operands.items + 1, operands.count - 1};
    const struct net_options options = {
        .defines = defines.items,
        .define_count = defines.count,
        .include_folders = include_folders.items,
        .include_folder_count = include_folders.count,
        .add_monitor = adds_monitor || logs_events || profiles,
        .warnings = &request.warnings,
    };
    struct net net;
    struct error error;
    if (!net_load(&net, request.net_path, &options, &error))
        return command_failed(&command, &error);
    net.monitor.logs_events |= logs_events;
    net.monitor.profiles |= profiles;
    const bool ok = (uses_transputers() ? run_transputers : run_programs)(&request, &net, &error);
    net_free(&net);
    return ok ? command_finish(&command, EXIT_SUCCESS) : command_failed(&command, &error);
}
