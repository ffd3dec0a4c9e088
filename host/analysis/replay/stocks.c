#include "host/analysis/replay/stocks.h"

#include <stdlib.h>
#include <string.h>

struct stock {
    int64_t count;
    ARRAY(uint32_t) waiters;
    size_t first_waiter;

    /* For a chooser's offers. A peer is the first of its resources. */
    ARRAY(uint32_t) peers; /* that have any */
    uint32_t chosen;
    uint64_t round_start;

    /* For such a peer: */
    int64_t offers;
    uint64_t chosen_at, place; /* the least place is chosen first */
};

struct stocks stocks_open(const struct event_graph *graph)
{
    struct stocks stocks = {graph, .items = calloc(graph->resources.count, sizeof(struct stock))};
    stocks.failed = !stocks.items;
    for (size_t i = 0; stocks.items && i < graph->resources.count; i++)
        stocks.items[i].count = graph->resources.items[i].count;
    return stocks;
}

void stocks_free(struct stocks *stocks)
{
    for (size_t i = 0; stocks->items && i < stocks->graph->resources.count; i++) {
        free(stocks->items[i].waiters.items);
        free(stocks->items[i].peers.items);
    }
    free(stocks->items);
}

static uint32_t take_waiter(struct stock *stock)
{
    if (stock->first_waiter == stock->waiters.count)
        return 0;
    const uint32_t waiter = stock->waiters.items[stock->first_waiter++];
    if (2 * stock->first_waiter >= stock->waiters.count) {
        stock->waiters.count -= stock->first_waiter;
        memmove(stock->waiters.items, stock->waiters.items + stock->first_waiter,
                stock->waiters.count * sizeof waiter);
        stock->first_waiter = 0;
    }
    return waiter;
}

/* A bus takes the sender that has waited longest, and so does an ALT among local channels. Among
 * links it takes the one that it chose longest ago. */
static uint32_t choose(struct stocks *stocks, struct stock *stock, const struct resource *resource)
{
    uint32_t *peers = stock->peers.items;
    size_t best = SIZE_MAX;
    for (size_t i = 0; stock->waiters.count > 0 && i < stock->peers.count; i++) {
        const struct stock *peer = &stocks->items[peers[i]];
        if (peer->chosen_at > stock->round_start)
            continue;
        const uint64_t to_beat = best == SIZE_MAX ? UINT64_MAX : stocks->items[peers[best]].place;
        if (peer->place < to_beat || (peer->place == to_beat && peers[i] < peers[best]))
            best = i;
        if (resource->is_in_order_of_arrival)
            break;
    }
    if (best == SIZE_MAX)
        return 0;
    struct stock *peer = &stocks->items[stock->chosen = peers[best]];
    peer->chosen_at = peer->place = ++stocks->turn;
    if (--peer->offers == 0)
        memmove(peers + best, peers + best + 1, (--stock->peers.count - best) * sizeof *peers);
    return take_waiter(stock);
}

uint32_t stocks_use(struct stocks *stocks, uint32_t index)
{
    const struct step *step = &stocks->graph->steps[index];
    const struct resource *resource = &stocks->graph->resources.items[step->argument];
    const uint32_t chosen = step->peer == PEER_CHOSEN ? stocks->items[resource->offers].chosen : 0;
    struct stock *stock = &stocks->items[chosen ? chosen + resource->place : step->argument];
    if (step->kind == STEP_ACQUIRE)
        stocks->failed |= !array_push(&stock->waiters, index);
    if (resource->offers != step->argument || !resource->offers) {
        stock->count += step->kind == STEP_RELEASE;
        const uint32_t waiter = stock->count > 0 ? take_waiter(stock) : 0;
        stock->count -= waiter != 0;
        return waiter;
    }
    if (step->kind == STEP_RELEASE && stocks->graph->resources.items[step->offerer].is_local)
        stocks->items[step->offerer].place = ++stocks->turn;
    if (step->kind == STEP_ACQUIRE && step->peer != PEER_UNHEARD)
        stock->round_start = stocks->turn;
    else if (step->kind == STEP_RELEASE && stocks->items[step->offerer].offers++ == 0)
        stocks->failed |= !array_push(&stock->peers, step->offerer);
    return choose(stocks, stock, resource);
}

uint32_t stocks_give_up(struct stocks *stocks, uint32_t resource)
{
    const uint32_t waiter = take_waiter(&stocks->items[resource]);
    if (waiter)
        stocks->items[resource].chosen = 0;
    return waiter;
}
