/* How each node's time divides among its tasks. */
#ifndef HOST_REPORT_TASKS_H
#define HOST_REPORT_TASKS_H

#include "host/report/report.h"
#include "host/report/table.h"
#include "host/trace/tasks.h"

/* These are kept only for the whole run, so for any other window they are RUN_UNKNOWN, as they are
 * for the task NET_NONE. */
struct task_figures {
    int64_t switches, longest_wait, longest_delay;
};

struct task_figures tasks_figures(const struct report *report, uint32_t node, uint32_t task);

/* The section. */
extern const struct column task_columns[];
void tasks_fill(struct table *table, const struct report *report);
bool tasks_are_several(const struct run *run);

/* A line on the node that interrupts take most from or, among few nodes, on the busiest that has
 * several tasks. There may be none. */
void tasks_print_summary(const struct report *report, struct prose *prose);

#endif
