/* A worm: it boots an agent into every node that the declared wires lead to, nearest first. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_WORM_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_WORM_H

#include "host/collect/sources/options.h"
#include "host/collect/sources/transputer/saved_state.h"

/* Of memory to search in one request. Ctrl+C is noticed after each. */
#define WORM_SEARCH_STEP (128U << 10)

enum contact { NOT_TRIED, SILENT, IS_16_BIT, REGION_TOO_LOW, UNBOOTABLE, BOOTED };

struct worm_node {
    enum contact contact;
    uint32_t boot_link; /* as the node itself saw it */
    struct saved_state saved;
};

struct worm {
    struct tree tree;
    const struct source_options *options;
    struct agent_code code;
    bool analyses;
    bool root_drives_others; /* through its subsystem port, so they stopped later than it did */
    struct worm_node *nodes; /* one for each node */
    ARRAY(uint32_t) order;   /* the nodes with agents */
    size_t tried;            /* links of those, in order */
};

/* Analyses or resets the network, and boots the root. Call worm_free() whatever the result. */
bool worm_start(struct worm *worm, struct adapter *adapter, const struct net *net, bool analyses,
                const struct source_options *options, struct error *error);
void worm_free(struct worm *worm);

/* Boots one more node and gives it. NET_NONE at the end, on Ctrl+C, or once the tree is lost. */
uint32_t worm_advance(struct worm *worm);

bool worm_is_interrupted(const struct worm *worm);

static inline bool worm_can_go_on(const struct worm *worm)
{
    return !worm->tree.is_lost && !worm_is_interrupted(worm);
}

/* Why a node has no agent, or why the work on it was cut short. */
const char *worm_failure(const struct worm *worm, uint32_t node);

#endif
