/* Each wait passes its cost, with all that was passed to it, to what its peer did meanwhile. A
 * peer's own waits end sooner, so one pass from the latest to the earliest follows every chain. */
#include "host/analysis/time/blame.h"

#include <stdlib.h>

#define CHARGED (-1.0)
#define LOOKAHEAD 8

struct wait {
    int64_t start, end;
    size_t stretch, peer_stretch; /* the wait's own, and the peer's at the wait's start */
};

static int latest_first(const void *first, const void *second)
{
    const struct wait *a = first, *b = second;
    return a->end != b->end ? ORDER(b->end, a->end) : ORDER(a->stretch, b->stretch);
}

static void charge_wait(struct blame *blame, const struct activity *activity, double *passed,
                        struct wait wait)
{
    const uint32_t peer = activity->stretches.items[wait.stretch].peer;
    const double weight = 1 + passed[wait.stretch] / (double)(wait.end - wait.start);
    passed[wait.stretch] = CHARGED;
    blame->total += (double)(wait.end - wait.start);
    size_t i = wait.peer_stretch;
    for (int64_t time = wait.start; time < wait.end; i++) {
        const struct stretch *stretch = &activity->stretches.items[i];
        const double cost = weight * (double)(MIN(stretch->end, wait.end) - time);
        if (stretch_has_awaited_peer(stretch) && passed[i] != CHARGED)
            passed[i] += cost;
        else if (stretch->kind == TIME_TRANSFER)
            blame->transfers += cost;
        else if (stretch->kind == TIME_BUS_WAIT)
            blame->buses += cost;
        else if (stretch_is_unexplained(stretch))
            blame->unseen += cost;
        else
            blame->nodes[peer] += cost;
        time = stretch->end;
    }
}

static struct wait wait_at(const struct activity *activity, uint32_t node, size_t stretch)
{
    const struct stretch *own = &activity->stretches.items[stretch];
    const int64_t start = activity_start(activity, node, stretch);
    return (struct wait){start, own->end, stretch, activity_find(activity, own->peer, start)};
}

/* Waits in order of time are scattered over memory. Unless this is inlined, GCC drops it. */
static inline __attribute__((always_inline)) void
prefetch(const struct activity *activity, const double *passed, const struct wait *wait)
{
    __builtin_prefetch(&activity->stretches.items[wait->stretch]);
    __builtin_prefetch(&activity->stretches.items[wait->peer_stretch]);
    __builtin_prefetch(&passed[wait->stretch]);
    __builtin_prefetch(&passed[wait->peer_stretch]);
}

/* NET_NONE unless the node is waiting when the window ends. */
static uint32_t last_peer(const struct activity *activity, uint32_t node)
{
    const struct stretch *last = &activity->stretches.items[activity->first[node + 1] - 1];
    return last->kind == TIME_WAIT ? last->peer : NET_NONE;
}

/* The waits that the window cuts off all end together, so each chain of them is charged in order,
 * from its first waiter. That leaves only cycles. */
static bool charge_cut_waits(struct blame *blame, const struct activity *activity, double *passed)
{
    uint32_t *waiters = calloc(activity->node_count + 1, sizeof *waiters);
    if (!waiters)
        return false;
    for (uint32_t node = 0; node < activity->node_count; node++)
        if (last_peer(activity, node) != NET_NONE)
            waiters[last_peer(activity, node)]++;
    for (uint32_t first = 0; first < activity->node_count; first++) {
        for (uint32_t node = first, peer;
             waiters[node] == 0 && (peer = last_peer(activity, node)) != NET_NONE; node = peer) {
            charge_wait(blame, activity, passed,
                        wait_at(activity, node, activity->first[node + 1] - 1));
            waiters[node] = UINT32_MAX;
            waiters[peer]--;
        }
    }
    free(waiters);
    return true;
}

/* Waiting that leads to no other node. */
static void charge_directly(struct blame *blame, const struct activity *activity, uint32_t node,
                            size_t i)
{
    const struct stretch *stretch = &activity->stretches.items[i];
    const double length = (double)(stretch->end - activity_start(activity, node, i));
    *(stretch->kind == TIME_BUS_WAIT ? &blame->buses : &blame->unseen) += length;
    blame->total += length;
}

bool blame_charge(struct blame *blame, const struct activity *activity)
{
    *blame = (struct blame){.nodes = calloc(activity->node_count + 1, sizeof(double))};
    double *passed = calloc(activity->stretches.count + 1, sizeof *passed);
    ARRAY(struct wait) waits = {0};
    bool ok = blame->nodes && passed &&
              (activity->from == activity->to || charge_cut_waits(blame, activity, passed));
    for (uint32_t node = 0; ok && node < activity->node_count; node++) {
        for (size_t i = activity->first[node]; ok && i < activity->first[node + 1]; i++) {
            const struct stretch *stretch = &activity->stretches.items[i];
            if (stretch_has_awaited_peer(stretch))
                ok = passed[i] == CHARGED || array_push(&waits, wait_at(activity, node, i));
            else if (stretch->kind == TIME_WAIT || stretch->kind == TIME_BUS_WAIT)
                charge_directly(blame, activity, node, i);
        }
    }
    array_sort(&waits, latest_first);
    for (size_t i = 0; ok && i < waits.count; i++) {
        prefetch(activity, passed, &waits.items[MIN(i + LOOKAHEAD, waits.count - 1)]);
        charge_wait(blame, activity, passed, waits.items[i]);
    }
    free(waits.items);
    free(passed);
    return ok;
}

uint32_t blame_next(const struct blame *blame, size_t node_count, uint32_t last)
{
    const double *caused = blame->nodes;
    uint32_t next = NET_NONE;
    for (uint32_t node = 0; node < node_count; node++) {
        const bool is_after = last == NET_NONE || caused[node] < caused[last] ||
                              (caused[node] == caused[last] && node > last);
        if (is_after && (next == NET_NONE || caused[node] > caused[next]))
            next = node;
    }
    return next;
}
