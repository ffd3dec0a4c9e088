#include "sim/native/native.h"

#include "base/random.h"
#include "sim/native/compiler.h"
#include "sim/native/costs.h"
#include "sim/native/fault.h"
#include "sim/native/imports.h"
#include "sim/native/libc.h"
#include "sim/native/notes.h"
#include "sim/native/uncounted.h"

#include <stdlib.h>

#define MOST_IMAGES 4096U /* each costs five mappings */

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

struct natives {
    const struct net *net;
    const struct sim_options *options;
    struct node_world world;
    struct compiler compiler;
    struct names recipes; /* number n is build n - 1 */
    struct build *builds;
    size_t build_count;
    struct declaration *declarations; /* by the index of their settings */
    struct node *nodes;
};

static struct declaration *declaration_of(const struct natives *natives, size_t id)
{
    return &natives->declarations[natives->net->nodes.items[id].settings];
}

static uint32_t number_recipe(struct natives *natives, const struct net_settings *settings)
{
    struct buffer recipe = {0};
    for (size_t i = 0; i < settings->programs.count; i++)
        buffer_printf(&recipe, "program %s\n", settings->programs.items[i]);
    for (size_t i = 0; i < settings->cflags.count; i++)
        buffer_printf(&recipe, "flag %s\n", settings->cflags.items[i]);
    const uint32_t number = recipe.failed ? 0 : names_add(&natives->recipes, buffer_text(&recipe));
    buffer_free(&recipe);
    return number;
}

static bool declare(struct natives *natives, uint32_t id, struct error *error)
{
    const struct net_settings *settings = net_settings_of(natives->net, id);
    struct declaration *declaration = declaration_of(natives, id);
    if (settings->programs.count == 0)
        return fail(error, "node %s has no program to simulate; give it one with program=FILE.c",
                    natives->net->nodes.items[id].name);
    const uint32_t number = number_recipe(natives, settings);
    declaration->parameters = arena_take(
        &natives->world.memory, settings->parameters.count * sizeof *declaration->parameters, 16);
    if (!number || !declaration->parameters)
        return fail_memory(error);
    for (size_t i = 0; i < settings->parameters.count; i++) {
        const struct net_parameter *given = &settings->parameters.items[i];
        declaration->parameters[i] = (struct vpmt_parameter){given->key, (long)given->value};
    }
    declaration->build = &natives->builds[number - 1];
    if (number <= natives->build_count)
        return true;
    struct program *program = &natives->builds[natives->build_count++].program;
    declaration->build->links_more = compiler_links_more(settings);
    program->source = settings->programs.items[0];
    program->object = compiler_build(&natives->compiler, settings, error);
    return program->object;
}

static bool uses_libc_globals(const struct imports *imports)
{
    for (uint32_t i = 1; i <= imports->list.count; i++)
        if (name_is_among(names_text(&imports->names, i), LIBC_GLOBALS_USERS))
            return true;
    return false;
}

static bool load_build(struct natives *natives, struct build *build, struct error *error)
{
    struct node_world *world = &natives->world;
    struct program *program = &build->program;
    const size_t share = MOST_IMAGES * program->node_count / MAX(natives->net->nodes.count, 1);
    if (!program_load(program, share, error) || !imports_bind(&build->imports, program, error))
        return false;
    if (uses_libc_globals(&build->imports)) {
        world->live_globals = &world->host_globals;
        libc_globals_save(world->live_globals);
    }
    return (program_keep_first_values(program, &world->memory) || fail_memory(error)) &&
           (!build->links_more || uncounted_find(program, &build->uncounted, error));
}

