/* Writes a collected run, with its nodes' tracks and events, as a .vpmt file. */
#ifndef HOST_COLLECT_OUTPUT_WRITE_H
#define HOST_COLLECT_OUTPUT_WRITE_H

#include "base/progress.h"
#include "host/collect/decode/node_table.h"

/* The events' texts are added to the run. `progress` may be NULL. */
bool write_collected(struct run *run, const struct node_table *table, FILE *stream,
                     struct progress *progress, struct error *error);

#endif
