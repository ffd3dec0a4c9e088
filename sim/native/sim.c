#include "sim/native/sim.h"

#include "base/random.h"
#include "base/units.h"
#include "sim/native/compiler.h"
#include "sim/native/costs.h"
#include "sim/native/ending.h"
#include "sim/native/fault.h"
#include "sim/native/imports.h"
#include "sim/native/libc.h"
#include "sim/native/notes.h"
#include "sim/native/uncounted.h"
#include "sim/native/wiring.h"

#include <stdlib.h>
#include <time.h>

#define MOST_IMAGES 4096U /* each costs five mappings */
#define STEPS_BETWEEN_REPORTS 256U
#define NAP_NS (10 * NS_PER_MS)

/* One list of sources and flags. */
struct build {
    struct program program;
    struct imports imports;
    bool links_more;        /* than its sources and the C library */
    struct names uncounted; /* functions */
};

/* What the nodes of one declaration share. */
struct declaration {
    struct build *build;
    struct vpmt_parameter *parameters;
};

struct sim {
    const struct net *net;
    struct network network;
    struct node_world world;
    struct wiring wiring;
    struct compiler compiler;
    struct names recipes; /* number n is build n - 1 */
    struct build *builds;
    size_t build_count;
    struct declaration *declarations; /* by the index of their settings */
    struct node *nodes;
};

static struct declaration *declaration_of(const struct sim *sim, size_t id)
{
    return &sim->declarations[sim->net->nodes.items[id].settings];
}

static uint32_t number_recipe(struct sim *sim, const struct net_settings *settings)
{
    struct buffer recipe = {0};
    for (size_t i = 0; i < settings->programs.count; i++)
        buffer_printf(&recipe, "program %s\n", settings->programs.items[i]);
    for (size_t i = 0; i < settings->cflags.count; i++)
        buffer_printf(&recipe, "flag %s\n", settings->cflags.items[i]);
    const uint32_t number = recipe.failed ? 0 : names_add(&sim->recipes, buffer_text(&recipe));
    buffer_free(&recipe);
    return number;
}

static bool declare(struct sim *sim, uint32_t id, struct error *error)
{
    const struct net_settings *settings = net_settings_of(sim->net, id);
    struct declaration *declaration = declaration_of(sim, id);
    if (settings->programs.count == 0)
        return fail(error, "node %s has no program to simulate; give it one with program=FILE.c",
                    sim->net->nodes.items[id].name);
    const uint32_t number = number_recipe(sim, settings);
    declaration->parameters = arena_take(
        &sim->world.memory, settings->parameters.count * sizeof *declaration->parameters, 16);
    if (!number || !declaration->parameters)
        return fail_memory(error);
    for (size_t i = 0; i < settings->parameters.count; i++) {
        const struct net_parameter *given = &settings->parameters.items[i];
        declaration->parameters[i] = (struct vpmt_parameter){given->key, (long)given->value};
    }
    declaration->build = &sim->builds[number - 1];
    if (number <= sim->build_count)
        return true;
    struct program *program = &sim->builds[sim->build_count++].program;
    declaration->build->links_more = compiler_links_more(settings);
    program->source = settings->programs.items[0];
    program->object = compiler_build(&sim->compiler, settings, error);
    return program->object;
}

static bool uses_libc_globals(const struct imports *imports)
{
    for (uint32_t i = 1; i <= imports->list.count; i++)
        if (name_is_among(names_text(&imports->names, i), LIBC_GLOBALS_USERS))
            return true;
    return false;
}

static bool load_build(struct sim *sim, struct build *build, struct error *error)
{
    struct node_world *world = &sim->world;
    struct program *program = &build->program;
    const size_t share = MOST_IMAGES * program->node_count / MAX(sim->net->nodes.count, 1);
    if (!program_load(program, share, error) || !imports_bind(&build->imports, program, error))
        return false;
    if (uses_libc_globals(&build->imports)) {
        world->live_globals = &world->host_globals;
        libc_globals_save(world->live_globals);
    }
    return (program_keep_first_values(program, &world->memory) || fail_memory(error)) &&
           (!build->links_more || uncounted_find(program, &build->uncounted, error));
}

