#include "host/cmd/sim/programs.h"
#include "host/cmd/sim/transputers.h"
#include "netdesc/formats/load.h"

#include <stdlib.h>

static struct plan plan = {.until_ns = -1, .linkops_port = -1};
static struct option_list defines, include_folders;
static bool adds_monitor, logs_events;

static const struct option_row option_rows[] = {
    {'o', "output", "DIR", OPTION_TEXT, &plan.folder,
     "leave the nodes' memory here, in place of an earlier run"},
    {0, "until", "TIME", OPTION_TIME, &plan.until_ns, "stop at this simulated time, such as 250ms"},
    {0, "seed", "N", OPTION_INTEGER, &plan.seed, "seed the nodes' rand(); 0 by default"},
    {'D', "define", "NAME=VALUE", OPTION_LIST, &defines, "override a 'let' of the description"},
    {'I', "include", "DIR", OPTION_LIST, &include_folders, "look here for included descriptions"},
    {0, "monitor", NULL, OPTION_FLAG, &adds_monitor, "monitor even without a monitor line"},
    {0, "events", NULL, OPTION_FLAG, &logs_events, "the same, with the event log on"},
    {0, "serve", "PATH", OPTION_TEXT, &plan.port_path,
     "then answer on a pty linked there, as the root's serial port"},
    {0, "baud", "RATE", OPTION_RATE, &plan.lines.baud,
     "its speed; by default, whatever the collector sets"},
    {0, "link-baud", "RATE", OPTION_RATE, &plan.lines.link_baud,
     "the speed between nodes; by default the same"},
    {0, "loss", "CHANCE", OPTION_REAL, &plan.lines.loss, "that a line drops a byte, such as 0.001"},
    {0, "noise", "CHANCE", OPTION_REAL, &plan.lines.noise, "that a line flips a bit of a byte"},
    {0, "console", "CHANCE", OPTION_REAL, &plan.lines.console,
     "that the root prints text before a byte"},
    {0, "boot", "FILE", OPTION_TEXT, &plan.boot_path,
     "boot this .btl on transputers, and serve it as iserver would"},
    {0, "folder", "DIR", OPTION_LIST, &plan.folders, "it may read and change the files below here"},
    {0, "read-folder", "DIR", OPTION_LIST, &plan.read_folders, "it may read the files below here"},
    {0, "env", "NAME[=VALUE]", OPTION_LIST, &plan.variables, "it may read this variable"},
    {0, "observe", NULL, OPTION_FLAG, &plan.is_observed,
     "log the transputers from outside, at no cost to them"},
    {0, "subsystem", NULL, OPTION_FLAG, &plan.has_subsystem,
     "the root's subsystem port resets the other nodes"},
    {0, "linkops", "PORT", OPTION_INTEGER, &plan.linkops_port,
     "then answer on 127.0.0.1 as a link adapter; 0 picks a port"},
    {0, "dead", "NODE", OPTION_LIST, &plan.dead_nodes, "that node neither answers nor forwards"},
    {0, "no-verdict", NULL, OPTION_FLAG, &plan.omits_verdict,
     "do not close with the verdict, as when a report will follow"},
    {'q', "quiet", NULL, OPTION_FLAG, &plan.is_quiet,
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
    return plan.boot_path || plan.linkops_port >= 0;
}

static const char *find_transputer_misuse(void)
{
    if (plan.port_path || plan.seed || adds_monitor || logs_events)
        return "--serve, --seed, --monitor and --events are for C programs; transputers have "
               "--linkops and --observe";
    if (plan.linkops_port > UINT16_MAX)
        return "a port is 65535 at most; --linkops 0 picks a free one";
    if (!plan.boot_path && (plan.folder || plan.until_ns > 0))
        return "-o and --until need a run; add --boot FILE";
    for (size_t i = 0; i < plan.variables.count; i++)
        if (!plan.variables.items[i][0] || plan.variables.items[i][0] == '=')
            return "--env needs a name, as in --env ISEARCH or --env ISEARCH=libs/";
    return NULL;
}

static const char *find_misuse(void)
{
    const struct line_options *lines = &plan.lines;
    if (plan.until_ns == 0)
        return "--until 0 would run nothing; give a later time";
    if (MIN(lines->loss, MIN(lines->noise, lines->console)) < 0 ||
        MAX(lines->loss, MAX(lines->noise, lines->console)) > 1)
        return "a chance lies between 0 and 1, such as 0.001";
    if (MAX(lines->baud, lines->link_baud) > INT32_MAX)
        return "no serial line is that fast; try a rate such as 115200";
    if (!plan.port_path &&
        (lines->baud || lines->link_baud || lines->loss + lines->noise + lines->console > 0 ||
         (plan.dead_nodes.count && !uses_transputers())))
        return "the options for serial lines and dead nodes need --serve PATH";
    if (!plan.boot_path &&
        (plan.folders.count || plan.read_folders.count || plan.variables.count || plan.is_observed))
        return "--folder, --read-folder, --env and --observe need --boot FILE";
    if (uses_transputers())
        return find_transputer_misuse();
    if (plan.has_subsystem)
        return "--subsystem needs --boot FILE or --linkops PORT";
    if (!plan.folder && !plan.port_path)
        return "say where to leave the nodes' memory, with -o DIR, or use --serve PATH";
    return NULL;
}

int main(int argc, char **argv)
{
    struct operands operands;
    int exit_code;
    if (!command_parse(&command, argc, argv, &operands, &exit_code))
        return exit_code;
    if (operands.count > 1 && !plan.boot_path)
        return command_misused(&command, "'%s' is one argument too many", operands.items[1]);
    const char *misuse = find_misuse();
    if (misuse)
        return command_misused(&command, "%s", misuse);
    plan.command = &command;
    plan.warnings = command_warnings(&command);
    plan.net_path = operands.items[0];
    plan.arguments = (struct operands){operands.items + 1, operands.count - 1};
    const struct net_options options = {
        .defines = defines.items,
        .define_count = defines.count,
        .include_folders = include_folders.items,
        .include_folder_count = include_folders.count,
        .add_monitor = adds_monitor || logs_events,
        .warnings = &plan.warnings,
    };
    struct net net;
    struct error error;
    if (!net_load(&net, plan.net_path, &options, &error))
        return command_failed(&command, &error);
    net.monitor.logs_events |= logs_events;
    const bool ok = (uses_transputers() ? run_transputers : run_programs)(&plan, &net, &error);
    net_free(&net);
    return ok ? command_finish(&command, EXIT_SUCCESS) : command_failed(&command, &error);
}
