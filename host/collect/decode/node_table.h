/* The network's nodes, each with its region and its clock, or the reason why it has none. */
#ifndef HOST_COLLECT_DECODE_NODE_TABLE_H
#define HOST_COLLECT_DECODE_NODE_TABLE_H

#include "host/collect/decode/summary.h"
#include "host/collect/sources/raw_regions.h"

/* A stretch of a node's clock with no reset in it, and where that lies in the run. */
struct boot {
    uint64_t from, to;
    double origin; /* ns at tick `from` */
    double rate;   /* ns a tick */
    double error;  /* ns, not counting the tick itself */
    bool is_aligned;
};

struct member {
    uint32_t id;
    const struct region *region; /* NULL if the node is missing */
    const char *problem;         /* why it is */
    struct summary summary;
    struct boot boots[VPMT_RESETS + 1];
    uint32_t boot_count; /* 0 if its clock is of no use */
};

/* Member n is node n of the net. Ids rise, but without a description they may have gaps. */
struct node_table {
    ARRAY(struct member) members;
    const struct net *net;
    bool is_described; /* else the net is only what the nodes recorded */
};

/* If the raw regions has no description, this makes one from what the nodes recorded.
 * Call node_table_free() whatever the result. */
bool node_table_make(struct node_table *table, struct raw_regions *raw, struct error *error);
void node_table_free(struct node_table *table);

/* NET_NONE if no node has the id. */
uint32_t node_table_find(const struct node_table *table, uint32_t id);

/* The node on the far end of a link, NET_HOST or NET_NONE. */
uint32_t node_table_link_peer(const struct node_table *table, uint32_t node, uint32_t link);

static inline int64_t boot_time(const struct boot *boot, uint64_t ticks)
{
    const double limit = 0x1p61; /* 73 years */
    const double ns = boot->origin + (double)(int64_t)(ticks - boot->from) * boot->rate + 0.5;
    return (int64_t)CLAMP(ns, -limit, limit);
}

/* By whichever boot holds the ticks, or else the one before. The member must have one. */
int64_t member_time(const struct member *member, uint64_t ticks);

/* It has no region because its description gives it no reserve. That is no loss. */
bool node_table_is_unmonitored(const struct node_table *table, uint32_t node);

/* Finished, halted or reset for good: the time after `last_event` is known, and not running. */
bool member_has_stopped(const struct member *member);

#endif
