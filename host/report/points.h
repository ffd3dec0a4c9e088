/* How often each node passed the points that its program counts with vpmt_pass(). */
#ifndef HOST_REPORT_POINTS_H
#define HOST_REPORT_POINTS_H

#include "host/report/report.h"
#include "host/report/table.h"

extern const struct column point_columns[];

bool points_are_known(const struct run *run);
void points_fill(struct table *table, const struct report *report);

/* A line for each of the first few, beginning with those whose counts differ. */
void points_print_summary(const struct report *report, struct prose *prose);

void points_write_json(struct json *json, const struct run *run, uint32_t node);

#endif
