/* A random network of processes, which the test and each node work out alike from a seed.
 *
 * Workers are joined in pairs by paths: wires, or channels within a node. In each round, all use
 * their paths in one order, so they cannot deadlock. Around them are servers and heartbeats. */
#ifndef PLAN_H
#define PLAN_H

#include <stdint.h>

enum { MOST_NODES = 8, MOST_WORKERS = 3, MOST_PATHS = 64, PLAN_LINKS = 8 };

enum style { PLAIN, ALT, ALT_WITH_TIMEOUT, POLL_AND_SLEEP, POLL_AND_WORK, STYLE_COUNT };
enum heartbeat { NO_HEARTBEAT, BLINKS, MAIN_BLINKS, PINGS_SERVER, HEARTBEAT_COUNT };
enum path_kind { BETWEEN_WORKERS, TO_SERVER, FOR_HEARTBEAT };

enum fault {
    NO_FAULT,
    SKIPS_SEND,
    TURNS_ROUND, /* it receives where it should send, or the reverse */
    RETURNS_EARLY,
    LOOPS,
    AWAITS_FLAG, /* which nobody sets, sleeping between looks */
    USES_UNWIRED_LINK,
    DROPS_REPLY, /* the server does */
    FAULT_COUNT
};

struct path_end {
    unsigned node, worker, link;
};

/* For a server, the first end is its client's. */
struct plan_path {
    struct path_end ends[2];
    enum path_kind kind;
    int is_buffered;
    unsigned every; /* it is used in one of so many rounds */
};

struct plan_node {
    unsigned worker_count, links_used;
    enum style styles[MOST_WORKERS];
    enum heartbeat heartbeat;
    uint32_t beat_us, poll_us;
    int main_works; /* as worker 0; otherwise it spawns that too */
    int main_joins; /* it waits for the workers that it spawned */
};

struct plan {
    uint64_t state;
    unsigned node_count, path_count, rounds;
    uint32_t work_us, pause_us; /* the usual, and a rare longer one */
    struct plan_node nodes[MOST_NODES];
    struct plan_path paths[MOST_PATHS];
    enum fault fault;
    unsigned faulty_path, faulty_end, faulty_round;
};

static inline unsigned plan_pick(uint64_t *state, unsigned count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return count > 1 ? (unsigned)(*state >> 33) % count : 0;
}

static inline struct path_end plan_end(struct plan *plan, unsigned node)
{
    return (struct path_end){node, plan_pick(&plan->state, plan->nodes[node].worker_count), 0};
}

static inline void plan_add(struct plan *plan, struct path_end a, struct path_end b,
                            enum path_kind kind)
{
    const int is_wire = a.node != b.node;
    unsigned *a_links = &plan->nodes[a.node].links_used, *b_links = &plan->nodes[b.node].links_used;
    if (is_wire ? *a_links == PLAN_LINKS - 1 || *b_links == PLAN_LINKS - 1
                : kind == BETWEEN_WORKERS && a.worker == b.worker)
        return;
    a.link = is_wire ? (*a_links)++ : 0;
    b.link = is_wire ? (*b_links)++ : 0;
    const int is_buffered = is_wire && plan_pick(&plan->state, 3) == 0;
    const unsigned every = plan_pick(&plan->state, 4) ? 1 : 2 + plan_pick(&plan->state, 4);
    plan->paths[plan->path_count++] = (struct plan_path){{a, b}, kind, is_buffered, every};
}

static inline void plan_node(struct plan *plan, unsigned id)
{
    static const uint32_t beats[] = {1000, 10000, 50000, 200000, 500000};
    uint64_t *state = &plan->state;
    struct plan_node *node = &plan->nodes[id];
    node->worker_count = 1 + plan_pick(state, MOST_WORKERS);
    for (unsigned i = 0; i < MOST_WORKERS; i++)
        node->styles[i] = plan_pick(state, 2) ? PLAIN : plan_pick(state, STYLE_COUNT);
    node->heartbeat = plan_pick(state, HEARTBEAT_COUNT);
    node->beat_us = beats[plan_pick(state, 5)];
    node->poll_us = 200 + plan_pick(state, 5000);
    node->main_works = plan_pick(state, 2) == 1;
    node->main_joins = node->heartbeat != MAIN_BLINKS && plan_pick(state, 2);
    for (unsigned i = 1; i < node->worker_count; i++)
        plan_add(plan, (struct path_end){id, i, 0}, (struct path_end){id, plan_pick(state, i), 0},
                 BETWEEN_WORKERS);
    const struct path_end own = plan_end(plan, id);
    if (id > 0)
        plan_add(plan, own, plan_end(plan, plan_pick(state, id)), BETWEEN_WORKERS);
    if (id > 0 && plan_pick(state, 2)) {
        const struct path_end other = plan_end(plan, plan_pick(state, id));
        plan_add(plan, plan_end(plan, id), other, BETWEEN_WORKERS);
    }
    if (plan_pick(state, 3) == 0) {
        const struct path_end server = plan_end(plan, plan_pick(state, id + 1));
        plan_add(plan, plan_end(plan, id), server, TO_SERVER);
    }
    if (node->heartbeat == PINGS_SERVER)
        plan_add(plan, own, plan_end(plan, plan_pick(state, id + 1)), FOR_HEARTBEAT);
}

/* Which end of the path sends in that round. Some paths run one way, and some take turns. */
static inline unsigned plan_sender(unsigned path, unsigned round)
{
    return (path + (path % 3 ? 0 : round)) % 2;
}

static inline void plan_fault(struct plan *plan, enum fault fault)
{
    const enum path_kind kind = fault == DROPS_REPLY ? TO_SERVER : BETWEEN_WORKERS;
    for (unsigned tries = 0; fault && !plan->fault && tries < 100; tries++) {
        plan->faulty_path = plan_pick(&plan->state, plan->path_count);
        plan->faulty_round = plan_pick(&plan->state, plan->rounds);
        plan->faulty_end = fault == SKIPS_SEND ? plan_sender(plan->faulty_path, plan->faulty_round)
                           : fault == DROPS_REPLY ? 1
                                                  : plan_pick(&plan->state, 2);
        const struct plan_path *path = &plan->paths[plan->faulty_path];
        if (path->kind == kind && path->every > 0 && plan->faulty_round % path->every == 0)
            plan->fault = fault;
    }
}

/* The fault is left out if there is no place for it. */
static inline void plan_make(struct plan *plan, uint64_t seed, enum fault fault)
{
    *plan = (struct plan){.state = seed * 0x9E3779B97F4A7C15U};
    plan->node_count = 2 + plan_pick(&plan->state, MOST_NODES - 1);
    plan->rounds = 5 + plan_pick(&plan->state, 60);
    plan->work_us = 20 + plan_pick(&plan->state, 2000);
    plan->pause_us = plan_pick(&plan->state, 3) ? 0 : 5000 + plan_pick(&plan->state, 100000);
    for (unsigned id = 0; id < plan->node_count; id++)
        plan_node(plan, id);
    plan_fault(plan, fault);
}

#endif