static bool load_programs(struct sim *sim, struct error *error)
{
    for (uint32_t id = 0; id < sim->net->nodes.count; id++) {
        if (!declaration_of(sim, id)->build && !declare(sim, id, error))
            return false;
        declaration_of(sim, id)->build->program.node_count++;
    }
    for (size_t i = 0; i < sim->build_count; i++)
        if (!load_build(sim, &sim->builds[i], error))
            return false;
    return true;
}

static void run_program(void)
{
    const struct node *node = node_running();
    instance_run(&node->instance);
    if (node->runtime.process_count == 1)
        libc_run_exit_functions();
}

static bool open_node(struct sim *sim, uint32_t id)
{
    const struct net *net = sim->net;
    const struct declaration *declaration = declaration_of(sim, id);
    struct node *node = &sim->nodes[id];
    node->world = &sim->world;
    node->board = &sim->network.boards[id];
    if (!instance_make(&node->instance, &declaration->build->program, &sim->world.memory))
        return false;
    /* A program that cannot spawn leaves the room for tasks to its logs. */
    board_catch_up(node->board, sim->network.engine.now);
    const struct imports *imports = &declaration->build->imports;
    vpmt_tasks_open(node->board->monitor,
                    imports->spawns
                        ? 0
                        : 1 | (imports->chooses || (imports->sleeps && imports->reads_clock)
                                   ? VPMT_WITH_RING
                                   : 0));
    node->config = (struct vpmt_node_config){
        .main = run_program,
        .name = net->nodes.items[id].name,
        .id = id,
        .node_count = (uint32_t)net->nodes.count,
        .parameters = declaration->parameters,
        .parameter_count = net_settings_of(net, id)->parameters.count,
    };
    return wiring_configure(&sim->wiring, &node->config) && node_open(node, net);
}

static bool set_up(struct sim *sim, const struct net *net, const struct sim_options *options,
                   struct error *error)
{
    sim->net = net;
    sim->world = (struct node_world){
        .engine = &sim->network.engine,
        .options = *options,
        .limit = engine_limit(options->until_ns),
        .seed = random_next(&(uint64_t){options->seed}),
    };
    heap_pool_open(&sim->world.heaps);
    if (!network_open(&sim->network, net, NETWORK_HOOKED, error))
        return false;
    sim->world.boards = sim->network.boards;
    sim->builds = calloc(net->settings.count + 1, sizeof *sim->builds);
    sim->declarations = calloc(net->settings.count + 1, sizeof *sim->declarations);
    sim->nodes = calloc(net->nodes.count + 1, sizeof *sim->nodes);
    if (!sim->builds || !sim->declarations || !sim->nodes ||
        !wiring_open(&sim->wiring, &sim->network, &sim->world.memory) ||
        !console_open(&sim->world.console, options))
        return fail_memory(error);
    if (!compiler_open(&sim->compiler, options->headers, options->warnings, error) ||
        !load_programs(sim, error))
        return false;
    for (uint32_t id = 0; id < net->nodes.count; id++)
        if (!open_node(sim, id))
            return fail_memory(error);
    return true;
}

struct sim *sim_create(const struct net *net, const struct sim_options *options,
                       struct error *error)
{
    struct sim *sim = calloc(1, sizeof *sim);
    if ((sim || fail_memory(error)) && set_up(sim, net, options, error))
        return sim;
    sim_free(sim);
    return NULL;
}

/* Whether any node has neither finished nor halted. */
static bool nodes_remain(const struct sim *sim)
{
    return sim->world.stopped_count < sim->net->nodes.count;
}

/* If the host has run out, the run cannot go on, and says nothing of the nodes. */
static bool lacks_memory(const struct sim *sim)
{
    return sim->world.is_out_of_memory || sim->world.console.has_failed;
}

/* Only empty loops are left, and they make no events. Simulated time keeps pace with real time. */
static void wait_for_interruption(struct sim *sim)
{
    progress_end(sim->world.options.progress);
    if (sim->world.options.output)
        fflush(sim->world.options.output);
    warn(sim->world.options.warnings,
         "%s is in an endless loop, and nothing else can happen; press Ctrl+C, "
         "or set a limit with --until",
         sim->world.spinner->config.name);
    while (!world_is_interrupted(&sim->world)) {
        const int64_t before = monotonic_ns();
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        sim->network.engine.now += monotonic_ns() - before;
    }
}

