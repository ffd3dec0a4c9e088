/* The tooltips of nodes and wires. */
#ifndef HOST_VIEW_NETWORK_TOOLTIPS_H
#define HOST_VIEW_NETWORK_TOOLTIPS_H

#include "host/view/view.h"

/* `stretch` is that of flow_read(). */
void network_tip_node(struct view *view, uint32_t node, int64_t stretch);
void network_tip_wire(struct view *view, const struct net_wire *wire, int64_t stretch);

#endif
