/* A node's code runs ahead of the engine while the compiler's hook counts its blocks. Before it
 * does anything that others could see, it waits for the engine to catch up with that count. The
 * exception is a transfer that will block it anyway: the link gets that at once, with its time. */
#include "sim/native/node.h"

#include "base/units.h"
#include "sim/native/costs.h"
#include "sim/native/prefetch.h"
#include "sim/sanitizer.h"
#include "target/runtime/internal.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define SLICE_BLOCKS 8192
#define MOST_HANDOVERS 256              /* in a row, so that the engine gets to show progress */
#define MOST_AHEAD_NS (100 * NS_PER_US) /* which an interrupted run must still simulate */
#define PS_PER_NS 1000U
#define GOLDEN_RATIO 0x9E3779B9U /* its fraction: the step that spreads points most evenly */

#define DEFAULT_STACK ((size_t)1 << 20)
#define MOST_PROCESSES 1024U
/* For libc and the runtime, below what the program gets. */
#define STACK_MARGIN ((size_t)64 << 10)
#define STACK_GUARD ((size_t)64 << 10)

/* The hook checks every stack, but only after a frame is made: one that is larger than the margin
 * needs a guard. Each costs two of the 65,530 mappings that Linux allows by default. */
#define MOST_GUARDS 16384U

/* The hook and the signal handlers take no argument, so this cannot be passed to them. A thread
 * that a program or a library starts has its own, and so runs as no node. */
static _Thread_local struct {
    struct node *node;
    int32_t handovers_left;
    int64_t blocks_given; /* less node_blocks_left, those that have run since take_time() */
    uintptr_t stack_floor;
    const void *block;
} running;

__attribute__((used)) _Thread_local int64_t node_blocks_left; /* the stubs use these too */
__attribute__((used)) _Thread_local bool node_is_sampled;

struct node *node_running(void)
{
    return running.node;
}

static struct node *node_of(struct vpmt_runtime *runtime)
{
    return (struct node *)((char *)runtime - offsetof(struct node, runtime));
}

static struct node_process *process_of(const struct node *node)
{
    return (struct node_process *)node->runtime.current;
}

static void set_stack_floor(const struct node *node)
{
    running.stack_floor = (uintptr_t)process_of(node)->fiber.stack + STACK_MARGIN;
}

bool node_is_beyond_stack(const void *address)
{
    return running.stack_floor - (uintptr_t)address <= STACK_MARGIN + STACK_GUARD;
}

static uint32_t last_block(void)
{
    return running.block ? vpmt_port_address(&running.node->runtime, running.block) : 0;
}

static int64_t time_of(const struct node *node)
{
    return MAX(node->world->engine->now, node->ahead_to);
}

/* The time that the blocks since the last take_time() took. */
static inline int64_t time_owed(const struct node *node, uint64_t *unspent_ps)
{
    const uint64_t blocks = (uint64_t)(running.blocks_given - node_blocks_left);
    if (!node->block_ps)
        return (int64_t)(blocks * node->block_ns);
    const uint64_t ps = node->unspent_ps + blocks * node->block_ps;
    *unspent_ps = ps % PS_PER_NS;
    return (int64_t)(blocks * node->block_ns + ps / PS_PER_NS);
}

/* Lets the count run out at the next sample, if that comes before the end of the slice. So a
 * profile changes nothing in the run. */
static __attribute__((noinline)) void count_to_sample(const struct node *node, int64_t running_ns)
{
    const int64_t used = running.blocks_given - node_blocks_left;
    const double block_ns = (double)node->block_ns + (double)node->block_ps / PS_PER_NS;
    const double blocks = (double)MAX(node->sampler->due - running_ns - 1, 0) / block_ns;
    node_blocks_left = MIN((int64_t)MIN(blocks, SLICE_BLOCKS), SLICE_BLOCKS - used);
    running.blocks_given = used + node_blocks_left;
}

static inline void begin_slice(const struct node *node, int64_t owed_ns)
{
    node_blocks_left = running.blocks_given = SLICE_BLOCKS;
    if (node_is_sampled)
        count_to_sample(node, node->running_ns + owed_ns);
}

