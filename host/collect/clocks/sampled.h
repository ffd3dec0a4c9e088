/* What can be told of nodes that only sample: their clocks, and whether their waits will last. */
#ifndef HOST_COLLECT_CLOCKS_SAMPLED_H
#define HOST_COLLECT_CLOCKS_SAMPLED_H

#include "host/collect/clocks/fit.h"
#include "host/collect/decode/node_table.h"

/* `ticks` are end a's and `ns` end b's, each since its node's boot, at the nominal rate. */
struct sampled_ties {
    struct reading items[4];
    size_t count; /* 0 if the transfers seen do not tell, or the wire is not of this kind */
};

/* False if memory runs out. */
bool sampled_tie_wire(const struct node_table *table, const struct net_wire *wire,
                      struct sampled_ties *ties);

/* A program cannot talk before it has started, and the root is the last to start. Gives one
 * reading, as above, unless that leaves the two starts too far in doubt. */
bool sampled_tie_starts(const struct node_table *table, const struct net_wire *wire,
                        struct reading *reading);

/* A signal that stopped several nodes marks one moment on all their clocks. Gives which signal, or
 * STOPPED_ALONE, and its ticks since the node's boot, with the error in ns. */
enum stop_signal sampled_find_stop(const struct decoded_node *decoded, struct reading *moment);

/* These two need the clocks aligned. The earliest that a sampled log may have been frozen. */
int64_t sampled_first_freeze(const struct node_table *table);

/* Each log ends at its own moment, so last waits can form a cycle that never was. A sampled node's
 * wait is in doubt unless it had lasted a while when the first log ended. */
bool sampled_wait_is_in_doubt(const struct decoded_node *decoded, int64_t first_freeze);

#endif
