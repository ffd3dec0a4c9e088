/* What the wires are doing. */
#ifndef HOST_VIEW_NETWORK_FLOW_H
#define HOST_VIEW_NETWORK_FLOW_H

#include "host/view/moment.h"

/* One direction of a wire. */
enum flow { FLOW_QUIET, FLOW_SENDING, FLOW_RECEIVING, FLOW_TRANSFERRING, FLOW_UNKNOWN };

/* flows[0] leaves the wire's end a, and flows[1] its end b. Each is the state that prevailed over
 * the `stretch` of time up to the moment. With a stretch of 0 it is the moment's own or, where
 * only the overview survives, the one that prevails there. */
void flow_read(struct moment *moment, const struct net_wire *wire, int64_t stretch,
               enum flow flows[2]);

const char *flow_name(enum flow flow);

#endif