void node_backtrace(struct backtrace *trace, const struct node *node,
                    const struct vpmt_process *process)
{
    const struct fiber *fiber = &((const struct node_process *)process)->fiber;
    const bool is_current = process == node->runtime.current;
    backtrace_take(trace, &node->world->backtracer, &node->instance, fiber,
                   is_current && node->interrupted.is_exact ? node->interrupted
                                                            : fiber_resting_point(fiber));
    const uint32_t known = is_current && node->last_block ? node->last_block : process->address;
    if (trace->count == 0 && trace->gap && known)
        trace->addresses[trace->count++] = known;
}

static uint32_t address_of_current(const struct node *node)
{
    struct backtrace trace;
    node_backtrace(&trace, node, node->runtime.current);
    return trace.count > 0 ? trace.addresses[0] : node->last_block;
}

/* ---- On the engine's side ---- */

static void notify_observer(struct node *node)
{
    const struct sim_observer *observer = &node->world->options.observer;
    const bool is_running = node->runtime.is_running;
    if (is_running == node->seen_running && node->runtime.link_bits == node->seen_bits)
        return;
    node->seen_running = is_running;
    node->seen_bits = node->runtime.link_bits;
    observer->changed(observer->context, node->config.id, time_of(node), is_running,
                      node->seen_bits);
}

static inline void observe(struct node *node)
{
    if (node->world->options.observer.changed)
        notify_observer(node);
}

static void prepare_turn(struct node *node)
{
    node->is_asleep = node->is_in_alt = false;
    board_catch_up(node->board, node->world->engine->now);
}

static __attribute__((noinline)) void swap_globals(struct node_world *world,
                                                   struct libc_globals *globals)
{
    libc_globals_save(world->live_globals);
    libc_globals_load(globals);
    world->live_globals = globals;
}

static inline void begin_turn(struct node *node)
{
    if (node->globals)
        swap_globals(node->world, node->globals);
    instance_enter(&node->instance);
    running.node = node;
    node_is_sampled = node->sampler;
    begin_slice(node, 0);
    running.block = NULL;
    set_stack_floor(node);
}

/* Returns the node that switched back to the engine, which may be another than this one. */
static struct node *run_code(struct node *node)
{
    running.handovers_left = MOST_HANDOVERS;
    console_enter(&node->world->console, &node->text);
    if (__lsan_disable) /* a program's leaks are not the simulator's */
        __lsan_disable();
    begin_turn(node);
    fiber_switch(&node->world->engine_fiber, &process_of(node)->fiber);
    node = running.node;
    running.node = NULL;
    running.stack_floor = 0;
    node_is_sampled = false;
    if (node->globals)
        swap_globals(node->world, &node->world->host_globals);
    if (__lsan_enable)
        __lsan_enable();
    console_leave(&node->world->console);
    return node;
}

static void disconnect(struct node *node)
{
    node->world->stopped_count++;
    console_finish(&node->world->console, &node->text);
    for (uint32_t i = 0; i < node->board->link_count; i++) {
        for (enum vpmt_direction direction = VPMT_SENT; direction <= VPMT_RECEIVED; direction++)
            if (node->board->links[direction][i])
                link_withdraw(node->board->links[direction][i], direction);
        if (board_bus_end(node->board, i))
            bus_withdraw(node->board->bus_ends[i]);
    }
}

static void resume(struct timer *timer)
{
    struct node *node = (struct node *)timer;
    prepare_turn(node);
    if (node->crash)
        vpmt_runtime_stop(&node->runtime, node->crash, address_of_current(node));
    else if (node->runtime.current || vpmt_runtime_start(&node->runtime))
        node = run_code(node);
    if (node->runtime.status != VPMT_STARTED)
        disconnect(node);
    observe(node);
}

/* After a call into another node's monitor, in the turn of the one that is running. */
static void restore_clock(const struct node *other)
{
    if (running.node && running.node != other)
        board_catch_up(running.node->board, other->world->engine->now);
}

/* A lane falls after each piece of a call, even if it has only just risen, or rises again at once.
 */
static void observe_fall(struct node *node, uint32_t lane)
{
    const struct sim_observer *observer = &node->world->options.observer;
    if (!observer->changed)
        return;
    const vpmt_lanes bit = (vpmt_lanes)1 << lane;
    if (!(node->seen_bits & bit))
        observer->changed(observer->context, node->config.id, time_of(node), node->seen_running,
                          node->seen_bits | bit);
    node->seen_bits &= ~bit;
    observer->changed(observer->context, node->config.id, time_of(node), node->seen_running,
                      node->seen_bits);
}

