#include "host/cmd/sim/programs.h"

#include "host/cmd/sim/interrupt.h"
#include "host/cmd/sim/outcome.h"
#include "sim/serial/pty.h"

#include <string.h>

static void say_notes(const struct plan *plan, const struct sim *sim)
{
    const char *line = buffer_text(&sim_network(sim)->notes);
    for (const char *end; (end = strchr(line, '\n')); line = end + 1)
        warn(&plan->warnings, "%.*s", (int)(end - line), line);
}

static bool serve_logs(const struct plan *plan, const struct sim *sim, const struct net *net,
                       struct error *error)
{
    struct line_options options = plan->lines;
    options.seed = (uint64_t)plan->seed;
    struct lines *lines = lines_create(sim_network(sim), &options, error);
    struct pty pty;
    bool ok = lines && pty_open(&pty, plan->port_path,
                                options.baud ? options.baud : LINES_DEFAULT_BAUD, error);
    if (ok) {
        for (size_t i = 0; i < plan->dead_nodes.count; i++)
            lines_kill(lines, net_find_node(net, plan->dead_nodes.items[i]));
        command_say(plan->command, "serving on %s until Ctrl+C; give that to vpmt-collect",
                    plan->port_path);
        interrupt_forget_ctrl_c();
        ok = pty_serve(&pty, lines, &options, interrupt_flag(), error);
        pty_close(&pty);
    }
    lines_free(lines);
    return ok;
}

bool run_programs(const struct plan *plan, const struct net *net, struct error *error)
{
    struct progress progress = {0};
    const struct sim_options options = {
        .until_ns = MAX(plan->until_ns, 0),
        .seed = (uint64_t)plan->seed,
        .output = plan->is_quiet ? NULL : stdout,
        .messages = stderr,
        .interrupted = interrupt_flag(),
        .warnings = &plan->warnings,
        .progress = plan->is_quiet ? NULL : &progress,
    };
    if (!net->monitor.is_on)
        plan_suggest_instrumenting(
            plan, "nothing is monitored, as the description has no monitor line; add it with");
    if (!plan_check_dead_nodes(plan, net, error))
        return false;
    if (plan->port_path && !net->monitor.is_on)
        return fail(error, "there is nothing to serve without a monitor");
    struct sim *sim = sim_create(net, &options, error);
    if (!sim)
        return false;
    interrupt_catch();
    struct sim_outcome outcome;
    bool ok = plan_prepare_folder(plan, error) && sim_run(sim, &outcome, error);
    if (ok)
        outcome_name_places(sim_network(sim), &outcome, &plan->warnings);
    ok = ok && (!plan->folder || network_save(sim_network(sim), plan->folder, error));
    if (ok && (plan->port_path || !net->monitor.is_on)) /* no report will have them */
        say_notes(plan, sim);
    if (ok)
        outcome_say(plan, sim_network(sim), &outcome);
    ok = ok && (!plan->port_path || serve_logs(plan, sim, net, error));
    sim_free(sim);
    return ok;
}
