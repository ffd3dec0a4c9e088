/* Efficiency by rank and by thread, for a run whose nodes are in groups. */
#ifndef HOST_REPORT_RANKS_H
#define HOST_REPORT_RANKS_H

#include "host/report/report.h"
#include "host/report/table.h"

extern const struct column rank_columns[];

bool ranks_have_threads(const struct run *run);
void ranks_fill(struct table *table, const struct report *report);

/* What the efficiency is of, and what it is by rank. Nothing if each node is all of its kind. */
void ranks_print_efficiency(const struct report *report, struct prose *prose);

void ranks_write_json(const struct report *report, struct json *json);

#endif
