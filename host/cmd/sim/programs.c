#include "host/cmd/sim/programs.h"

#include "host/cmd/sim/interrupt.h"
#include "host/cmd/sim/outcome.h"
#include "host/cmd/sim/places.h"
#include "sim/serial/pty.h"

#include <string.h>

static void say_notes(const struct request *request, const struct sim *sim)
{
    const char *line = buffer_text(&sim_network(sim)->notes);
    for (const char *end; (end = strchr(line, '\n')); line = end + 1)
        warn(&request->warnings, "%.*s", (int)(end - line), line);
}

static bool serve_logs(const struct request *request, const struct sim *sim, const struct net *net,
                       struct error *error)
{
    struct line_options options = request->lines;
    options.seed = (uint64_t)request->seed;
    struct lines *lines = lines_create(sim_network(sim), &options, error);
    struct pty pty;
    bool ok = lines && pty_open(&pty, request->port_path,
                                options.baud ? options.baud : LINES_DEFAULT_BAUD, error);
    if (ok) {
        for (size_t i = 0; i < request->dead_nodes.count; i++)
            lines_kill(lines, net_find_node(net, request->dead_nodes.items[i]));
        command_say(request->command, "serving on %s until Ctrl+C; give that to vpmt-collect",
                    request->port_path);
        interrupt_forget_ctrl_c();
        ok = pty_serve(&pty, lines, &options, interrupt_flag(), error);
        pty_close(&pty);
    }
    lines_free(lines);
    return ok;
}

bool run_programs(const struct request *request, const struct net *net, struct error *error)
{
    struct progress progress = {0};
    const struct sim_options options = {
        .until_ns = MAX(request->until_ns, 0),
        .seed = (uint64_t)request->seed,
        .output = request->is_quiet ? NULL : stdout,
        .messages = stderr,
        .interrupted = interrupt_flag(),
        .warnings = &request->warnings,
        .progress = request->is_quiet ? NULL : &progress,
    };
    if (!net->monitor.is_on)
        request_suggest_instrumenting(
            request, "nothing is monitored, as the description has no monitor line; add it with");
    if (!request_check_dead_nodes(request, net, error))
        return false;
    if (request->port_path && !net->monitor.is_on)
        return fail(error, "there is nothing to serve without a monitor");
    struct sim *sim = sim_create(net, &options, error);
    if (!sim)
        return false;
    interrupt_catch();
    struct sim_outcome outcome;
    bool ok = request_prepare_folder(request, error) && sim_run(sim, &outcome, error);
    ok = ok &&
         (places_name_all(sim_network(sim), &outcome, &request->warnings) || fail_memory(error));
    ok = ok && (!request->folder || network_save(sim_network(sim), request->folder, error));
    if (ok && (request->port_path || !net->monitor.is_on)) /* no report will have them */
        say_notes(request, sim);
    if (ok)
        outcome_say(request, sim_network(sim), &outcome, false);
    ok = ok && (!request->port_path || serve_logs(request, sim, net, error));
    sim_free(sim);
    return ok;
}
