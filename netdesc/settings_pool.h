/* Shares equal settings among a net's nodes, and drops those that no node has any more, so that
 * changing nodes again and again takes no more memory. */
#ifndef NETDESC_SETTINGS_POOL_H
#define NETDESC_SETTINGS_POOL_H

#include "netdesc/net.h"

struct pool {
    ARRAY(uint32_t) users; /* for each of the net's settings */
    ARRAY(uint32_t) unused;
    uint32_t recent[4096]; /* by hash: an index into the settings, plus 1 */
};

/* Finds or adds a copy of the settings, for one more node. Their text must be the net's own.
 * Each of these is false when memory runs out. */
bool pool_take(struct pool *pool, struct net *net, const struct net_settings *settings,
               uint32_t *index);
bool pool_release(struct pool *pool, struct net *net, uint32_t index);

/* Closes the gaps in the net's settings. The pool can then only be freed. */
void pool_finish(struct pool *pool, struct net *net);
void pool_free(struct pool *pool);

#endif
