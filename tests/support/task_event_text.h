/* The events of a node's tasks in words, for a test to compare. */
#ifndef TESTS_SUPPORT_TASK_EVENT_TEXT_H
#define TESTS_SUPPORT_TASK_EVENT_TEXT_H

#include "host/trace/task_events.h"

/* Such as "main woke worker, worker took 3, worker chose 32". With `has_times`, each begins
 * with its microsecond. It lasts until the next call. */
const char *task_events_text(const struct trace *trace, uint32_t node, bool has_times);

#endif
