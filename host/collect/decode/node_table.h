/* What decoding gives: the network's nodes, each decoded or with the reason why it is missing. */
#ifndef HOST_COLLECT_DECODE_NODE_TABLE_H
#define HOST_COLLECT_DECODE_NODE_TABLE_H

#include "host/collect/decode/node.h"
#include "host/collect/sources/raw_regions.h"
#include "host/trace/file/writer.h"
#include "host/trace/partners.h"

/* Where a reader has got to, in the calls by their ends and by their starts. */
struct call_cursor {
    uint32_t ended, begun;
};

/* Reads the calls that some logs hold beside the monitor's events. They are too many to decode
 * before the trace is written. */
struct call_reader {
    /* The value of the idle span between those ticks. Ask in order of time, with a cursor that
     * starts as zeros. */
    uint32_t (*idle_state)(const struct call_reader *reader, uint32_t node,
                           struct call_cursor *next, uint64_t from, uint64_t to);
    /* Adds the events' names and places to the run's texts. False if memory runs out. */
    bool (*write_events)(struct call_reader *reader, struct trace_writer *writer, struct run *run,
                         uint32_t node);
    void (*free)(struct call_reader *reader);
    /* Of a call: "file.c:12", or empty. */
    const char *(*place_of_site)(const struct call_reader *reader, uint32_t node, uint32_t site);
};

/* Node n is node n of the net. Ids rise, but without a description they may have gaps. The net and
 * the texts belong to the raw regions. */
struct node_table {
    ARRAY(struct decoded_node) nodes;
    ARRAY(struct run_wait) waits;
    struct task_lists lists; /* with times in ticks */
    ARRAY(struct run_state) states;
    ARRAY(struct run_group) groups;
    ARRAY(struct run_total) totals;   /* in any order, with times in ticks */
    ARRAY(struct run_misuse) misuses; /* each time is in ticks of its node, or RUN_UNKNOWN */
    const struct net *net;
    bool is_described; /* else the net is only what the nodes recorded */
    const char *origin;
    struct capabilities capabilities;
    enum host_state host_state;
    struct partners partners;  /* to lay the nodes out by, if they have no wires */
    struct call_reader *calls; /* or NULL */
};

/* Decodes each region, short of how its node ended. If there is no description, this makes one
 * from what the nodes recorded, where one with no name is called `stem` and its id.
 * Call node_table_free() whatever the result. */
bool node_table_make(struct node_table *table, struct raw_regions *raw, const char *stem,
                     struct error *error);
void node_table_free(struct node_table *table);

/* NET_NONE if no node has the id. */
uint32_t node_table_find(const struct node_table *table, uint32_t id);

/* The node on the far end of a link, NET_HOST or NET_NONE. */
uint32_t node_table_link_peer(const struct node_table *table, uint32_t node, uint32_t link);

/* It has no region because its description gives it no reserve. That is no loss. */
bool node_table_is_unmonitored(const struct node_table *table, uint32_t node);

#endif
