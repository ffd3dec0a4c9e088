/* A transputer's processes, as tasks, from its post-mortem. */
#ifndef HOST_COLLECT_DECODE_PROCESSES_H
#define HOST_COLLECT_DECODE_PROCESSES_H

#include "host/collect/decode/node_table.h"

/* Gives the node its post-mortem, if it has a sound one, and brings its end up to the moment at
 * which it stopped. False if memory runs out. */
bool processes_read(struct decoded_node *decoded, struct names *texts);

static inline bool processes_are_known(const struct decoded_node *decoded)
{
    return decoded->postmortem && decoded->postmortem->has_processes;
}

/* They must be known. Adds them and their waits to the table's lists, and says how the node ended.
 * False if memory runs out. */
bool processes_decode(struct node_table *table, struct names *texts, uint32_t node);

#endif
