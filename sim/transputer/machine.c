#include "sim/transputer/machine.h"

#include "base/units.h"
#include "sim/port.h"
#include "sim/transputer/boot.h"
#include "sim/transputer/chip.h"
#include "sim/transputer/observe.h"
#include "sim/transputer/own_monitor.h"
#include "sim/transputer/subsystem.h"
#include "sim/transputer/timers.h"

#include <stdlib.h>
#include <string.h>
#include <vpmt/transputer.h>

#define HOST_LINK_SPEED 20000000
#define QUIET_CHECK_NS (NS_PER_MS / 4)
#define QUIET_SEARCH_NS (5 * NS_PER_MS) /* while a check may search memory for a monitor */
#define STEPS_BETWEEN_REPORTS 4096U

/* A byte is 11 bits and its acknowledgement 2. Only the T414 waits for one before the other. */
#define HALF_BITS_PER_BYTE 23
#define T414_HALF_BITS_PER_BYTE 50

struct machine {
    struct timer timeout;
    struct machine_options options;
    struct net net; /* shares the caller's arrays, but has the host on a link */
    struct network network;
    struct cpu *cpus;
    struct subsystem top, below; /* what the host resets, and what the root does */
    struct link host_links[2];   /* by the root's direction */
    struct link_user host;
    uint8_t *input;
    size_t left;
    int64_t next_check;
    unsigned steps;
    enum sim_stop stop;
};

static void hear_link(void *context, enum vpmt_direction direction, uint32_t number, size_t bytes)
{
    struct machine *machine = context;
    (void)number;
    if (bytes && direction == VPMT_RECEIVED) {
        link_take(&machine->host_links[VPMT_SENT], machine->input, bytes);
        machine->input += bytes;
    }
    machine->left -= bytes;
}

static void time_out(struct timer *timer)
{
    (void)timer;
}

static bool check_wires(const struct net *net, struct error *error)
{
    for (const struct net_wire *wire = net->wires.items; wire < net->wires.items + net->wires.count;
         wire++) {
        const int64_t speed = wire->bits_per_second;
        if (wire->is_buffered || (speed != 5000000 && speed != 10000000 && speed != 20000000))
            return fail(error,
                        "the wire from %s to %s is not a transputer link; those are unbuffered, "
                        "with speed=5M, 10M or 20M",
                        net->nodes.items[wire->a.node].name, net->nodes.items[wire->b.node].name);
    }
    return true;
}

static bool check_links(const struct net *net, struct error *error)
{
    if (net->buses.count > 0)
        return fail(error, "transputers have no buses; join the nodes of bus %s with 'link' lines",
                    net->buses.items[0].name);
    for (uint32_t id = 0; id < net->nodes.count; id++)
        for_each_link (link, net_links_in_use(net, id) >> VPMT_T_LINKS << VPMT_T_LINKS)
            return fail(error, "a transputer has links 0 to 3; choose one of those for %s.%u",
                        net->nodes.items[id].name, link);
    return true;
}

static bool choose_host_link(struct net *net, struct error *error)
{
    const struct net_node *root = &net->nodes.items[net->host.node];
    for (uint32_t link = 0; link < VPMT_T_LINKS && net->host.link == NET_NONE; link++)
        if (net_is_free(net, net->host.node, link))
            net->host.link = link;
    return net->host.link != NET_NONE ||
           fail(error, "the host needs a link, and %s has none free; add 'link host NODE.LINK'",
                root->name);
}

static bool connect_host(struct machine *machine)
{
    struct board *root = &machine->network.boards[machine->net.host.node];
    machine->host = (struct link_user){hear_link, machine};
    for (enum vpmt_direction way = VPMT_SENT; way <= VPMT_RECEIVED; way++) {
        struct link *link = root->links[way][machine->net.host.link] = &machine->host_links[way];
        *link =
            (struct link){.engine = &machine->network.engine, .bits_per_second = HOST_LINK_SPEED};
        link->ends[way] = (struct link_end){.user = &root->user, .number = machine->net.host.link};
        link->ends[!way] = (struct link_end){.user = &machine->host};
        if (!link_open(link))
            return false;
    }
    return engine_add(&machine->network.engine, &machine->timeout, time_out);
}

/* The receiver's acknowledgements set the pace. */
static void slow_links(struct machine *machine, uint32_t id)
{
    const bool is_t414 = !(machine->cpus[id].model.sets & VPMT_T_EXTRA);
    const int64_t half_bits = is_t414 ? T414_HALF_BITS_PER_BYTE : HALF_BITS_PER_BYTE;
    for (uint32_t number = 0; number < VPMT_T_LINKS; number++) {
        struct link *link = machine->network.boards[id].links[VPMT_RECEIVED][number];
        if (link)
            link->bits_per_second = link->bits_per_second * 16 / half_bits;
    }
}

