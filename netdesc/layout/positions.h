/* The standard positions for each shape. No two are less than 1 apart. */
#ifndef NETDESC_LAYOUT_POSITIONS_H
#define NETDESC_LAYOUT_POSITIONS_H

#include "netdesc/net.h"

#define LAYOUT_GAP 2.0F    /* between separate parts of a picture */
#define LAYOUT_ASPECT 1.6F /* width over height of a screen */

/* The columns of a screen-shaped grid. */
uint32_t positions_columns(uint32_t count);

/* A line and a circle, or folded to fill a screen if they are long. */
void positions_pipe(struct net_position *positions, uint32_t count);
void positions_ring(struct net_position *positions, uint32_t count);

/* A corner of a hypercube: neighbours' labels differ in one bit. The second is as on a torus. */
struct net_position positions_cube_corner(uint32_t label, uint32_t count);
struct net_position positions_flat_corner(uint32_t label, uint32_t count);

/* Step `index` of a curve through a grid, which keeps any run of steps close together. */
struct net_position positions_on_curve(uint32_t index, uint32_t count);

/* Node 0 is the hub. */
void positions_star(struct net_position *positions, uint32_t count);

/* Node 0 is the root, and the rest are in breadth-first order. The second always makes layers, 1
 * apart. False if memory runs out. */
bool positions_tree(struct net_position *positions, uint32_t count, const uint32_t *parents);
bool positions_layers(struct net_position *positions, uint32_t count, const uint32_t *parents);

/* Moves the positions so that the least x and y are 0, and gives the greatest. */
struct net_position positions_to_origin(struct net_position *positions, uint32_t count);

/* Turns the size of each block into where its corner goes, in rows that fill a screen. */
void positions_pack(struct net_position *blocks, size_t count);

static inline struct net_position positions_cell(uint32_t column, uint32_t row)
{
    return (struct net_position){(float)column, (float)row};
}

static inline struct net_position positions_sum(struct net_position a, struct net_position b)
{
    return (struct net_position){a.x + b.x, a.y + b.y};
}

static inline struct net_position positions_difference(struct net_position a, struct net_position b)
{
    return (struct net_position){a.x - b.x, a.y - b.y};
}

static inline struct net_position positions_min(struct net_position a, struct net_position b)
{
    return (struct net_position){MIN(a.x, b.x), MIN(a.y, b.y)};
}

static inline struct net_position positions_max(struct net_position a, struct net_position b)
{
    return (struct net_position){MAX(a.x, b.x), MAX(a.y, b.y)};
}

#endif