/* Nodes run a little ahead of the engine, and the run must not end until it has caught up. */
static void reach_horizon(struct sim *sim)
{
    struct engine *engine = &sim->network.engine;
    const int64_t horizon = sim->world.horizon;
    while (engine->now < horizon && !lacks_memory(sim) && engine_step(engine, horizon)) {
    }
    engine->now = MAX(engine->now, horizon);
}

static enum sim_stop run_programs(struct sim *sim)
{
    struct engine *engine = &sim->network.engine;
    const int64_t until = sim->world.options.until_ns, limit = engine_limit(until);
    for (unsigned steps = 1; nodes_remain(sim) && engine_step(engine, limit); steps++) {
        if (lacks_memory(sim))
            return SIM_INTERRUPTED;
        /* After time 0, every program has started. */
        if (world_is_interrupted(&sim->world) && engine->now > 0)
            return SIM_INTERRUPTED;
        if (steps % STEPS_BETWEEN_REPORTS == 0)
            progress_update(sim->world.options.progress, (uint64_t)engine->now, (uint64_t)until);
    }
    const bool has_events = nodes_remain(sim) && engine->heap.count > 0;
    if (!has_events && !sim->world.spinner)
        return SIM_AT_REST;
    if (has_events || until) {
        engine->now = limit;
        return SIM_UNTIL;
    }
    wait_for_interruption(sim);
    return SIM_INTERRUPTED;
}

/* A line for each way in which the run may differ from one on real nodes. */
static void write_notes(const struct sim *sim, struct buffer *notes)
{
    struct names called = {0};
    for (size_t i = 0; i < sim->build_count; i++)
        imports_name_uncosted(&sim->builds[i].imports, &called);
    notes_on_calls(notes, &called);
    notes->failed |= called.failed;
    names_free(&called);
    for (size_t i = 0; i < sim->build_count; i++)
        notes_on_uncounted(notes, sim->builds[i].program.source, &sim->builds[i].uncounted);
    notes_on_nodes(notes, sim->net, sim->nodes);
}

bool sim_run(struct sim *sim, struct sim_outcome *outcome, struct error *error)
{
    struct network *network = &sim->network;
    if (!network_sync(network, VPMT_SYNC_BEFORE, error))
        return false;
    network->engine.now = 0;
    for (size_t id = 0; id < sim->net->nodes.count; id++)
        engine_set(&network->engine, &sim->nodes[id].timer, 0);
    if (!fault_catch_signals(error))
        return false;
    progress_begin(sim->world.options.progress, "simulating");
    outcome->stop = run_programs(sim);
    reach_horizon(sim);
    outcome->end_ns = network->engine.now;
    progress_end(sim->world.options.progress);
    fault_release_signals();
    for (size_t id = 0; id < sim->net->nodes.count; id++)
        console_finish(&sim->world.console, &sim->nodes[id].text);
    fflush(NULL); /* a file that a program left open may have a buffer in its memory */
    for (size_t id = 0; id < sim->net->nodes.count; id++)
        sim->world.is_out_of_memory |= !ending_describe(&network->states[id], &sim->nodes[id]);
    arena_free(&sim->world.stacks); /* makes room for whatever reads the logs */
    write_notes(sim, &network->notes);
    if (lacks_memory(sim) || network->notes.failed)
        return fail_memory(error);
    network_freeze(network);
    for (size_t id = 0; id < sim->net->nodes.count; id++)
        ending_tell_monitor(&network->states[id], network->boards[id].monitor);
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
    console_close(&sim->world.console);
    for (size_t i = 0; i < sim->build_count; i++) {
        program_unload(&sim->builds[i].program);
        imports_free(&sim->builds[i].imports);
        names_free(&sim->builds[i].uncounted);
    }
    compiler_close(&sim->compiler);
    arena_free(&sim->world.memory);
    arena_free(&sim->world.stacks);
    backtracer_free(&sim->world.backtracer);
    heap_pool_close(&sim->world.heaps);
    names_free(&sim->recipes);
    free(sim->builds);
    free(sim->declarations);
    free(sim->nodes);
    network_free(&sim->network);
    free(sim);
}