static void on_link_progress(void *context, enum vpmt_direction direction, uint32_t number,
                             size_t bytes)
{
    struct node *node = context;
    if (bytes > 0) {
        board_catch_up(node->board, node->world->engine->now);
        const struct bus_end *end = board_bus_end(node->board, number);
        if (end && direction == VPMT_RECEIVED)
            vpmt_runtime_sender(&node->runtime, number, end->sender->node);
        vpmt_runtime_moved(&node->runtime, direction, number, bytes);
        restore_clock(node);
        observe_fall(node, VPMT_LANE(direction, number));
        if (running.node != node)
            observe(node);
    } else if (node->runtime.process_count > 1) {
        board_catch_up(node->board, node->world->engine->now);
        vpmt_runtime_offered(&node->runtime, number);
        restore_clock(node);
    }
    if (node->is_asleep && (bytes > 0 || node->is_in_alt)) {
        engine_set(node->world->engine, &node->timer, 0);
        node->is_asleep = false;
    }
}

static void on_bus_use(void *context, uint32_t number, enum vpmt_bus_use use)
{
    struct node *node = context;
    const struct sim_bus_observer *observer = &node->world->options.bus_observer;
    board_catch_up(node->board, node->world->engine->now);
    vpmt_runtime_bus(&node->runtime, number, use);
    restore_clock(node);
    if (observer->changed)
        observer->changed(observer->context, node->config.id, node->world->engine->now, number,
                          use);
}

int64_t node_heap_room(const struct net *net, uint32_t id, const struct program *program)
{
    const struct net_settings *settings = net_settings_of(net, id);
    if (!settings->is_memory_given)
        return NET_MAX_MEMORY;
    return settings->memory - net_reserve(net, id) - (int64_t)program->globals_size;
}

bool node_open(struct node *node, const struct net *net)
{
    const struct net_settings *settings = net_settings_of(net, node->config.id);
    const int64_t room = node_heap_room(net, node->config.id, node->instance.program);
    node->heap = (struct heap){.pool = &node->world->heaps, .limit = (size_t)MAX(room, 0)};
    if (node->world->live_globals) {
        node->globals = arena_take(&node->world->memory, sizeof *node->globals, 16);
        if (!node->globals)
            return false;
        *node->globals = node->world->host_globals;
    }
    node->runtime.links =
        arena_take(&node->world->memory, node->board->link_count * sizeof *node->runtime.links, 4);
    if (!node->runtime.links)
        return false;
    node->runtime.config = &node->config;
    node->runtime.monitor = node->board->monitor;
    node->board->user = (struct link_user){on_link_progress, node};
    for_each_link (link, link_index_used(&net->links, node->config.id, LINK_BUS))
        node->board->bus_ends[link]->use_changed = on_bus_use;
    node->text.name = node->config.name;
    node->random = node->world->seed ^ (uint64_t)(node->config.id + 1) << 40;
    node->stack_size = settings->stack ? (size_t)settings->stack : DEFAULT_STACK;
    const uint64_t ps =
        (uint64_t)MAX(1, NODE_CYCLES_PER_BLOCK * NS_PER_S * PS_PER_NS / settings->cpu_hz);
    node->block_ns = ps / PS_PER_NS;
    node->block_ps = ps % PS_PER_NS;
    if (net->monitor.profiles && node->board->monitor) {
        node->sampler = arena_take(&node->world->memory, sizeof *node->sampler, 8);
        if (!node->sampler)
            return false;
        sampler_open(node->sampler, node->board, node->world->engine->now, net->nodes.count,
                     (uint32_t)node->block_ns);
    }
    return engine_add(node->world->engine, &node->timer, resume);
}

/* ---- On the node's side ---- */

/* If the next event is a node's turn, switches straight to that node. That is far quicker than
 * through the engine: both stacks hold much the same calls, so the host predicts the returns. */
