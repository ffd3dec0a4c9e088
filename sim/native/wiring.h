/* Tells each node's runtime what its links lead to. */
#ifndef SIM_NATIVE_WIRING_H
#define SIM_NATIVE_WIRING_H

#include "sim/network.h"

#include <vpmt/runtime.h>

struct wiring {
    const struct network *network;
    struct arena *memory; /* holds all that it makes */
    uint32_t *members;    /* the node of each end, with each bus's in rising order */
};

/* Each is false if memory runs out. */
bool wiring_open(struct wiring *wiring, const struct network *network, struct arena *memory);

/* Fills in the peers and the buses of a config that has its id. */
bool wiring_configure(const struct wiring *wiring, struct vpmt_node_config *config);

#endif
