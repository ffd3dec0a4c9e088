/* The tree of agents that have been booted so far, and requests to them. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_TREE_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_TREE_H

#include "host/collect/sources/transputer/adapter.h"
#include "host/collect/sources/transputer/agent.h"
#include "netdesc/net.h"

struct branch {
    bool has_agent;
    struct net_end way; /* the parent's end of the wire; the node is NET_HOST for the root */
    uint32_t depth;
    uint32_t onward; /* the link that its agent passes requests to, or NET_NONE */
};

/* Once `is_lost` is set, because the adapter or an agent has failed, `loss` says why, and every
 * call here is false. */
struct tree {
    struct adapter *adapter;
    int64_t timeout;
    const struct net *net;
    struct branch *branches; /* one for each node */
    uint32_t *path;          /* room for a node's ancestors */
    bool is_lost;
    struct error loss;
};

bool tree_init(struct tree *tree, struct adapter *adapter, const struct net *net, int64_t timeout,
               struct error *error);
void tree_free(struct tree *tree);

/* The node's agent has started, at the far end of `way`. */
void tree_add(struct tree *tree, uint32_t node, struct net_end way);

bool tree_read(struct tree *tree, uint32_t node, uint32_t address, void *bytes, uint32_t size);
bool tree_store(struct tree *tree, uint32_t node, uint32_t address, const uint32_t *words,
                size_t count);
bool tree_poke(struct tree *tree, uint32_t node, uint32_t address, uint32_t word, int64_t pause);

/* Moves *address on to the word, or to `end`. */
bool tree_search(struct tree *tree, uint32_t node, uint32_t *address, uint32_t end, uint32_t word);

/* The same for AGENT_SIFT. */
bool tree_sift(struct tree *tree, uint32_t node, uint32_t *address, uint32_t end, uint32_t top);

/* An exchange with whatever is on a link, which may be nothing. See AGENT_TALK. */
struct talk {
    const void *output;
    uint32_t output_size;
    void *input;
    uint32_t input_size; /* in each round */
    uint32_t repeats;    /* rounds after the first */
    bool is_brief;       /* silence is the likely answer, so do not wait long */
};

/* False, with the tree not lost, if the other side did not take or send the bytes. */
bool tree_talk(struct tree *tree, struct net_end way, struct talk talk);

/* Whether a word that is sent from one end arrives at the other. Both must have agents. */
bool tree_test_wire(struct tree *tree, struct net_end from, struct net_end to);

#endif
