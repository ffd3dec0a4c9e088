/* A node that runs a C program: the simulator's port of <vpmt/runtime.h>. */
#ifndef SIM_NATIVE_NODE_H
#define SIM_NATIVE_NODE_H

#include "sim/native/console.h"
#include "sim/native/heap.h"
#include "sim/native/libc_globals.h"
#include "sim/native/sampler.h"

#include <vpmt/runtime.h>

/* What all the nodes of a simulator share. */
struct node_world {
    struct engine *engine;
    const struct board *boards;
    struct sim_options options;
    uint64_t seed;
    int64_t limit; /* no node runs after this time */
    struct fiber engine_fiber;
    struct console console;
    struct arena memory, stacks;
    struct heap_pool heaps;
    struct backtracer backtracer;
    struct libc_globals host_globals, *live_globals; /* NULL unless they are swapped */
    int64_t horizon;                                 /* the furthest that any node has run ahead */
    size_t guard_count;
    size_t stopped_count;
    bool is_out_of_memory;      /* the host has run out, which ends the run */
    const struct node *spinner; /* the first that was found in an empty loop */
};

static inline bool world_is_interrupted(const struct node_world *world)
{
    return world->options.interrupted && *world->options.interrupted;
}

struct node_process {
    struct vpmt_process process;
    struct fiber fiber;
    struct link *input;        /* where its input waits until it next runs */
    struct bus_end *bus_input; /* or here */
};

struct node {
    struct timer timer; /* fires when its next turn begins */
    struct vpmt_runtime runtime;
    struct vpmt_node_config config;
    struct node_world *world;
    struct board *board;
    struct instance instance;
    struct console_text text;
    size_t stack_size, stack_count;
    uint64_t block_ns, block_ps; /* a block takes both */
    uint64_t unspent_ps;
    int64_t running_ns;
    struct libc_globals *globals; /* NULL unless they are swapped */
    const char *crash;            /* why it will halt when its timer fires */
    uint32_t last_block;          /* that it entered before it crashed or began to spin */
    int64_t ahead_to;             /* when it began its latest transfer, if it ran ahead to do so */
    int64_t lag_ns;               /* how late its timer woke it, which its own time does not show */
    uint32_t dither;              /* the next such lag, in 2^-32 of a microsecond */
    bool is_asleep;
    bool is_in_alt;    /* it has asked in this turn whether a link has input */
    bool seen_running; /* by the observer */
    vpmt_lanes seen_bits;

    struct fiber_point interrupted; /* by the signal that stopped it for good, if one did */
    struct sampler *sampler;        /* NULL unless it has a profile */

    /* The C library's state for this node. */
    struct heap heap;
    struct libc_state *libc_state; /* NULL until it is needed */
    uint64_t random;
    struct exit_function *exit_functions; /* from atexit(), the latest first */
};

/* Once `config`, `world`, `board` and `instance` are set. False if memory runs out. */
bool node_open(struct node *node, const struct net *net);

/* What memory= leaves for the node's heap, which may be negative. */
int64_t node_heap_room(const struct net *net, uint32_t id, const struct program *program);

/* Of one of its processes that is not running now. If the stack shows nothing of the program, this
 * gives the last address that is known. */
void node_backtrace(struct backtrace *trace, const struct node *node,
                    const struct vpmt_process *process);

/* Takes the samples of the work that the end of the run has cut short. */
void node_end_profile(struct node *node);

#define NODE_CYCLES_PER_BLOCK 4U

/* The compiler's hook, called on entering each basic block. */
void __wrap___sanitizer_cov_trace_pc(void);

/* How many more blocks the node may run before the engine must catch up, or a sample is due. */
extern _Thread_local int64_t node_blocks_left;

/* The node whose code is running, or NULL. The calls below act on it. */
struct node *node_running(void);

static inline int64_t node_blocks_for(uint64_t cycles)
{
    return (int64_t)((cycles + NODE_CYCLES_PER_BLOCK - 1) / NODE_CYCLES_PER_BLOCK);
}

/* Takes any samples that are due, as of that point or of the present one. */
void node_sample_at(uintptr_t code, uintptr_t stack, uintptr_t frame);
void node_sample(void);

/* Whether those two have anything to do. */
extern _Thread_local bool node_is_sampled;

/* Adds to the time that its code has taken. */
static inline void node_charge(uint64_t cycles)
{
    node_blocks_left -= node_blocks_for(cycles);
    if (node_blocks_left < 0 && node_is_sampled)
        node_sample();
}

/* What vpmt_time() would give, and the node's running time. Neither ends the node's turn. */
uint64_t node_clock_us(void);
uint64_t node_running_us(void);

/* The address in the program from which the present function was called. */
#define NODE_CALLER __builtin_return_address(0)

/* Cleared memory for the simulator's own use. If there is none, this does not return. */
void *node_take_memory(size_t size, size_t alignment);

/* Whether a fault at that address means that the running process has overrun its stack. */
bool node_is_beyond_stack(const void *address);

/* Each stops the node for good, and may be called from a signal handler. */
_Noreturn void node_crash(const char *reason);
_Noreturn void node_spin(void);
_Noreturn void node_run_out_of_memory(void);

#define NODE_STACK_OVERRUN "stack overrun; raise stack= or use less"

#endif
