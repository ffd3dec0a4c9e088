/* Random tasks on a fake node, with an exact record of which one ran when. */
#ifndef TESTS_SUPPORT_FAKE_TASKS_H
#define TESTS_SUPPORT_FAKE_TASKS_H

#include "tests/support/fake_node.h"

enum { FAKE_TASKS = 3 };

/* Like fake_node_start(), with threads "t1" to "t3". Bit n of a state in its truth is task n + 1.
 */
struct fake_node *fake_tasks_start(struct vpmt_config config, uint32_t clock_offset);

/* The same for a node whose sections are open already. */
void fake_tasks_begin(struct fake_node *node);

/* Runs that task from now on, or with 0 goes idle. Any other sleeps. */
void fake_tasks_run(struct fake_node *node, uint32_t task);

/* Lets up to `longest_us` pass and then switches, `count` times. */
void fake_tasks_churn(struct fake_node *node, uint64_t *seed, int count, int64_t longest_us);

/* Whatever the trace says of the tasks' time is what happened. Gives how much of their running time
 * has no known task. */
int64_t assert_true_tasks(const struct trace *trace, const truth *changes);

#endif
