/* Decodes how each node ended: its reason, its place and what it waited for. */
#ifndef HOST_COLLECT_DECODE_ENDINGS_H
#define HOST_COLLECT_DECODE_ENDINGS_H

#include "host/collect/decode/node_table.h"

/* A node that is idle and has a wait becomes blocked. False if memory runs out. */
bool endings_decode(struct node_table *table, struct names *texts);

#endif
