/* Decodes the regions of firmware, transputers and the simulator. */
#ifndef HOST_COLLECT_DECODE_MONITORS_H
#define HOST_COLLECT_DECODE_MONITORS_H

#include "host/collect/decode/node_table.h"

/* Call node_table_free() whatever the result. */
bool monitors_decode(struct node_table *table, struct raw_regions *raw, struct error *error);

#endif
