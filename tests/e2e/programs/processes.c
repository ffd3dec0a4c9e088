/* One node of the network in plan.h. Each worker prints a full stop as it ends. */
#include "plan.h"

#include <vpmt/node.h>

static struct plan plan;
static const struct plan_node *self;
static int channels[MOST_PATHS][2]; /* by the end that sends */
static int ended;
static volatile int flag;

static int link_of(unsigned index, unsigned end, int sends)
{
    const struct plan_path *path = &plan.paths[index];
    return path->ends[0].node == path->ends[1].node ? channels[index][sends ? end : !end]
                                                    : (int)path->ends[end].link;
}

static void receive(int link, enum style style, unsigned *value)
{
    const int choices[] = {PLAN_LINKS - 1, link};
    if (style == ALT)
        vpmt_alt(choices, 2, VPMT_FOREVER);
    while (style > ALT &&
           vpmt_alt(&link, 1, style == ALT_WITH_TIMEOUT ? self->poll_us : 0) == VPMT_TIMEOUT) {
        if (style == POLL_AND_SLEEP)
            vpmt_sleep(self->poll_us);
        if (style == POLL_AND_WORK)
            vpmt_work(self->poll_us);
    }
    vpmt_in(link, value, sizeof *value);
}

static enum fault fault_at(unsigned index, unsigned end, unsigned round)
{
    const int is_here =
        index == plan.faulty_path && end == plan.faulty_end && round == plan.faulty_round;
    return is_here ? plan.fault : NO_FAULT;
}

/* Returns whether the worker goes on. */
static int use_path(unsigned index, unsigned end, unsigned round, enum style style)
{
    const enum fault fault = fault_at(index, end, round);
    const int is_call = plan.paths[index].kind == TO_SERVER;
    const int sends = (is_call || plan_sender(index, round) == end) != (fault == TURNS_ROUND);
    const int link = fault == USES_UNWIRED_LINK ? PLAN_LINKS - 1 : link_of(index, end, sends);
    while (fault == LOOPS && !flag)
        vpmt_work(1000);
    while (fault == AWAITS_FLAG && !flag)
        vpmt_sleep(self->poll_us);
    if (fault == RETURNS_EARLY || fault == SKIPS_SEND)
        return fault == SKIPS_SEND;
    if (sends)
        vpmt_out(link, &round, sizeof round);
    if (!sends || is_call)
        receive(is_call ? link_of(index, end, 0) : link, style, &round);
    return 1;
}

static int work_round(unsigned worker, unsigned round, uint64_t *state)
{
    vpmt_work(plan_pick(state, plan.work_us));
    if (plan.pause_us && plan_pick(state, 100) == 0)
        (plan_pick(state, 2) ? vpmt_work : vpmt_sleep)(plan.pause_us);
    for (unsigned index = 0; index < plan.path_count; index++) {
        const struct plan_path *path = &plan.paths[index];
        const unsigned ends = path->kind == BETWEEN_WORKERS ? 2 : path->kind == TO_SERVER;
        for (unsigned end = 0; end < ends && round % path->every == 0; end++)
            if (path->ends[end].node == vpmt_id() && path->ends[end].worker == worker &&
                !use_path(index, end, round, self->styles[worker]))
                return 0;
    }
    return 1;
}

static void work(unsigned worker)
{
    uint64_t state = plan.state + (uint64_t)vpmt_id() * MOST_WORKERS + worker;
    for (unsigned round = 0; round < plan.rounds && work_round(worker, round, &state);)
        round++;
    vpmt_printf(".\n");
    if (self->main_joins && (worker > 0 || !self->main_works))
        vpmt_out(ended, &worker, sizeof worker);
}

#define WORKER(number)                                                                             \
    static void worker##number(void *unused)                                                       \
    {                                                                                              \
        (void)unused;                                                                              \
        work(number);                                                                              \
    }
WORKER(0)
WORKER(1)
WORKER(2)

static void server(void *unused)
{
    int links[MOST_PATHS];
    unsigned paths[MOST_PATHS], count = 0, round;
    (void)unused;
    for (unsigned index = 0; index < plan.path_count; index++) {
        if (plan.paths[index].kind != BETWEEN_WORKERS &&
            plan.paths[index].ends[1].node == vpmt_id()) {
            links[count] = link_of(index, 1, 0);
            paths[count++] = index;
        }
    }
    vpmt_server();
    if (count == 0)
        return;
    for (;;) {
        const int choice = vpmt_alt(links, count, VPMT_FOREVER);
        vpmt_in(links[choice], &round, sizeof round);
        vpmt_work(30);
        if (plan.paths[paths[choice]].kind == TO_SERVER && !fault_at(paths[choice], 1, round))
            vpmt_out(link_of(paths[choice], 1, 1), &round, sizeof round);
    }
}

static void heartbeat(void *unused)
{
    (void)unused;
    for (unsigned beat = 0;; beat++) {
        vpmt_sleep(self->beat_us);
        for (unsigned index = 0; index < plan.path_count; index++)
            if (plan.paths[index].kind == FOR_HEARTBEAT &&
                plan.paths[index].ends[0].node == vpmt_id())
                vpmt_out(link_of(index, 0, 1), &beat, sizeof beat);
    }
}

void vpmt_main(void)
{
    static void (*const workers[])(void *) = {worker0, worker1, worker2};
    plan_make(&plan, (uint64_t)vpmt_param("seed", 0), (enum fault)vpmt_param("fault", 0));
    self = &plan.nodes[vpmt_id()];
    ended = vpmt_channel();
    for (unsigned index = 0; index < 2 * plan.path_count; index++)
        channels[index / 2][index % 2] = vpmt_channel();
    vpmt_spawn(server, 0);
    if (self->heartbeat == BLINKS || self->heartbeat == PINGS_SERVER)
        vpmt_spawn(heartbeat, 0);
    for (unsigned worker = self->main_works; worker < self->worker_count; worker++)
        vpmt_spawn(workers[worker], 0);
    if (self->main_works)
        work(0);
    for (unsigned left = self->worker_count - self->main_works, worker;
         self->main_joins && left > 0; left--)
        vpmt_in(ended, &worker, sizeof worker);
    if (self->heartbeat == MAIN_BLINKS)
        heartbeat(0);
}
