/* An occupancy grid: the taken positions, hashed so that finding a free one takes constant time. */
#ifndef NETDESC_LAYOUT_OCCUPANCY_H
#define NETDESC_LAYOUT_OCCUPANCY_H

#include "netdesc/net.h"

struct occupancy {
    ARRAY(struct net_position) taken;
    struct hash_table squares; /* by the unit square that each lies in */
    struct net_position least, most;
};

/* False if memory runs out. */
bool occupancy_add(struct occupancy *grid, struct net_position position);

/* Whether the position is about 1 or more from all the others. */
bool occupancy_has_room(const struct occupancy *grid, struct net_position position);

/* A free position at or near `wanted`, preferably away from the middle of the occupied area. */
struct net_position occupancy_find_room(const struct occupancy *grid, struct net_position wanted);

void occupancy_free(struct occupancy *grid);

#endif