static void end_turn(struct node *node)
{
    struct node_world *world = node->world;
    struct timer *first = engine_first(world->engine, world->limit);
    struct node *next = first && first->fire == resume ? (struct node *)first : NULL;
    if (!next || next->crash || !next->runtime.current || world_is_interrupted(world) ||
        running.handovers_left-- == 0) {
        fiber_switch(&process_of(node)->fiber, &world->engine_fiber);
        return;
    }
    running.node = NULL;
    observe(node);
    console_pass(&world->console, &next->text);
    if (first->follower && first->follower->fire == resume) {
        const struct node *later = (const struct node *)first->follower;
        prefetch_turn(later->runtime.current ? &process_of(later)->fiber : NULL,
                      later->runtime.monitor);
    }
    engine_take(world->engine, first);
    prepare_turn(next);
    begin_turn(next);
    if (next != node)
        fiber_switch(&process_of(node)->fiber, &process_of(next)->fiber);
}

static _Noreturn void exit_to_engine(struct node *node)
{
    fiber_exit(&process_of(node)->fiber, &node->world->engine_fiber);
}

static int64_t take_time(struct node *node)
{
    const int64_t ns = time_owed(node, &node->unspent_ps);
    begin_slice(node, ns);
    return ns;
}

void node_sample_at(uintptr_t code, uintptr_t stack, uintptr_t frame)
{
    struct node *node = running.node;
    const int64_t running_ns = node->running_ns + time_owed(node, &(uint64_t){0});
    if (running_ns >= node->sampler->due) {
        const int saved_errno = errno;
        struct backtrace trace;
        backtrace_take(&trace, &node->world->backtracer, &node->instance, &process_of(node)->fiber,
                       (struct fiber_point){code, stack, .frame = frame});
        sampler_catch_up(node->sampler, node->runtime.current->task, &trace, running_ns,
                         time_of(node) - node->running_ns);
        errno = saved_errno;
    }
    count_to_sample(node, running_ns);
}

void node_sample(void)
{
    const struct fiber_point here = fiber_present_point();
    node_sample_at(here.code, here.stack, here.frame);
    __asm__ volatile(""); /* a tail call would give up the frame that the point is in */
}

void node_end_profile(struct node *node)
{
    if (!node->sampler || node->running_ns < node->sampler->due)
        return;
    const int64_t offset = node->timer.at - node->running_ns;
    struct backtrace trace;
    node_backtrace(&trace, node, node->runtime.current);
    sampler_catch_up(node->sampler, node->runtime.current->task, &trace,
                     node->world->engine->now - offset, offset);
}

uint64_t node_clock_us(void)
{
    struct node *node = running.node;
    vpmt_log_clock_reading(&node->runtime);
    const int64_t ns = node->world->engine->now + time_owed(node, &(uint64_t){0});
    return crystal_us(&node->board->crystal, ns - node->lag_ns);
}

uint64_t node_running_us(void)
{
    const struct node *node = running.node;
    return (uint64_t)((node->running_ns + time_owed(node, &(uint64_t){0})) / NS_PER_US);
}

static void pass_time(struct node *node, int64_t ns)
{
    if (ns == 0)
        return;
    node->running_ns += ns;
    engine_set(node->world->engine, &node->timer, ns);
    end_turn(node);
}

/* These two are not inlined, so that the hook needs no stack frame. */
static __attribute__((noinline)) void end_slice(void)
{
    if (node_is_sampled)
        node_sample();
    if (!running.node) { /* in a destructor, or in another thread */
        node_blocks_left = SLICE_BLOCKS;
    } else if (node_blocks_left < 0) {
        running.node->runtime.current->address = last_block();
        vpmt_port_runtime();
    }
}

static __attribute__((noinline, cold)) void overrun_stack(void)
{
    node_crash(NODE_STACK_OVERRUN);
}

void __wrap___sanitizer_cov_trace_pc(void)
{
    running.block = __builtin_return_address(0);
    if ((uintptr_t)__builtin_dwarf_cfa() < running.stack_floor)
        overrun_stack();
    else if (__builtin_expect(--node_blocks_left < 0, false))
        end_slice();
}

void node_crash(const char *reason)
{
    struct node *node = running.node;
    node->crash = reason;
    node->last_block = last_block();
    struct engine *engine = node->world->engine;
    engine_set(engine, &node->timer, time_of(node) - engine->now + take_time(node));
    exit_to_engine(node);
}

void node_spin(void)
{
    struct node *node = running.node;
    node->last_block = last_block();
    if (!node->world->spinner)
        node->world->spinner = node;
    exit_to_engine(node);
}

void node_run_out_of_memory(void)
{
    running.node->world->is_out_of_memory = true;
    exit_to_engine(running.node);
}

