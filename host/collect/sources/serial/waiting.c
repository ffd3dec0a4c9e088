#include "host/collect/sources/serial/waiting.h"

#include "host/collect/sources/serial/bus_clocks.h"
#include "host/collect/sources/watch.h"

#define POLL_PERIOD (NS_PER_S / 2)

/* So polls take up to a twelfth of the time, and looks up to a sixth. */
enum { POLL_REST_RATIO = 11, LOOK_REST_RATIO = 5 };

/* A silent port holds up the polls for a whole timeout, so searches get rarer, down to this. */
enum { MOST_POLLS_BETWEEN_SEARCHES = 120 };

enum run_state { RUN_GOES_ON, RUN_FINISHED, RUN_STOPPED };

struct waiting {
    struct remote_net *remote;
    struct watch watch;
    int64_t next_poll, next_look;
};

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

static enum run_state poll_nodes(struct waiting *waiting)
{
    struct remote_net *remote = waiting->remote;
    const int64_t start = exchange_now(&remote->exchange);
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
    const int64_t end = exchange_now(&remote->exchange);
    waiting->next_poll = end + MAX(POLL_PERIOD, POLL_REST_RATIO * (end - start));
    for (size_t i = 0; i < remote->reached.count; i++) {
        const struct peer *peer = remote->reached.items[i];
        has_stopped |= peer->frozen || peer->status == VPMT_HALTED || peer->was_reset;
        all_finished &= peer->status == VPMT_FINISHED;
    }
    if (has_stopped)
        return RUN_STOPPED;
    return all_finished ? RUN_FINISHED : RUN_GOES_ON;
}

/* Comparing clocks on a bus now, as well as at the end, measures their drift. */
static bool find_nodes(struct remote_net *remote)
{
    if (!remote_net_greet(remote, VPMT_ASK_STATUS) || !remote_net_explore(remote))
        return false;
    bus_clocks_compare(remote, VPMT_SYNC_BEFORE);
    return true;
}

/* Looks for nodes that have started late. False if one that was watched no longer answers. */
static bool search_again(struct remote_net *remote)
{
    const struct raw_regions *raw = remote->raw;
    if (raw->has_net && remote->reached.count >= raw->net.nodes.count)
        return true;
    bool ok = find_nodes(remote);
    for (size_t i = 0; i < remote->peers.count; i++)
        ok &= remote->peers.items[i]->is_reached || !remote->peers.items[i]->is_watched;
    return ok;
}

/* False if a node fell silent, or the exchange stopped. */
static bool read_nodes(struct remote_net *remote,
                       bool (*read)(struct snapshot *, struct exchange *, struct route *))
{
    bool ok = true;
    for (size_t i = 0; ok && i < remote->reached.count; i++) {
        struct peer *peer = remote->reached.items[i];
        ok = read(&peer->snapshot, &remote->exchange, &peer->route);
    }
    return ok;
}

static bool sees_same_hang(struct waiting *waiting)
{
    const struct remote_net *remote = waiting->remote;
    struct raw_regions look;
    watch_begin_look(&look, remote->raw);
    for (size_t i = 0; i < remote->reached.count; i++) {
        const struct peer *peer = remote->reached.items[i];
        if (peer->snapshot.is_sound)
            look.failed |= !array_push(&look.regions, peer->snapshot.copy.region);
        else
            raw_regions_lose(&look, peer->id, "it changed while it was being read");
    }
    const bool is_same = watch_sees_same_hang(&waiting->watch, &look);
    watch_end_look(&look, remote->raw);
    return is_same;
}

/* The older words may yet clear a suspect, or date its hang otherwise. The collection needs them
 * in any case, and will not read them again. */
static bool confirm_hang(struct waiting *waiting)
{
    const uint32_t suspect = waiting->watch.hang.identity;
    if (!read_nodes(waiting->remote, snapshot_complete))
        return true;
    sees_same_hang(waiting);
    return waiting->watch.hang.identity == suspect;
}

static bool lacks_sample(const struct peer *peer)
{
    const struct region *region = &peer->snapshot.copy.region;
    for_each_link (link, peer->snapshot.is_sound ? peer->links & region_links(&region->header) : 0)
        if (peer->probes[link].far && !region_neighbour(region, link).round_trip)
            return true;
    return false;
}

/* Firmware need not compare clocks as it starts. Without samples the verdict has no common time,
 * nor any wires unless they are described. Those from the collection will replace these. */
static bool compare_unmet_clocks(struct remote_net *remote)
{
    for (size_t i = 0; i < remote->reached.count; i++)
        if (lacks_sample(remote->reached.items[i]))
            remote_net_ask(remote->reached.items[i], VPMT_ASK_SYNC);
    return exchange_run(&remote->exchange, SILENCE_ENDS_ALL);
}

static enum run_state look_at_nodes(struct waiting *waiting)
{
    const struct exchange *exchange = &waiting->remote->exchange;
    const int64_t start = exchange_now(exchange);
    if (!read_nodes(waiting->remote, snapshot_take) ||
        (sees_same_hang(waiting) && confirm_hang(waiting)) ||
        !compare_unmet_clocks(waiting->remote))
        return RUN_STOPPED;
    waiting->next_look = watch_next_look(&waiting->watch, start, exchange_now(exchange));
    return RUN_GOES_ON;
}

bool waiting_until_end(struct remote_net *remote)
{
    struct exchange *exchange = &remote->exchange;
    struct waiting waiting = {
        .remote = remote,
        .watch = {exchange->options, LOOK_REST_RATIO, .began = exchange_now(exchange)},
        .next_look = exchange->options->find_hang ? 0 : INT64_MAX};
    progress_begin(exchange->options->progress, WATCH_TITLE);
    if (!find_nodes(remote))
        return false;
    enum run_state state = poll_nodes(&waiting);
    for (unsigned polls = 0, between = 2; state == RUN_GOES_ON;) {
        const bool is_look_next = waiting.next_look < waiting.next_poll;
        exchange_pause(exchange,
                       MIN(waiting.next_look, waiting.next_poll) - exchange_now(exchange));
        state = is_look_next ? look_at_nodes(&waiting) : poll_nodes(&waiting);
        polls += !is_look_next;
        if (state == RUN_FINISHED || (state == RUN_GOES_ON && polls == between)) {
            state = search_again(remote) ? poll_nodes(&waiting) : RUN_STOPPED;
            between = MIN(2 * between, MOST_POLLS_BETWEEN_SEARCHES);
            polls = 0;
        }
    }
    return true;
}
