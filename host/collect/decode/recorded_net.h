/* The network as its nodes recorded it, for a run with no description. */
#ifndef HOST_COLLECT_DECODE_RECORDED_NET_H
#define HOST_COLLECT_DECODE_RECORDED_NET_H

#include "host/collect/decode/node.h"

/* Fills an empty net. A node with no name is called `stem` and its id. */
bool recorded_net_make(const struct decoded_node *nodes, size_t count, struct net *net,
                       const char *stem, struct error *error);

#endif
