#include "host/collect/sources/serial/watch.h"

#include "base/units.h"

#define POLL_PERIOD (NS_PER_S / 2)

/* A silent port holds up the polls for a whole timeout, so searches get rarer, down to this. */
enum { MOST_POLLS_BETWEEN_SEARCHES = 120 };

enum run_state { RUN_GOES_ON, RUN_FINISHED, RUN_STOPPED };

/* A node with on_reset=continue shows a reset only in this count. */
static void take_reset_count(const struct request *request, const uint8_t *bytes)
{
    struct peer *peer = request->context;
    if (!bytes)
        return;
    peer->was_reset = peer->is_watched && peer->reset_count != vpmt_get32(bytes);
    peer->reset_count = vpmt_get32(bytes);
    peer->is_watched = true;
}

static enum run_state poll_nodes(struct remote_net *remote)
{
    for (size_t i = 0; i < remote->reached.count; i++) {
        struct peer *peer = remote->reached.items[i];
        remote_net_ask(peer, VPMT_ASK_STATUS);
        exchange_add(&remote->exchange,
                     (struct request){.route = &peer->route,
                                      .kind = VPMT_ASK_READ,
                                      .offset = offsetof(struct vpmt_region, reset_count),
                                      .size = sizeof peer->reset_count,
                                      .take = take_reset_count,
                                      .context = peer});
    }
    bool has_stopped = !exchange_run(&remote->exchange, SILENCE_ENDS_ALL), all_finished = true;
    for (size_t i = 0; i < remote->reached.count; i++) {
        const struct peer *peer = remote->reached.items[i];
        has_stopped |= peer->frozen || peer->status == VPMT_HALTED || peer->was_reset;
        all_finished &= peer->status == VPMT_FINISHED;
    }
    if (has_stopped)
        return RUN_STOPPED;
    return all_finished ? RUN_FINISHED : RUN_GOES_ON;
}

/* Looks for nodes that have started late. False if one that was watched no longer answers. */
static bool search_again(struct remote_net *remote)
{
    const struct raw_regions *raw = remote->raw;
    if (raw->has_net && remote->reached.count >= raw->net.nodes.count)
        return true;
    bool ok = remote_net_discover(remote);
    for (size_t i = 0; i < remote->peers.count; i++)
        ok &= remote->peers.items[i]->is_reached || !remote->peers.items[i]->is_watched;
    return ok;
}

void watch_network(struct remote_net *remote)
{
    enum run_state state = poll_nodes(remote);
    for (unsigned polls = 0, between = 2; state == RUN_GOES_ON;) {
        exchange_pause(&remote->exchange, POLL_PERIOD);
        state = poll_nodes(remote);
        if (state == RUN_FINISHED || (state == RUN_GOES_ON && ++polls == between)) {
            state = search_again(remote) ? poll_nodes(remote) : RUN_STOPPED;
            between = MIN(2 * between, MOST_POLLS_BETWEEN_SEARCHES);
            polls = 0;
        }
    }
}
