#include "host/analysis/graph/farms.h"

#include <stdlib.h>

#define REORDERED_PART 4 /* with no ALT to show a choice, one answer in so many is out of turn */
#define LATE_PART 0.75   /* a farm's workers all still ask for more after this much of its time */

void farm_count_transfer(struct builder *builder, struct actor *actor, struct actor *peer,
                         bool is_send)
{
    struct requests *own = &actor->requests;
    const bool is_answer = is_send && own->last_sender == peer->task + 1;
    own->last_sender = is_send ? 0 : peer->task + 1;
    actor->has_peers = true;
    if (!is_answer)
        return;
    if (own->last_client) {
        uint32_t *successor = &builder->actors[own->last_client - 1].requests.successor;
        own->reorders += *successor && *successor != peer->task + 1;
        *successor = peer->task + 1;
    }
    own->last_client = peer->task + 1;
    peer->requests.has_other_servers |=
        peer->requests.server && peer->requests.server != actor->task + 1;
    peer->requests.server = actor->task + 1;
    peer->requests.longest = peer->requests.count++ > 0
                                 ? MAX(peer->requests.longest, actor->time - peer->requests.last_at)
                                 : 0;
    peer->requests.last_at = actor->time;
}

struct pool {
    int64_t workers, fewest, most, first_done, last_done, longest, count;
    bool has_other_servers;
};

static void add_worker(struct pool *pool, const struct requests *requests)
{
    if (pool->workers++ == 0)
        *pool = (struct pool){1, .fewest = NEVER, .first_done = NEVER};
    pool->fewest = MIN(pool->fewest, requests->count);
    pool->most = MAX(pool->most, requests->count);
    pool->first_done = MIN(pool->first_done, requests->last_at);
    pool->longest = MAX(pool->longest, requests->longest);
    pool->count += requests->count;
    pool->has_other_servers |= requests->has_other_servers;
    pool->last_done = MAX(pool->last_done, requests->last_at);
}

static bool may_be_farm(const struct builder *builder, const struct actor *server,
                        const struct pool *pool)
{
    const int64_t start = builder->graph->window.start;
    return pool->workers > 1 &&
           (server->session.peer_count > 1 ||
            (!pool->has_other_servers &&
             server->requests.reorders > MAX(pool->count / REORDERED_PART, 2))) &&
           (double)(pool->first_done - start) + (double)pool->longest >=
               LATE_PART * (double)(pool->last_done - start);
}

void farms_judge(struct builder *builder)
{
    struct event_graph *graph = builder->graph;
    struct pool *pools = calloc(graph->task_count, sizeof *pools);
    builder_check_memory(builder, pools);
    for (uint32_t task = 0; pools && !builder->failed && task < graph->task_count; task++) {
        const struct actor *actor = &builder->actors[task];
        if (actor->requests.server)
            add_worker(&pools[actor->requests.server - 1], &actor->requests);
    }
    for (uint32_t task = 0; pools && task < graph->task_count; task++) {
        const uint32_t server = builder->actors[task].requests.server;
        if (server && may_be_farm(builder, &builder->actors[server - 1], &pools[server - 1])) {
            if (!graph->farmer || pools[server - 1].last_done > pools[graph->farmer - 1].last_done)
                graph->farmer = server;
            graph->tasks[task].farmer = server;
            graph->tasks[task].jobs = builder->actors[task].requests.count;
            graph->longest_job = MAX(graph->longest_job, builder->actors[task].requests.longest);
            const struct pool *pool = &pools[server - 1];
            graph->tasks[server - 1].is_farm = pool->most > pool->fewest + 1;
            graph->tasks[server - 1].is_surely_farm =
                pool->most > pool->fewest + 1 &&
                pool->last_done - pool->first_done <= pool->longest;
        }
    }
    free(pools);
}