static void wire_resets(struct machine *machine)
{
    struct cpu *root = &machine->cpus[machine->net.host.node];
    machine->top = (struct subsystem){.cpus = machine->cpus, .count = machine->net.nodes.count};
    if (!machine->options.has_subsystem)
        return;
    machine->below = machine->top;
    machine->below.spared = root;
    machine->top = (struct subsystem){.cpus = root, .count = 1};
    root->subsystem = &machine->below;
    root->use_port = subsystem_use_port;
}

static bool build(struct machine *machine, const struct net *net,
                  const struct machine_options *options, struct error *error)
{
    machine->options = *options;
    machine->net = *net;
    struct network *network = &machine->network;
    const enum network_watch watch = options->is_observed ? NETWORK_OBSERVED : NETWORK_UNWATCHED;
    if (!check_links(net, error) || !check_wires(net, error) ||
        !choose_host_link(&machine->net, error) ||
        !network_open(network, &machine->net, watch, error) ||
        !network_sync(network, VPMT_SYNC_BEFORE, error))
        return false;
    network->engine.now = 0;
    machine->cpus = calloc(machine->net.nodes.count, sizeof *machine->cpus);
    if (!machine->cpus || !connect_host(machine))
        return fail_memory(error);
    for (uint32_t id = 0; id < machine->net.nodes.count; id++) {
        if (!chip_open(&machine->cpus[id], network, id, machine->options.warnings, error))
            return false;
        slow_links(machine, id);
    }
    wire_resets(machine);
    return true;
}

struct machine *machine_create(const struct net *net, const struct machine_options *options,
                               struct error *error)
{
    struct machine *machine = calloc(1, sizeof *machine);
    if ((machine || fail_memory(error)) && build(machine, net, options, error))
        return machine;
    machine_destroy(machine);
    return NULL;
}

void machine_destroy(struct machine *machine)
{
    if (!machine)
        return;
    link_free(&machine->host_links[VPMT_SENT]);
    link_free(&machine->host_links[VPMT_RECEIVED]);
    for (size_t id = 0; machine->cpus && id < machine->net.nodes.count; id++)
        observe_free(&machine->cpus[id]);
    network_free(&machine->network);
    free(machine->cpus);
    free(machine);
}

void machine_kill(struct machine *machine, uint32_t node)
{
    boot_hold(&machine->cpus[node]);
    machine->cpus[node].state = CPU_DEAD;
}

void machine_reset(struct machine *machine, bool is_analysed)
{
    machine->cpus[machine->net.host.node].may_try_port = true;
    subsystem_drive(&machine->top, true, is_analysed);
    subsystem_drive(&machine->top, false, is_analysed);
}

bool machine_has_error(const struct machine *machine)
{
    return subsystem_has_error(&machine->top);
}

int64_t machine_now(const struct machine *machine)
{
    return machine->network.engine.now;
}

/* Monitors sample for ever, so an empty engine is not the only standstill. */
static bool is_quiet(struct machine *machine)
{
    for (size_t i = 0; i < machine->network.link_count; i++)
        if (machine->network.links[i].crossing)
            return false;
    for (size_t id = 0; id < machine->net.nodes.count; id++)
        if (!chip_is_quiet(&machine->cpus[id]))
            return false;
    return !machine->host_links[VPMT_SENT].crossing && !machine->host_links[VPMT_RECEIVED].crossing;
}

static bool has_fallen_quiet(struct machine *machine)
{
    if (machine_now(machine) < machine->next_check)
        return false;
    machine->next_check =
        machine_now(machine) + (machine->cpus->monitor_at ? QUIET_CHECK_NS : QUIET_SEARCH_NS);
    return is_quiet(machine);
}

/* False if the run has ended. Coming to rest ends it only with `may_end`. */
static bool step(struct machine *machine, bool may_end)
{
    struct engine *engine = &machine->network.engine;
    const struct machine_options *options = &machine->options;
    const int64_t until = options->until_ns, limit = engine_limit(may_end ? until : 0);
    if (options->interrupted && *options->interrupted) {
        machine->stop = SIM_INTERRUPTED;
        return false;
    }
    if (may_end &&
        (engine->set_count == (machine->timeout.position != 0) || has_fallen_quiet(machine)))
        return false;
    if (++machine->steps % STEPS_BETWEEN_REPORTS == 0)
        progress_update(options->progress, (uint64_t)engine->now, (uint64_t)until);
    if (engine_step(engine, limit))
        return true;
    engine->now = MAX(engine->now, limit);
    machine->stop = SIM_UNTIL;
    return false;
}

