/* The way from the cable to a node, and what we know of it. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_ROUTE_H
#define HOST_COLLECT_SOURCES_SERIAL_ROUTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is the way to whatever is on the cable. */
struct route {
    const struct route *via; /* the way to the node before; NULL for a node on the cable */
    uint32_t link;           /* of that node */
    bool ends_on_bus;
    bool is_addressed; /* to one member of that bus */
    uint32_t member;

    /* These follow from the above. */
    uint32_t depth, length; /* in hops, and in bytes */
    bool is_shared;         /* some hop is on a bus */

    double byte_ns;  /* the least time that a byte has taken for a hop, or 0 */
    bool is_timed;   /* if not, that is a guess */
    uint32_t misses; /* since the last reply */
    int64_t missed_since;
    bool is_silent; /* we have given up on it */
};

/* `via` must outlive the new route. A route onto a bus with no `via` is the cable's own. */
struct route route_over_wire(const struct route *via, uint32_t link);
struct route route_onto_bus(const struct route *via, uint32_t link);
struct route route_to_member(const struct route *onto_bus, uint32_t id);

/* Call this once the way to the node before has changed. */
void route_follow(struct route *route);

/* Whether a request has room for it. */
bool route_fits(const struct route *route);

/* Writes it as a request has it, and returns its length. It must fit. */
size_t route_write(const struct route *route, uint8_t *bytes);

#endif
