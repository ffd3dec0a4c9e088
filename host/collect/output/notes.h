/* Tells the user, and whoever reads the trace later, what is missing from a run or in doubt. */
#ifndef HOST_COLLECT_OUTPUT_NOTES_H
#define HOST_COLLECT_OUTPUT_NOTES_H

#include "host/collect/decode/node_table.h"

/* Also finds whether the run is partial. */
bool notes_add(struct run *run, const struct node_table *table, const struct raw_regions *raw,
               struct error *error);

#endif