/* Runs until the host's transfer is done, and gives how much of it was. */
static size_t await(struct machine *machine, size_t size, int64_t timeout_ns, bool may_end)
{
    machine->left = size;
    if (timeout_ns != MACHINE_NO_TIMEOUT)
        engine_set(&machine->network.engine, &machine->timeout, timeout_ns);
    while (machine->left && (timeout_ns == MACHINE_NO_TIMEOUT || machine->timeout.position) &&
           step(machine, may_end))
        continue;
    engine_cancel(&machine->network.engine, &machine->timeout);
    return size - machine->left;
}

size_t machine_write(struct machine *machine, const void *data, size_t size, int64_t timeout_ns)
{
    struct link *link = &machine->host_links[VPMT_RECEIVED];
    const size_t done = link_send(link, data, size)
                            ? await(machine, size, timeout_ns, timeout_ns == MACHINE_NO_TIMEOUT)
                            : 0;
    link_abort(link, VPMT_SENT);
    return done;
}

size_t machine_read(struct machine *machine, void *data, size_t size, int64_t timeout_ns)
{
    struct link *link = &machine->host_links[VPMT_SENT];
    machine->input = data;
    link_receive(link, size);
    const size_t done = await(machine, size, timeout_ns, timeout_ns == MACHINE_NO_TIMEOUT);
    link_abort(link, VPMT_RECEIVED);
    return done;
}

void machine_wait(struct machine *machine, int64_t most_ns)
{
    (void)await(machine, 1, most_ns, true);
}

/* The board gets a copy, because the chip may yet run on, to be analysed. */
static bool take_region(struct machine *machine, uint32_t id)
{
    struct cpu *cpu = &machine->cpus[id];
    const struct own_monitor monitor = own_monitor_find(cpu);
    if (!monitor.region)
        return true;
    if (monitor.id != id)
        warn(machine->options.warnings,
             "the monitor on %s calls itself node %u, not %u; give the description that the "
             "program was built from",
             cpu->name, monitor.id, id);
    void *copy =
        arena_take(&machine->network.memory, round_up(monitor.size, NETWORK_PAGE), NETWORK_PAGE);
    cpu->board->region = copy ? memcpy(copy, monitor.region, monitor.size) : NULL;
    cpu->board->region_size = monitor.size;
    return copy;
}

static enum sim_status status_of(struct cpu *cpu, bool is_done)
{
    if (cpu->state == CPU_HALTED)
        return SIM_HALTED;
    if (cpu->state != CPU_IDLE && cpu->state != CPU_RUNNING)
        return SIM_UNBOOTED;
    if (is_done)
        return SIM_FINISHED;
    if (!chip_is_quiet(cpu))
        return cpu->state == CPU_RUNNING ? SIM_RUNNING : SIM_WAITING;
    uint32_t monitors = 0; /* on a quiet chip, no other process sleeps */
    for (enum priority priority = HIGH; priority <= LOW; priority++)
        monitors += timers_next(cpu, priority, NOT_PROCESS) != NOT_PROCESS;
    return cpu->waiting <= monitors ? SIM_FINISHED : SIM_WAITING;
}

bool machine_conclude(struct machine *machine, bool has_exited, struct sim_outcome *outcome,
                      struct error *error)
{
    struct network *network = &machine->network;
    const uint32_t exited = has_exited ? machine->net.host.node : NET_NONE;
    bool has_memory = true;
    for (uint32_t id = 0; id < machine->net.nodes.count; id++) {
        struct cpu *cpu = &machine->cpus[id];
        network->states[id] =
            (struct sim_state){status_of(cpu, id == exited),
                               .reason = cpu->state == CPU_HALTED ? cpu->halt_reason : NULL};
        has_memory &= cpu->is_observed ? !cpu->seen.failed : take_region(machine, id);
        cpu->is_observed = false;
    }
    *outcome = (struct sim_outcome){has_exited ? SIM_EXITED : machine->stop, network->engine.now,
                                    network->states};
    machine->options.until_ns = 0; /* it bounds the run, and not what the host does next */
    network_freeze(network);
    const bool ok = network_sync(network, VPMT_SYNC_AFTER, error);
    network->engine.now = outcome->end_ns;
    return ok && (has_memory || fail_memory(error));
}

struct machine_node machine_inspect(const struct machine *machine, uint32_t node)
{
    struct cpu *cpu = &machine->cpus[node];
    return (struct machine_node){cpu->memory, cpu->size, boot_state_if_held(cpu),
                                 own_monitor_find(cpu).region,
                                 machine->options.is_observed ? &cpu->seen : NULL};
}

const struct network *machine_network(const struct machine *machine)
{
    return &machine->network;
}
