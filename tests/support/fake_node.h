/* A monitor on a port whose clock the test moves by hand. It runs at 1 MHz. */
#ifndef TESTS_SUPPORT_FAKE_NODE_H
#define TESTS_SUPPORT_FAKE_NODE_H

#include "tests/support/collected.h"
#include "tests/support/truth.h"

#include <vpmt/port.h>
#include <vpmt/stack_table.h>
#include <vpmt/tasks.h>

#define FAKE_TICK_PERIOD (VPMT_TICK_LIMIT - 1)

struct fake_node {
    int64_t time;          /* us since the test began */
    uint32_t clock_offset; /* the clock reads time + this */
    uint32_t state;        /* as in a truth */
    truth truth;           /* in ns */
    struct vpmt_config config;
    vpmt_monitor *monitor;
    uint32_t memory[VPMT_DEFAULT_RESERVE / 4];
};

/* Opens the monitor in memory full of noise. Size, clock_hz and links have defaults. */
struct fake_node *fake_node_open(struct vpmt_config config, uint32_t clock_offset);

/* The same, and starts it. */
struct fake_node *fake_node_start(struct vpmt_config config, uint32_t clock_offset);
void fake_node_free(struct fake_node *node);

/* Lets time pass, with the periodic tick as seldom as is allowed. */
void fake_node_pass(struct fake_node *node, int64_t us);

/* Calls the hooks that lead to the state. Each bank whose first link is in the config does the
 * same. If that is on a bus, two of the lanes are its use of buses too. */
void fake_node_become(struct fake_node *node, uint32_t state);

/* Lets up to `longest_us` pass, then changes the processor or one link, `count` times. */
void fake_node_churn(struct fake_node *node, uint64_t *seed, int count, int64_t longest_us);

/* Must succeed. What the collector says is appended to `said`, which may be NULL. */
struct trace *fake_node_collect(const struct fake_node *node, struct buffer *said);

/* Whatever the trace claims to know of node 0 is exactly what happened. */
void assert_true_part(const struct trace *trace, const truth *changes);

/* Node 0 has every track that the config calls for, and no unknown time in any. */
void assert_all_known(const struct trace *trace, const struct vpmt_config *config);

/* A page that a region's 32-bit words can point to. Each call gives the same one, cleared. */
void *fake_low_page(void);

/* What the node's table of stacks has for that task. */
const struct vpmt_stack *fake_node_stack(const struct fake_node *node, uint32_t task);

/* The port's lock, for a test that watches from outside. */
extern volatile uint32_t *fake_lock_depth;

#endif
