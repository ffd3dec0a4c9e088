/* Clock sync between neighbours. It has an engine of its own, since the programs' timers must not
 * fire meanwhile; its messages take as long as any others on those wires. */
#include "sim/network.h"

#include <stdlib.h>

struct exchange {
    struct timer timer;
    struct engine *engine;
    const struct board *asker, *answerer;
    const struct link *link;
    enum vpmt_sync_phase phase;
    struct vpmt_sync message;
};

static void send_message(struct exchange *exchange)
{
    engine_set(exchange->engine, &exchange->timer,
               link_time(exchange->link, sizeof exchange->message));
}

static void take(struct timer *timer)
{
    const struct exchange *exchange = (struct exchange *)timer;
    board_catch_up(exchange->asker, exchange->engine->now);
    vpmt_sync_take(exchange->asker->monitor, exchange->link->ends[VPMT_SENT].number,
                   exchange->phase, &exchange->message);
}

static void answer(struct timer *timer)
{
    struct exchange *exchange = (struct exchange *)timer;
    board_catch_up(exchange->answerer, exchange->engine->now);
    vpmt_sync_answer(exchange->answerer->monitor, exchange->link->ends[VPMT_RECEIVED].number,
                     &exchange->message);
    timer->fire = take;
    send_message(exchange);
}

static bool ask(struct exchange *exchange)
{
    if (!engine_add(exchange->engine, &exchange->timer, answer))
        return false;
    board_catch_up(exchange->asker, exchange->engine->now);
    vpmt_sync_ask(exchange->asker->monitor, &exchange->message);
    send_message(exchange);
    return true;
}

bool network_sync(struct network *network, enum vpmt_sync_phase phase, struct error *error)
{
    struct engine engine = {.now = network->engine.now};
    struct exchange *exchanges = calloc(network->link_count + 1, sizeof *exchanges);
    struct exchange *next = exchanges;
    bool ok = exchanges;
    for (uint32_t id = 0; ok && id < network->net->nodes.count; id++) {
        for (uint32_t number = 0; ok && number < VPMT_BANK_LINKS; number++) {
            const struct board *asker = &network->boards[id];
            const uint32_t peer = net_peer(network->net, id, number).node;
            if (!asker->links[VPMT_SENT][number] || peer == NET_NONE || !asker->monitor ||
                !network->boards[peer].monitor)
                continue;
            *next = (struct exchange){
                .engine = &engine,
                .asker = asker,
                .answerer = &network->boards[peer],
                .link = asker->links[VPMT_SENT][number],
                .phase = phase,
            };
            ok = ask(next++);
        }
    }
    while (ok && engine_step(&engine, INT64_MAX))
        continue;
    network->engine.now = engine.now;
    engine_free(&engine);
    free(exchanges);
    return ok || fail_memory(error);
}