void *node_take_memory(size_t size, size_t alignment)
{
    void *memory = arena_take(&running.node->world->memory, size, alignment);
    if (!memory)
        node_run_out_of_memory();
    return memory;
}

struct vpmt_runtime *vpmt_port_runtime(void)
{
    struct node *node = running.node;
    pass_time(node, take_time(node));
    return &node->runtime;
}

static bool will_only_wait(const struct node *node, int link)
{
    const struct link *wire =
        (unsigned)link < node->board->link_count ? node->board->links[VPMT_SENT][link] : NULL;
    return wire && !wire->is_buffered && node->runtime.process_count == 1;
}

/* Running ahead saves the turn in which the node would only start the transfer. */
struct vpmt_runtime *vpmt_port_runtime_to_transfer(int link)
{
    struct node *node = running.node;
    struct node_world *world = node->world;
    const int64_t ns = take_time(node), then = world->engine->now + MIN(ns, MOST_AHEAD_NS);
    if (ns > MOST_AHEAD_NS || then > world->limit || !will_only_wait(node, link) ||
        world_is_interrupted(world)) {
        pass_time(node, ns);
    } else {
        observe(node);
        node->running_ns += ns;
        node->ahead_to = then;
        world->horizon = MAX(world->horizon, then);
        board_catch_up(node->board, then);
    }
    return &node->runtime;
}

static void begin_process(void)
{
    vpmt_runtime_process(&running.node->runtime);
}

struct vpmt_process *vpmt_port_new_process(struct vpmt_runtime *runtime)
{
    struct node *node = node_of(runtime);
    struct node_world *world = node->world;
    const size_t page = (size_t)getpagesize(),
                 size = odd_pages(STACK_MARGIN + node->stack_size + page, page);
    if (node->stack_count++ == MOST_PROCESSES)
        node_crash("vpmt_spawn: a node may have 1,024 processes at most");
    struct node_process *process = arena_take(&world->memory, sizeof *process, 16);
    char *guard = arena_take(&world->stacks, STACK_GUARD + size, page);
    if (!process || !guard) {
        world->is_out_of_memory = true;
        return NULL;
    }
    if (world->guard_count++ < MOST_GUARDS)
        mprotect(guard, STACK_GUARD, PROT_NONE);
    fiber_make(&process->fiber, guard + STACK_GUARD, size - stagger(world->guard_count),
               begin_process);
    return &process->process;
}

/* Input is copied in the node's turn, when its globals are in place and a fault is its own. */
static void deliver_input(struct node_process *self)
{
    struct link *link = self->input;
    struct bus_end *end = self->bus_input;
    if (self->process.left)
        return;
    self->input = NULL;
    self->bus_input = NULL;
    if (link)
        link_take(link, self->process.data, self->process.size);
    else if (end && !bus_take(end, self->process.data))
        node_run_out_of_memory();
}

void vpmt_port_switch(struct vpmt_process *from, struct vpmt_process *to)
{
    set_stack_floor(running.node);
    fiber_switch(&((struct node_process *)from)->fiber, &((struct node_process *)to)->fiber);
    deliver_input((struct node_process *)from);
}

/* If every burst began on a tick of the monitor's clock, every one would be rounded down. So the
 * timer fires at points that are spread evenly over the microsecond. False if a link wakes it
 * first. */
static bool sleep_until(struct node *node, uint64_t us)
{
    struct engine *engine = node->world->engine;
    const int64_t due = MIN(crystal_when(&node->board->crystal, us), ENGINE_END_OF_TIME);
    const int64_t wake = MAX(due + (node->dither * NS_PER_US >> 32), engine->now);
    engine_set(engine, &node->timer, wake - engine->now);
    end_turn(node);
    if (engine->now != wake)
        return false;
    node->lag_ns = wake - due;
    node->dither += GOLDEN_RATIO;
    return true;
}

void vpmt_port_idle(struct vpmt_runtime *runtime, uint64_t until)
{
    struct node *node = node_of(runtime);
    node->is_asleep = true;
    node->lag_ns = 0;
    const int64_t since = time_of(node);
    bool has_slept_out = false;
    if (until == VPMT_NEVER)
        end_turn(node);
    else
        has_slept_out = sleep_until(node, until);
    if (node->sampler)
        sampler_end_burst(node->sampler, !has_slept_out && node->world->engine->now - since >
                                                               node->sampler->transfer_ns);
    deliver_input(process_of(node));
}

