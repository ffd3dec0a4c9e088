/* Clock sync between neighbours. It has an engine of its own, since the programs' timers must not
 * fire meanwhile; its messages take as long as any others on those lines, but never wait for one.
 */
#include "sim/network.h"

#include <stdlib.h>

struct sync {
    const struct network *network;
    enum vpmt_sync_phase phase;
    struct engine engine;
    struct exchange *next; /* the first that is unused */
};

struct exchange {
    struct timer timer;
    struct sync *sync;
    struct net_end asker, answerer;
    int64_t one_way_ns;
    struct vpmt_sync message;
};

/* Its monitor, brought up to the present. */
static vpmt_monitor *monitor_now(const struct sync *sync, struct net_end end)
{
    struct board *board = &sync->network->boards[end.node];
    board_catch_up(board, sync->engine.now);
    return board->monitor;
}

static bool is_monitored(const struct sync *sync, struct net_end end)
{
    return end.link != NET_NONE && sync->network->boards[end.node].monitor;
}

static void take(struct timer *timer)
{
    const struct exchange *exchange = (struct exchange *)timer;
    vpmt_sync_take(monitor_now(exchange->sync, exchange->asker), exchange->asker.link,
                   exchange->sync->phase, &exchange->message);
}

static void answer(struct timer *timer)
{
    struct exchange *exchange = (struct exchange *)timer;
    vpmt_sync_answer(monitor_now(exchange->sync, exchange->answerer), exchange->answerer.link,
                     &exchange->message);
    timer->fire = take;
    engine_set(&exchange->sync->engine, timer, exchange->one_way_ns);
}

static bool ask(struct sync *sync, struct net_end asker, struct net_end answerer,
                int64_t one_way_ns)
{
    struct exchange *exchange = sync->next++;
    *exchange = (struct exchange){
        .sync = sync, .asker = asker, .answerer = answerer, .one_way_ns = one_way_ns};
    if (!engine_add(&sync->engine, &exchange->timer, answer))
        return false;
    vpmt_sync_ask(monitor_now(sync, asker), &exchange->message);
    engine_set(&sync->engine, &exchange->timer, one_way_ns);
    return true;
}

static bool ask_over_wire(struct sync *sync, const struct net_wire *wire)
{
    const int64_t ns = network_sync_time(wire->bits_per_second, wire->latency_ns);
    return !is_monitored(sync, wire->a) || !is_monitored(sync, wire->b) ||
           (ask(sync, wire->a, wire->b, ns) && ask(sync, wire->b, wire->a, ns));
}

/* A link keeps one sample, so each node asks the monitored one with the lowest id, as it does for
 * the collector. That one asks one of the others. */
static bool ask_over_bus(struct sync *sync, const struct net_bus *bus)
{
    const int64_t ns = network_sync_time(bus->bits_per_second, bus->latency_ns);
    const struct net_end *ends = &sync->network->net->bus_ends.items[bus->first_end], *first = NULL;
    for (size_t i = 0; i < bus->end_count; i++)
        if (is_monitored(sync, ends[i]) && (!first || ends[i].node < first->node))
            first = &ends[i];
    for (size_t i = 0, others = 0; first && i < bus->end_count; i++) {
        if (!is_monitored(sync, ends[i]) || &ends[i] == first)
            continue;
        if (!ask(sync, ends[i], *first, ns) || (others++ == 0 && !ask(sync, *first, ends[i], ns)))
            return false;
    }
    return true;
}

bool network_sync(struct network *network, enum vpmt_sync_phase phase, struct error *error)
{
    const struct net *net = network->net;
    struct exchange *exchanges =
        calloc(network->link_count + net->bus_ends.count + 1, sizeof *exchanges);
    struct sync sync = {network, phase, {.now = network->engine.now}, exchanges};
    bool ok = exchanges;
    for (size_t i = 0; ok && i < net->wires.count; i++)
        ok = ask_over_wire(&sync, &net->wires.items[i]);
    for (size_t i = 0; ok && i < net->buses.count; i++)
        ok = ask_over_bus(&sync, &net->buses.items[i]);
    while (ok && engine_step(&sync.engine, INT64_MAX))
        continue;
    network->engine.now = sync.engine.now;
    engine_free(&sync.engine);
    free(exchanges);
    return ok || fail_memory(error);
}
