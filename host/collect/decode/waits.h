/* Turns a stored wait into the run's, one for each thing that it names. */
#ifndef HOST_COLLECT_DECODE_WAITS_H
#define HOST_COLLECT_DECODE_WAITS_H

#include "host/collect/decode/node_table.h"

/* "file.c:12" if that is known, and else the address; empty if it is 0. */
const char *place_text(struct names *texts, const struct vpmt_place *place);

/* What a task waits for on its own node. Each number is as in a struct run_wait. */
struct local_waits {
    uint32_t objects[4];
    size_t count;
    uint32_t awaited;
};

/* `model` has the wait's process and task. These are false if memory runs out. */
bool waits_add(struct node_table *table, struct names *texts, uint32_t node, struct run_wait model,
               const struct vpmt_wait *stored, const struct local_waits *locals);

/* For a wait that names nothing. */
bool waits_add_endless(struct node_table *table, struct names *texts, struct run_wait model,
                       const struct vpmt_wait *stored);

#endif
