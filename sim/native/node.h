/* A node that runs a C program: the simulator's port of <vpmt/runtime.h>. */
#ifndef SIM_NATIVE_NODE_H
#define SIM_NATIVE_NODE_H

#include "sim/mesh.h"
#include "sim/native/console.h"
#include "sim/native/fiber.h"
#include "sim/native/program.h"

#include <vpmt/runtime.h>

/* What all the nodes of a simulator share. */
struct node_world {
    struct engine *engine;
    struct sim_observer observer;
    const volatile sig_atomic_t *interrupted;
    uint64_t seed;
    int64_t limit; /* no node runs after this time */
    struct fiber engine_fiber;
    struct console console;
    struct arena memory, stacks;
    int64_t horizon; /* the furthest that any node has run ahead */
    size_t guard_count;
    size_t stopped_count;
    bool is_out_of_memory;      /* the host is, which ends the run */
    const struct node *spinner; /* the first that was found in an empty loop */
};

struct node_process {
    struct vpmt_process process;
    struct fiber fiber;
    struct link *input; /* where its input waits until it next runs */
};

struct node {
    struct timer timer; /* set for when it goes on */
    struct vpmt_runtime runtime;
    struct vpmt_node_config config;
    struct node_world *world;
    struct board *board;
    struct instance instance;
    struct console_text text;
    size_t stack_size, stack_count;
    uint64_t block_ps, unspent_ps;
    uint64_t random;
    const char *crash; /* why it will halt when its timer fires */
    uint32_t crash_address;
    int64_t ahead_to; /* when it began its latest transfer, if it ran ahead to do so */
    int64_t lag_ns;   /* how late its timer woke it, which its own time does not show */
    uint32_t dither;  /* the next such lag, in 2^-32 of a microsecond */
    bool is_asleep;
    bool is_choosing;  /* it has asked in this turn whether a link has input */
    bool seen_running; /* by the observer */
    uint32_t seen_bits;
};

/* Once `config`, `world`, `board` and `instance` are set. False if memory runs out. */
bool node_open(struct node *node, const struct net_settings *settings);

/* The node whose code is running, or NULL. The calls below act on it. */
struct node *node_running(void);

/* The offset of the block of its program that it entered last. */
uint32_t node_last_block(void);

/* Whether a fault at that address means that the running process has overrun its stack. */
bool node_is_beyond_stack(const void *address);

/* Each leaves the node for good, and may be called from a signal handler. */
_Noreturn void node_crash(const char *reason, uint32_t address);
_Noreturn void node_spin(uint32_t address);
_Noreturn void node_run_out_of_memory(void);

#define NODE_STACK_OVERRUN "stack overrun; raise stack= or use less"

#endif
