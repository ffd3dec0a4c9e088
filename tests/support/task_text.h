/* What the collector makes of a fake node's tasks just now, for a test to compare. */
#ifndef TESTS_SUPPORT_TASK_TEXT_H
#define TESTS_SUPPORT_TASK_TEXT_H

#include "tests/support/fake_node.h"

/* Such as "blocked, takes mutex m held by low from high low, timer, 3 tries", where "from" lists
 * those who have given to it. It is "none" if no task has the name, and lasts until the next call.
 */
const char *task_text(const struct fake_node *node, const char *name);

/* Of the first node. The task must be there. */
const struct run_task *task_in_run(const struct run *run, const char *name);

/* The task must be there. Its name is not kept. */
struct run_task task_named(const struct fake_node *node, const char *name);

/* As from task_events_text(), with no times, and with "#" for any object. */
const char *task_events_of(const struct fake_node *node);

#endif
