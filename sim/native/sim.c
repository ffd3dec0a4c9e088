#include "sim/native/sim.h"

#include "base/units.h"
#include "sim/native/native.h"

#include <stdlib.h>
#include <time.h>

#define STEPS_BETWEEN_REPORTS 256U
#define NAP_NS (10 * NS_PER_MS)

struct sim {
    struct sim_options options;
    struct network network;
    struct natives *natives;
};

struct sim *sim_create(const struct net *net, const struct sim_options *options,
                       struct error *error)
{
    struct sim *sim = calloc(1, sizeof *sim);
    if (!sim) {
        (void)fail_memory(error);
        return NULL;
    }
    sim->options = *options;
    if (network_open(&sim->network, net, NETWORK_HOOKED, error))
        sim->natives = natives_create(&sim->network, &sim->options, error);
    if (sim->natives)
        return sim;
    sim_free(sim);
    return NULL;
}

static bool is_interrupted(const struct sim *sim)
{
    return sim->options.interrupted && *sim->options.interrupted;
}

/* Only empty loops are left, and they make no events. Simulated time keeps pace with real time. */
static void wait_for_interruption(struct sim *sim)
{
    progress_end(sim->options.progress);
    if (sim->options.output)
        fflush(sim->options.output);
    warn(sim->options.warnings,
         "%s is in an endless loop, and nothing else can happen; press Ctrl+C, "
         "or set a limit with --until",
         natives_spinner(sim->natives));
    while (!is_interrupted(sim)) {
        const int64_t before = monotonic_ns();
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        sim->network.engine.now += monotonic_ns() - before;
    }
}

static void reach_horizon(struct sim *sim)
{
    struct engine *engine = &sim->network.engine;
    const int64_t horizon = natives_horizon(sim->natives);
    while (engine->now < horizon && !natives_lack_memory(sim->natives) &&
           engine_step(engine, horizon)) {
    }
    engine->now = MAX(engine->now, horizon);
}

static enum sim_stop run_programs(struct sim *sim)
{
    struct engine *engine = &sim->network.engine;
    const int64_t until = sim->options.until_ns, limit = engine_limit(until);
    for (unsigned steps = 1; natives_remain(sim->natives) && engine_step(engine, limit); steps++) {
        if (natives_lack_memory(sim->natives))
            return SIM_INTERRUPTED;
        if (is_interrupted(sim) && engine->now > 0) /* by then, every program has started */
            return SIM_INTERRUPTED;
        if (steps % STEPS_BETWEEN_REPORTS == 0)
            progress_update(sim->options.progress, (uint64_t)engine->now, (uint64_t)until);
    }
    const bool has_events = natives_remain(sim->natives) && engine->heap.count > 0;
    if (!has_events && !natives_spinner(sim->natives))
        return SIM_AT_REST;
    if (has_events || until) {
        engine->now = limit;
        return SIM_UNTIL;
    }
    wait_for_interruption(sim);
    return SIM_INTERRUPTED;
}

bool sim_run(struct sim *sim, struct sim_outcome *outcome, struct error *error)
{
    struct network *network = &sim->network;
    if (!network_sync(network, VPMT_SYNC_BEFORE, error))
        return false;
    network->engine.now = 0;
    if (!natives_start(sim->natives, error))
        return false;
    progress_begin(sim->options.progress, "simulating");
    outcome->stop = run_programs(sim);
    reach_horizon(sim);
    outcome->end_ns = network->engine.now;
    progress_end(sim->options.progress);
    natives_stop(sim->natives);
    natives_write_notes(sim->natives, &network->notes);
    if (natives_lack_memory(sim->natives) || network->notes.failed)
        return fail_memory(error);
    network_freeze(network);
    natives_find_states(sim->natives, network->states);
    outcome->states = network->states;
    return network_sync(network, VPMT_SYNC_AFTER, error);
}

const struct network *sim_network(const struct sim *sim)
{
    return &sim->network;
}

void sim_free(struct sim *sim)
{
    if (!sim)
        return;
    natives_free(sim->natives);
    network_free(&sim->network);
    free(sim);
}
