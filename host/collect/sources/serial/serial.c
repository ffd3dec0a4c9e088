#include "host/collect/sources/serial/serial.h"

#include "host/collect/sources/serial/bus_clocks.h"
#include "host/collect/sources/serial/download.h"
#include "host/collect/sources/serial/stacks.h"
#include "host/collect/sources/serial/waiting.h"
#include "host/collect/sources/serial/wiring.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_IDLE_ROUNDS 3
#define SYNC_TRAFFIC_BYTES 768 /* what passes on a link until both ends have their samples */

struct session {
    struct remote_net remote;
    struct resume_file resume;
    bool is_cut_off;    /* the line, the root or the user ended it early */
    bool is_unfinished; /* running again could bring more */
};

static bool fail_unanswered(const struct remote_net *remote, struct error *error)
{
    const struct exchange *exchange = &remote->exchange;
    const char *name = exchange->line->name;
    const struct input_counts *input = &exchange->input;
    if (exchange->is_stopped)
        return fail(error, "%s; nothing was collected", exchange->why.text);
    if (remote->host_bus && remote->host_bus->members.count > 0)
        return fail(error,
                    "the nodes on %s share their ids, such as %" PRIu32 "; give each node its own",
                    name, remote->host_bus->members.items[0].status.id);
    if (input->echoes > 0)
        return fail(error,
                    "%s only sends our requests back; check that it leads to the agent, and not to "
                    "a console or a loopback plug; on a bus, check the nodes' power and baud rate",
                    name);
    if (input->bytes == 0 || input->frames > 0)
        return fail(error,
                    "the root does not answer on %s; check its power, the cable and the baud rate "
                    "(--baud, or the serial server's), and that its firmware feeds and polls the "
                    "agent on this port",
                    name);
    if (input->text_bytes >= input->bytes - input->bytes / 10)
        return fail(
            error,
            "%s sends console text but no frames, so the baud rate is right; check that the "
            "firmware feeds and polls the agent on this port; for a GDB server, give gdb:HOST:PORT",
            name);
    return fail(error,
                "%s sends bytes but no sound frame, so the baud rate is probably wrong; set "
                "--baud, or the serial server, to the firmware's rate",
                name);
}

/* Freezes the nodes that the spreading freeze missed, and has all compare clocks. */
static bool freeze_and_sync(struct remote_net *remote)
{
    struct exchange *exchange = &remote->exchange;
    for (size_t i = 0; i < remote->reached.count; i++)
        if (!remote->reached.items[i]->frozen)
            remote_net_ask(remote->reached.items[i], VPMT_ASK_FREEZE);
    if (!exchange_run(exchange, SILENCE_ENDS_ALL) || !bus_clocks_compare(remote, VPMT_SYNC_AFTER))
        return false;
    /* One lost frame ends a link's comparisons, so a noisy network gets more chances. */
    const int rounds = exchange->pace.tries > exchange->pace.replies ? 3 : 1;
    for (int round = 0; remote->reached.count > 1 && round < rounds; round++) {
        double byte_ns = 0;
        for (size_t i = 0; i < remote->reached.count; i++)
            if (remote->reached.items[i]->stage == STAGE_HEADER &&
                remote->reached.items[i]->links != remote->reached.items[i]->buses)
                remote_net_ask(remote->reached.items[i], VPMT_ASK_SYNC);
        if (!exchange_run(exchange, SILENCE_ENDS_ALL))
            return false;
        for (size_t i = 0; i < remote->reached.count; i++)
            byte_ns = MAX(byte_ns, remote->reached.items[i]->route.byte_ns);
        exchange_pause(exchange, (int64_t)(SYNC_TRAFFIC_BYTES * byte_ns));
    }
    return true;
}

/* Follows the greeting. When a route falls silent, the wiring is found afresh. False if we are cut
 * off. */
static bool download_all(struct session *session)
{
    struct remote_net *remote = &session->remote;
    for (int round = 0, idle_rounds = 0; idle_rounds < MOST_IDLE_ROUNDS; round++) {
        const uint64_t before = remote->exchange.done;
        progress_begin(remote->exchange.options->progress, "finding the nodes");
        if ((round > 0 && !remote_net_greet(remote, VPMT_ASK_FREEZE)) ||
            !remote_net_explore(remote))
            return false;
        progress_begin(remote->exchange.options->progress, "reading the logs");
        if (freeze_and_sync(remote) && download_regions(remote, &session->resume))
            break;
        idle_rounds += remote->exchange.done == before;
    }
    stacks_download(remote);
    return !remote->exchange.is_stopped;
}

