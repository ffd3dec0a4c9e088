/* What the programs' own checks have found; see <vpmt/checks.h>. */
#ifndef HOST_COLLECT_OUTPUT_CHECKS_H
#define HOST_COLLECT_OUTPUT_CHECKS_H

#include "host/collect/decode/node_table.h"

/* Adds to the run's totals and misuses, in no order. False if memory runs out. */
bool checks_describe(struct run *run, const struct node_table *table);

#endif
