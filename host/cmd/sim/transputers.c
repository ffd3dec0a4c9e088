#include "host/cmd/sim/transputers.h"

#include "base/file.h"
#include "base/units.h"
#include "host/cmd/sim/interrupt.h"
#include "host/cmd/sim/outcome.h"
#include "host/cmd/sim/postmortems.h"
#include "sim/transputer/host/adapter.h"
#include "sim/transputer/host/boot.h"

#include <unistd.h>

enum { MOST_BOOT_BYTES = 1 << 30 };

static const struct progress no_bar = {.next_draw_ns = INT64_MAX};

struct session {
    const struct request *request;
    const struct net *net;
    struct machine *machine;
    struct buffer boot_file;
    struct maps maps;
    struct progress progress;
    bool has_failed; /* the booted program has, and not the simulator */
    struct error failure;
};

static void kill_dead_nodes(const struct session *session)
{
    for (size_t i = 0; i < session->request->dead_nodes.count; i++)
        machine_kill(session->machine,
                     net_find_node(session->net, session->request->dead_nodes.items[i]));
}

static struct iserver_words words_of(const struct option_list *list)
{
    return (struct iserver_words){list->items, list->count};
}

static struct iserver *create_server(const struct session *session, struct error *error)
{
    const struct request *request = session->request;
    const struct iserver_options options = {
        .boot_path = request->boot_path,
        .arguments = {(const char *const *)request->arguments.items, request->arguments.count},
        .folders = words_of(&request->folders),
        .read_folders = words_of(&request->read_folders),
        .variables = words_of(&request->variables),
        .board_bytes = net_settings_of(session->net, session->net->host.node)->memory,
        .input = STDIN_FILENO,
        .output = request->is_quiet ? NULL : stdout,
        .messages = stderr,
        .interrupted = interrupt_flag(),
        .warnings = &request->warnings,
    };
    return iserver_create(&options, error);
}

/* Reports bytes that were left on the host link, which is no error if the user ended the run. */
static void check_host_link(struct session *session, const struct boot_result *result,
                            enum sim_stop stop)
{
    const struct request *request = session->request;
    const bool was_stopped = stop == SIM_UNTIL || stop == SIM_INTERRUPTED;
    if (result->stray && !was_stopped)
        warn(&request->warnings,
             "the last %zu byte%s from the root made no whole iserver request; a program that "
             "needs another server can reach it through --linkops",
             result->stray, plural(result->stray));
    if (result->untaken && !was_stopped)
        warn(&request->warnings,
             "the host is stuck in mid-reply: the root did not take the last %zu byte%s of it; a "
             "program must read a reply's whole length, with its padding",
             result->untaken, plural(result->untaken));
    if (result->taken == session->boot_file.size)
        return;
    error_format(&session->failure, "the network took only %s of the %s bytes of %s%s",
                 format_count((int64_t)result->taken).text,
                 format_count((int64_t)session->boot_file.size).text, request->boot_path,
                 was_stopped ? " before the run was stopped"
                             : "; check that it was built for these nodes, memory sizes and links");
    session->has_failed = !was_stopped;
    if (was_stopped)
        warn(&request->warnings, "%s", session->failure.text);
}

static bool save(const struct session *session, struct error *error)
{
    const struct request *request = session->request;
    if (request->folder && !network_has_logs(machine_network(session->machine)))
        request_suggest_instrumenting(request,
                                      "no node kept a log; add --observe, or build the program "
                                      "again with the monitor in its configuration");
    return !request->folder ||
           network_save(machine_network(session->machine), request->folder, error);
}

static enum host_state find_host_state(const struct boot_result *result, int32_t failure,
                                       enum sim_stop stop)
{
    if (result->has_exited)
        return failure ? HOST_TOLD_FAILURE : HOST_TOLD_SUCCESS;
    return result->untaken && stop == SIM_AT_REST ? HOST_IN_REPLY : HOST_NOT_TOLD;
}

static bool boot(struct session *session, struct error *error)
{
    const struct request *request = session->request;
    struct iserver *server = create_server(session, error);
    struct boot_result result;
    struct sim_outcome outcome;
    if (!request->is_quiet && !isatty(STDOUT_FILENO)) /* a bar would write over prompts */
        progress_begin(&session->progress, "simulating");
    const bool ok = server && request_prepare_folder(request, error) &&
                    boot_and_serve(session->machine, &session->boot_file, server,
                                   &session->progress, &result, error);
    session->has_failed = ok && !iserver_check(server, &session->failure);
    const int32_t failure = ok ? iserver_failure(server) : 0;
    iserver_free(server);
    session->progress = no_bar;
    if (!ok || !machine_conclude(session->machine, result.has_exited, &outcome, error))
        return false;
    const enum host_state host = find_host_state(&result, failure, outcome.stop);
    const bool has_memory = postmortems_add(session->machine, &session->maps, host, failure);
    maps_close(&session->maps);
    check_host_link(session, &result, outcome.stop);
    if (!has_memory)
        return fail_memory(error);
    if (!save(session, error))
        return false;
    outcome_say(request, machine_network(session->machine), &outcome, host == HOST_TOLD_SUCCESS);
    return true;
}

static bool boot_then_serve(struct session *session, struct error *error)
{
    const struct request *request = session->request;
    struct adapter adapter;
    if (!adapter_open(&adapter, (uint16_t)request->linkops_port, error))
        return false;
    const bool ok =
        (!request->boot_path || boot(session, error)) && adapter_listen(&adapter, error);
    if (ok) {
        if (session->has_failed)
            warn(&request->warnings, "%s", session->failure.text);
        kill_dead_nodes(session);
        interrupt_forget_ctrl_c();
        command_say(request->command,
                    "serving on linkops:127.0.0.1:%u until Ctrl+C; give that to vpmt-collect",
                    adapter.port);
        adapter_serve(&adapter, session->machine, interrupt_flag(), &request->warnings);
    }
    adapter_close(&adapter);
    return ok;
}

static bool read_boot_file(const char *path, struct buffer *file, struct error *error)
{
    return file_read(path, MOST_BOOT_BYTES, file, error) &&
           (file->size > 0 || fail(error, "%s is empty; make it again with icollect", path));
}

bool run_transputers(const struct request *request, const struct net *net, struct error *error)
{
    struct session session = {request, net,
                              .maps = {request->map_path, request->boot_path, request->net_path,
                                       .warnings = &request->warnings},
                              .progress = no_bar};
    const struct machine_options options = {
        .until_ns = MAX(request->until_ns, 0),
        .is_observed = request->is_observed,
        .has_subsystem = request->has_subsystem,
        .interrupted = interrupt_flag(),
        .warnings = &request->warnings,
        .progress = &session.progress,
    };
    bool ok =
        request_check_dead_nodes(request, net, error) && maps_open(&session.maps, error) &&
        (!request->boot_path || read_boot_file(request->boot_path, &session.boot_file, error));
    session.machine = ok ? machine_create(net, &options, error) : NULL;
    ok = session.machine != NULL;
    if (ok) {
        interrupt_catch();
        if (request->linkops_port < 0)
            kill_dead_nodes(&session);
        ok = request->linkops_port < 0 ? boot(&session, error) : boot_then_serve(&session, error);
        machine_destroy(session.machine);
    }
    maps_close(&session.maps);
    buffer_free(&session.boot_file);
    return ok && (!session.has_failed || fail(error, "%s", session.failure.text));
}