/* Without this warning, a reset that we caused would look like the program's own. */
static void warn_of_dtr(const struct remote_net *remote)
{
    const struct byte_line *line = remote->exchange.line;
    const struct peer *root = remote->peers.items[0];
    if (line->has_raised_dtr && root->stage == STAGE_WHOLE &&
        root->copy.region.header.reset_count > 0)
        raw_regions_warn(
            remote->raw,
            "opening %s raised DTR, which may be what reset %s; DTR now stays up until the "
            "cable is pulled, and 'stty -F %s -hupcl' before a run does the same",
            line->name, raw_regions_name(remote->raw, &root->copy.region.header.config).text,
            line->name);
}

static void deliver_regions(struct session *session)
{
    const struct remote_net *remote = &session->remote;
    struct raw_regions *raw = remote->raw;
    const char *cut_off = session->is_cut_off ? "the collection ended before it was read" : NULL;
    wiring_explain_absent(remote, cut_off);
    for (size_t i = 0; i < remote->peers.count; i++) {
        const struct peer *peer = remote->peers.items[i];
        if (peer->stage == STAGE_WHOLE) {
            struct region region = peer->copy.region;
            region.is_live = true;
            raw->failed |= !array_push(&raw->regions, region);
            continue;
        }
        const char *unread = cut_off ? cut_off : "it, or the only way to it, stopped answering";
        raw_regions_lose(raw, peer->id, peer->problem ? peer->problem : unread);
        session->is_unfinished |= !peer->problem;
    }
}

static bool run_session(struct session *session, struct error *error)
{
    struct remote_net *remote = &session->remote;
    const struct exchange *exchange = &remote->exchange;
    if (exchange->options->waits) {
        progress_begin(remote->exchange.options->progress, "waiting for a node to stop");
        if (!waiting_until_end(remote))
            return fail_unanswered(remote, error);
    }
    progress_begin(remote->exchange.options->progress, "calling the root");
    if (!remote_net_greet(remote, VPMT_ASK_FREEZE))
        return fail_unanswered(remote, error);
    resume_open(&session->resume, remote);
    session->is_unfinished = session->is_cut_off = !download_all(session);
    progress_end(exchange->options->progress);
    if (session->is_cut_off) {
        warn(remote->raw->warnings, "%s",
             exchange->is_stopped ? exchange->why.text : "the root stopped answering");
        remote->raw->is_partial = true;
    } else {
        wiring_check(remote);
    }
    warn_of_dtr(remote);
    deliver_regions(session);
    return raw_regions_check(remote->raw, error);
}

static bool is_in_trace(const struct peer *peer)
{
    const struct raw_regions *raw = peer->remote->raw;
    return peer->stage == STAGE_WHOLE && (!raw->has_net || peer->id < raw->net.nodes.count);
}

/* Deepest first, a level at a time: a node that starts again may stop forwarding for a while. */
static bool rearm(struct remote_net *remote)
{
    bool ok = true;
    struct peer **peers = remote->reached.items;
    for (size_t i = remote->reached.count; i-- > 0;) {
        if (is_in_trace(peers[i]))
            remote_net_ask(peers[i], VPMT_ASK_REARM);
        if (i == 0 || peers[i - 1]->route.depth != peers[i]->route.depth)
            ok &= exchange_run(&remote->exchange, SILENCE_IS_SKIPPED);
    }
    return ok;
}

static void release_nodes(struct remote_net *remote)
{
    progress_begin(remote->exchange.options->progress, "telling the nodes");
    for (size_t i = 0; i < remote->reached.count; i++)
        if (is_in_trace(remote->reached.items[i]))
            remote_net_ask(remote->reached.items[i], VPMT_ASK_COLLECTED);
    const bool are_told = exchange_run(&remote->exchange, SILENCE_IS_SKIPPED);
    const bool rearms = remote->exchange.options->rearms;
    const bool ok = rearms ? rearm(remote) : are_told;
    progress_end(remote->exchange.options->progress);
    if (!ok)
        warn(remote->raw->warnings, "the trace is written, but not every node confirmed that %s",
             rearms ? "it is re-armed; reset those that are not"
                    : "it may drop its log; to make sure, collect again");
}

static void conclude(void *context, enum trace_result result)
{
    struct session *session = context;
    struct remote_net *remote = &session->remote;
    struct byte_line *line = remote->exchange.line;
    const bool is_complete = result != TRACE_NOT_WRITTEN && !session->is_unfinished;
    resume_close(&session->resume, remote, is_complete);
    if (is_complete)
        release_nodes(remote);
    remote_net_free(remote);
    line->close(line);
    free(session);
}

bool serial_collect(struct raw_regions *raw, struct byte_line *line,
                    const struct source_options *options, struct error *error)
{
    struct session *session = calloc(1, sizeof *session);
    if (!session || !array_push(&raw->followups, (struct followup){conclude, session})) {
        free(session);
        line->close(line);
        return fail_memory(error);
    }
    session->remote.raw = raw;
    exchange_init(&session->remote.exchange, line, options);
    const bool ok = run_session(session, error);
    progress_end(options->progress);
    return ok;
}
