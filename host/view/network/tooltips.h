/* The tooltips of nodes and wires. */
#ifndef HOST_VIEW_NETWORK_TOOLTIPS_H
#define HOST_VIEW_NETWORK_TOOLTIPS_H

#include "host/view/network/network.h"

void network_tip_node(struct network *network, uint32_t node);
void network_tip_wire(struct network *network, const struct net_wire *wire);

#endif