/* The runtime has checked that the board has an end on that bus. */
static struct bus_end *end_on(const struct board *board, const struct bus *bus)
{
    struct bus_end *const *end = board->bus_ends;
    while (!*end || (*end)->bus != bus)
        end++;
    return *end;
}

/* A node knows how fast its links are, and so can tell a wait for its peer from a transfer. */
static __attribute__((noinline)) void tell_sampler_of_call(const struct node *node,
                                                           enum vpmt_direction direction,
                                                           uint32_t link, size_t size)
{
    const struct link *wire = node->board->links[direction][link];
    const struct bus *bus = wire ? NULL : node->board->bus_ends[link]->bus;
    if (wire && wire->is_buffered && direction == VPMT_SENT)
        sampler_end_burst(node->sampler, false);
    else
        node->sampler->transfer_ns = wire
                                         ? wire->latency_ns + line_time(wire->bits_per_second, size)
                                         : bus->latency_ns + line_time(bus->bits_per_second, size);
}

static bool send_on(const struct node *node, uint32_t link, const void *data, size_t size)
{
    struct link *wire = node->board->links[VPMT_SENT][link];
    if (wire) {
        wire->ends[VPMT_SENT].from = node->ahead_to;
        return link_send(wire, data, size);
    }
    struct bus_end *end = node->board->bus_ends[link];
    return bus_send(end, end_on(&node->world->boards[node->runtime.current->peer], end->bus), data,
                    size);
}

void vpmt_port_output(struct vpmt_runtime *runtime, uint32_t link, const void *data, size_t size)
{
    if (node_is_sampled)
        tell_sampler_of_call(node_of(runtime), VPMT_SENT, link, size);
    if (send_on(node_of(runtime), link, data, size))
        return;
    if (size > NET_MAX_MEMORY) /* the program's mistake, and not the host's lack */
        node_crash("the message is too large for memory");
    node_run_out_of_memory();
}

void vpmt_port_input(struct vpmt_runtime *runtime, uint32_t link, void *data, size_t size)
{
    (void)data;
    struct node *node = node_of(runtime);
    struct node_process *self = process_of(node);
    if (node_is_sampled)
        tell_sampler_of_call(node, VPMT_RECEIVED, link, size);
    self->input = node->board->links[VPMT_RECEIVED][link];
    if (!self->input) {
        self->bus_input = node->board->bus_ends[link];
        bus_receive(self->bus_input, size);
        return;
    }
    self->input->ends[VPMT_RECEIVED].from = node->ahead_to;
    link_receive(self->input, size);
    deliver_input(self);
}

int vpmt_port_has_input(struct vpmt_runtime *runtime, uint32_t link)
{
    struct node *node = node_of(runtime);
    node->is_in_alt = true;
    const struct link *wire = node->board->links[VPMT_RECEIVED][link];
    return wire ? link_has_input(wire) : bus_has_input(node->board->bus_ends[link]);
}

uint64_t vpmt_port_time(struct vpmt_runtime *runtime)
{
    const struct node *node = node_of(runtime);
    return crystal_us(&node->board->crystal, node->world->engine->now - node->lag_ns);
}

void vpmt_port_work(uint32_t us, const void *return_address)
{
    struct node *node = running.node;
    node->runtime.current->address = vpmt_port_address(&node->runtime, return_address);
    pass_time(node, take_time(node) + us * NS_PER_US);
    if (node_is_sampled)
        node_sample();
}

void vpmt_port_print(struct vpmt_runtime *runtime, const char *format, va_list arguments)
{
    (void)runtime;
    node_charge(cost_of_printing(vfprintf(stdout, format, arguments)));
}

uint32_t vpmt_port_address(struct vpmt_runtime *runtime, const void *return_address)
{
    return instance_address(&node_of(runtime)->instance, (const char *)return_address - 1);
}

/* Until the run is over, a site with no file holds the address in place of the line. */
uint32_t vpmt_port_site(struct vpmt_runtime *runtime, const char *name, uint32_t address)
{
    return vpmt_monitor_site(runtime->monitor, name, NULL, address);
}

void vpmt_port_stop(struct vpmt_runtime *runtime)
{
    exit_to_engine(node_of(runtime));
}