static bool load_programs(struct natives *natives, struct error *error)
{
    for (uint32_t id = 0; id < natives->net->nodes.count; id++) {
        if (!declaration_of(natives, id)->build && !declare(natives, id, error))
            return false;
        declaration_of(natives, id)->build->program.node_count++;
    }
    for (size_t i = 0; i < natives->build_count; i++)
        if (!load_build(natives, &natives->builds[i], error))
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

static bool open_node(struct natives *natives, struct board *board, uint32_t id)
{
    const struct net *net = natives->net;
    const struct declaration *declaration = declaration_of(natives, id);
    struct node *node = &natives->nodes[id];
    node->world = &natives->world;
    node->board = board;
    if (!instance_make(&node->instance, &declaration->build->program, &natives->world.memory))
        return false;
    node->config = (struct vpmt_node_config){
        .main = run_program,
        .name = net->nodes.items[id].name,
        .id = id,
        .node_count = (uint32_t)net->nodes.count,
        .parameters = declaration->parameters,
        .parameter_count = net_settings_of(net, id)->parameters.count,
    };
    for (uint32_t i = 0; i < VPMT_LINKS; i++)
        node->config.peers[i] =
            board->links[VPMT_SENT][i] ? net_peer(net, id, i).node : VPMT_NO_PEER;
    return node_open(node, net);
}

static bool set_up(struct natives *natives, struct network *network,
                   const struct sim_options *options, struct error *error)
{
    const struct net *net = natives->net = network->net;
    uint64_t seed = options->seed;
    natives->options = options;
    heap_pool_open(&natives->world.heaps);
    natives->world.engine = &network->engine;
    natives->world.observer = options->observer;
    natives->world.interrupted = options->interrupted;
    natives->world.limit = engine_limit(options->until_ns);
    natives->world.seed = random_next(&seed);
    natives->builds = calloc(net->settings.count + 1, sizeof *natives->builds);
    natives->declarations = calloc(net->settings.count + 1, sizeof *natives->declarations);
    natives->nodes = calloc(net->nodes.count + 1, sizeof *natives->nodes);
    if (!natives->builds || !natives->declarations || !natives->nodes ||
        !console_open(&natives->world.console, options))
        return fail_memory(error);
    if (!compiler_open(&natives->compiler, options->headers, options->warnings, error) ||
        !load_programs(natives, error))
        return false;
    for (uint32_t id = 0; id < net->nodes.count; id++)
        if (!open_node(natives, &network->boards[id], id))
            return fail_memory(error);
    return true;
}

struct natives *natives_create(struct network *network, const struct sim_options *options,
                               struct error *error)
{
    struct natives *natives = calloc(1, sizeof *natives);
    if ((natives || fail_memory(error)) && set_up(natives, network, options, error))
        return natives;
    natives_free(natives);
    return NULL;
}

bool natives_start(struct natives *natives, struct error *error)
{
    for (size_t id = 0; id < natives->net->nodes.count; id++)
        engine_set(natives->world.engine, &natives->nodes[id].timer, 0);
    return fault_catch_signals(error);
}

void natives_stop(struct natives *natives)
{
    fault_release_signals();
    for (size_t id = 0; id < natives->net->nodes.count; id++)
        console_finish(&natives->world.console, &natives->nodes[id].text);
}

int64_t natives_horizon(const struct natives *natives)
{
    return natives->world.horizon;
}

bool natives_remain(const struct natives *natives)
{
    return natives->world.stopped_count < natives->net->nodes.count;
}

bool natives_lack_memory(const struct natives *natives)
{
    return natives->world.is_out_of_memory || natives->world.console.has_failed;
}

const char *natives_spinner(const struct natives *natives)
{
    return natives->world.spinner ? natives->world.spinner->config.name : NULL;
}

void natives_write_notes(const struct natives *natives, struct buffer *notes)
{
    struct names called = {0};
    for (size_t i = 0; i < natives->build_count; i++)
        imports_name_uncosted(&natives->builds[i].imports, &called);
    notes_on_calls(notes, &called);
    notes->failed |= called.failed;
    names_free(&called);
    for (size_t i = 0; i < natives->build_count; i++)
        notes_on_uncounted(notes, natives->builds[i].program.source, &natives->builds[i].uncounted);
    notes_on_nodes(notes, natives->net, natives->nodes);
}

static struct sim_state state_of(const struct vpmt_runtime *runtime)
{
    const struct vpmt_process *process = runtime->current;
    if (runtime->status == VPMT_FINISHED)
        return (struct sim_state){.status = SIM_FINISHED};
    if (runtime->status == VPMT_HALTED)
        return (struct sim_state){SIM_HALTED, runtime->reason, .address = runtime->halt_address};
    if (!process || runtime->is_running)
        return (struct sim_state){SIM_RUNNING, .address = process ? process->address : 0};
    while (process->state == VPMT_PROCESS_SPARE)
        process = process->next;
    return (struct sim_state){SIM_WAITING, .address = process->address};
}

void natives_find_states(const struct natives *natives, struct sim_state *states)
{
    for (size_t id = 0; id < natives->net->nodes.count; id++) {
        const struct vpmt_runtime *runtime = &natives->nodes[id].runtime;
        states[id] = state_of(runtime);
        states[id].program = declaration_of(natives, id)->build->program.object;
        if (states[id].status == SIM_RUNNING && runtime->monitor &&
            runtime->monitor->frozen == VPMT_FROZEN_BY_HOST)
            runtime->monitor->halt.address = states[id].address;
    }
}

void natives_free(struct natives *natives)
{
    if (!natives)
        return;
    console_close(&natives->world.console);
    fflush(NULL); /* a file that a program left open may have a buffer in its memory */
    for (size_t i = 0; i < natives->build_count; i++) {
        program_unload(&natives->builds[i].program);
        imports_free(&natives->builds[i].imports);
        names_free(&natives->builds[i].uncounted);
    }
    compiler_close(&natives->compiler);
    arena_free(&natives->world.memory);
    arena_free(&natives->world.stacks);
    heap_pool_close(&natives->world.heaps);
    names_free(&natives->recipes);
    free(natives->builds);
    free(natives->declarations);
    free(natives->nodes);
    free(natives);
}
