/* What vpmt-sim was asked to do, and the steps that both kinds of run share. */
#ifndef HOST_CMD_SIM_REQUEST_H
#define HOST_CMD_SIM_REQUEST_H

#include "base/command.h"
#include "sim/native/sim.h"
#include "sim/serial/lines.h"

/* Text is NULL, and a number that may be 0 is -1, where the user gave none. */
struct request {
    const struct command *command;
    struct warnings warnings;
    const char *net_path, *folder;
    int64_t until_ns, seed;
    struct option_list dead_nodes;
    bool is_quiet, omits_verdict;

    /* For C programs. */
    const char *port_path;
    struct line_options lines;

    /* For transputers. */
    const char *boot_path, *map_path;
    struct operands arguments;
    struct option_list folders, read_folders, variables;
    int64_t linkops_port;
    bool is_observed, has_subsystem;
};

/* Checks to make before the run, which may be long. */
bool request_check_dead_nodes(const struct request *request, const struct net *net,
                              struct error *error);
bool request_prepare_folder(const struct request *request, struct error *error);

/* Warns: `text`, then the command that instruments the description. */
void request_suggest_instrumenting(const struct request *request, const char *text);

#endif
