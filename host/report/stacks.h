/* The whole stack of every task at the end, with equal ones together. */
#ifndef HOST_REPORT_STACKS_H
#define HOST_REPORT_STACKS_H

#include "host/report/report.h"
#include "host/report/table.h"

/* The section. */
extern const struct column stack_columns[];
void stacks_fill(struct table *table, const struct report *report);
bool stacks_are_known(const struct run *run);

#endif
