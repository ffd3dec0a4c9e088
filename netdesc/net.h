/* The one model of a network, whatever description it came from. */
#ifndef NETDESC_NET_H
#define NETDESC_NET_H

#include "base/error.h"
#include "base/names.h"
#include "netdesc/link_index.h"

#include <stdint.h>

/* The fuzz build lowers these two, so that its inputs reach them quickly. */
#ifndef NET_MAX_NODES
#define NET_MAX_NODES 1048576U
#define NET_MAX_STEPS 16777216 /* of a description's loops and replicators */
#endif

#define NET_MAX_MEMORY (INT64_C(1) << 40)
#define NET_DEFAULT_SPEED 10000000
#define NET_HOST (UINT32_MAX - 1) /* in place of a node */

/* In the picture, x runs right and y down, and neighbours are about 1 apart. */
struct net_position {
    float x, y;
};

struct net_parameter {
    const char *key; /* lower case */
    int64_t value;
};

/* The nodes of one declaration share these. Text belongs to the net, and is never NULL. */
struct net_settings {
    ARRAY(const char *) programs; /* paths that open from the current folder */
    ARRAY(const char *) cflags;   /* one argument each */
    const char *type;             /* "T800", or empty */
    int64_t memory;               /* bytes; 1M by default */
    bool is_memory_given;         /* by memory=; only then does it limit a simulated program */
    int64_t reserve;              /* bytes, or -1 for the monitor line's; see net_reserve() */
    int64_t stack;                /* bytes for each simulated process, or 0 for the default */
    int64_t clock_hz;             /* the monitor's clock; 1 MHz by default */
    int64_t cpu_hz;               /* the processor's speed; 100 MHz by default */
    bool is_cpu_given;            /* by cpu=; otherwise a simulated transputer runs at 20 MHz */
    int64_t offset_ns;            /* what the clock reads at power-on */
    double drift_ppm;
    ARRAY(struct net_parameter) parameters;
};

struct net_node {
    const char *name;
    uint32_t settings; /* index into the net's */
    struct net_position position;
    bool has_position; /* by at= or by its shape; net_lay_out() does the rest */
};

struct net_end {
    uint32_t node;
    uint32_t link; /* NET_NONE for a port that is not one of its links */
};

struct net_wire {
    struct net_end a, b;
    int64_t bits_per_second; /* 10M by default */
    bool is_buffered;
    int64_t latency_ns; /* added to each transfer */
};

/* One line that its ends share. It carries one transfer at a time. A node has one end at most. */
struct net_bus {
    const char *name;
    size_t first_end, end_count; /* in `bus_ends` */
    int64_t bits_per_second, latency_ns;
    bool lacks_ends; /* only in a run: some of its nodes were cut from it */
};

struct net_monitor {
    bool is_on; /* the description has a monitor line */
    int64_t reserve;
    bool stops_when_full, logs_events, profiles, continues_on_reset;
};

struct net {
    ARRAY(struct net_node) nodes; /* a node's index is its id */
    ARRAY(struct net_wire) wires; /* node to node, each once */
    ARRAY(struct net_bus) buses;
    ARRAY(struct net_end) bus_ends;
    struct link_index links;
    ARRAY(struct net_settings) settings;
    struct net_end host; /* if that link is on a bus, so is the host's cable */
    struct net_monitor monitor;
    bool is_renumbered;      /* the nodes are in a tool's order, which need not be the monitors' */
    struct names node_names; /* name number n is node n - 1 */
    struct names texts;
};

/* An empty net, with no monitor and the host on a port of the first node. */
void net_init(struct net *net);
void net_free(struct net *net);

struct net_settings net_default_settings(void);

/* The transputers that we know, ended by NULL; and the one with that name in any case, or "". */
extern const char *const net_types[];
const char *net_known_type(const char *name);
bool net_is_16_bit(const char *type);
void net_free_settings(struct net_settings *settings);

/* Each fails, naming the cause but no position, on a repeated name, a link that is in use or out
 * of range, or a limit. Settings 0 are added with the defaults if there are none yet. */
bool net_add_node(struct net *net, const char *name, uint32_t settings, struct error *error);
bool net_add_wire(struct net *net, struct net_wire wire, struct error *error);
bool net_add_bus(struct net *net, struct net_bus bus, struct error *error); /* with no ends */
bool net_add_bus_end(struct net *net, uint32_t bus, struct net_end end, struct error *error);
bool net_set_host(struct net *net, struct net_end end, struct error *error);
bool net_check_end(const struct net *net, struct net_end end, struct error *error);

/* Brings each bus's ends together, in the order of their adding. Call it after adding any to a bus
 * that was not the last. False if memory runs out. */
bool net_gather_bus_ends(struct net *net);

/* NET_NONE if there is no such node. */
uint32_t net_find_node(const struct net *net, const char *name);

/* Each is NULL if the link is not on one. */
const struct net_wire *net_wire_on(const struct net *net, uint32_t node, uint32_t link);
const struct net_bus *net_bus_on(const struct net *net, uint32_t node, uint32_t link);

/* A bit for each link of the node that is on a wire or a bus, or leads to the host. */
uint32_t net_links_in_use(const struct net *net, uint32_t node);

static inline bool net_is_free(const struct net *net, uint32_t node, uint32_t link)
{
    return !(net_links_in_use(net, node) >> link & 1);
}

/* NULL unless the host's cable is on a bus. */
static inline const struct net_bus *net_host_bus(const struct net *net)
{
    return net_bus_on(net, net->host.node, net->host.link);
}

/* Whether the link leads to the host, and to no node. */
bool net_leads_to_host(const struct net *net, uint32_t node, uint32_t link);

/* The other end of a wire, which may be NULL; its node and its link are then NET_NONE. */
struct net_end net_far_end(const struct net_wire *wire, uint32_t node, uint32_t link);

/* The far end of a link; its node is NET_NONE unless the link is on a wire. */
struct net_end net_peer(const struct net *net, uint32_t node, uint32_t link);

const struct net_settings *net_settings_of(const struct net *net, uint32_t node);

/* The bytes that the monitor takes from the top of the node's memory; 0 if it is not monitored. */
int64_t net_reserve(const struct net *net, uint32_t node);

/* Whether a monitor can work in that many bytes, and whether they fit in the node's memory and
 * hold all its logs. */
bool net_check_reserve_size(int64_t bytes, struct error *error);
bool net_check_reserve(const struct net *net, uint32_t node, struct error *error);

/* Whether some node's program= names that file, in any spelling. */
bool net_has_program(const struct net *net, const char *path);

#endif
