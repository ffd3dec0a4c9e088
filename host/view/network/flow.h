/* What each direction of a wire or of a bus's stub is doing, and its arrows. */
#ifndef HOST_VIEW_NETWORK_FLOW_H
#define HOST_VIEW_NETWORK_FLOW_H

#include "host/view/moment.h"
#include "host/view/network/map.h"

enum flow {
    FLOW_QUIET,
    FLOW_SENDING,
    FLOW_RECEIVING,
    FLOW_TRANSFERRING,
    FLOW_AWAITING_BUS,
    FLOW_UNKNOWN
};

/* For what part of a stretch of time each lane of a node's last track to be read was on. It starts
 * as zeros. */
struct lane_cache {
    int64_t time, stretch;
    float shares[TRACK_LANES];
    enum track track; /* the processor's until one is read */
};

struct flow_source {
    const struct moment *moment;
    struct lane_cache *caches; /* by node */
    int64_t stretch;
};

/* flows[0] leaves the wire's end a, and flows[1] its end b. Each is the state that prevailed over
 * the `stretch` of time up to the moment. With a stretch of 0 it is the moment's own or, where
 * only the overview survives, the one that prevails there. */
void flow_read(const struct flow_source *source, const struct net_wire *wire, enum flow flows[2]);

/* The same for a node's stub: flows[0] leaves the node, and flows[1] the bus. The second never
 * says that the node is the receiver of a transfer, which the lanes of one moment do not show. */
void flow_read_stub(const struct flow_source *source, struct net_end end, enum flow flows[2]);

/* flows[i] is what leaves the end of halves[i]. `size` is the length of an arrowhead. */
void flow_draw(struct canvas *canvas, const struct theme *theme, const struct half_wire halves[2],
               const enum flow flows[2], double size);

const char *flow_name(enum flow flow);

#endif
