/* The profile as a table: each function's time, in the network, a node or a task. */
#ifndef HOST_REPORT_PROFILE_H
#define HOST_REPORT_PROFILE_H

#include "host/report/report.h"
#include "host/report/table.h"

/* The section. */
extern const struct column profile_columns[];
void profile_fill(struct table *table, const struct report *report);

#endif
