/* The network's shape: where its nodes lie, how its wires and buses run, and how it fits the
 * screen. */
#ifndef HOST_VIEW_NETWORK_MAP_H
#define HOST_VIEW_NETWORK_MAP_H

#include "host/trace/model/run.h"
#include "host/view/draw/geometry.h"
#include "host/view/network/bars.h"
#include "host/view/selection.h"

enum route {
    ROUTE_STRAIGHT,
    ROUTE_WRAPPED, /* leaves at one edge and comes back at the other, as on a torus */
    ROUTE_BENT,    /* passes beside nodes or another wire */
};

/* Lengths are in the units of the run's positions. */
struct map {
    const struct run *run;
    struct point *positions; /* by node; copied here, for the cache's sake */
    struct box bounds;       /* of the nodes' centres and the buses */
    double spacing;          /* between the closest nodes */
    uint8_t *routes;         /* by wire */
    struct bars bars;
    struct point host_side; /* of its node or its bus; x and y are -1, 0 or 1 */
};

/* How a map lies on the screen. */
struct camera {
    struct point origin;
    double zoom;
    double pitch;     /* the map's spacing */
    double node_size; /* the side of a node's square */
    bool is_heat_map; /* the nodes are too many and too small to draw one by one */
};

/* The part of a wire that belongs to one end: from the node's edge to where the parts meet. */
struct half_wire {
    struct point start, end;
};

bool map_init(struct map *map, const struct run *run, struct error *error);
void map_free(struct map *map);

/* True if all nodes have the same positions, so that a zoom can carry over. */
bool map_is_alike(const struct map *map, const struct map *other);

/* Of the centres of one or more nodes. */
struct box map_bounds_of(const struct map *map, struct node_set set);

/* Shows the map's `position` at the screen's `point`. */
struct camera map_camera(const struct map *map, double pitch, struct point position,
                         struct point point);
double map_fit_pitch(const struct map *map, struct box part, struct box box);

struct box map_screen_box(const struct camera *camera, struct box part);

static inline struct point map_node_point(const struct map *map, const struct camera *camera,
                                          uint32_t node)
{
    return point_step(camera->origin, map->positions[node], camera->zoom);
}

/* Each gives NET_NONE if there is none. A heat map has no wires or buses. */
uint32_t map_node_at(const struct map *map, const struct camera *camera, struct point point);
size_t map_wire_at(const struct map *map, const struct camera *camera, struct point point);
size_t map_bus_at(const struct map *map, const struct camera *camera, struct point point);

/* On the screen. A stub is given as two halves, as a wire is; the second starts at the bar. */
struct bar map_bar(const struct map *map, const struct camera *camera, size_t bus);
void map_stub_halves(const struct map *map, const struct camera *camera, size_t bus_end,
                     struct half_wire halves[2]);

/* A quick test for culling. Give `box` a margin of one pitch. */
bool map_wire_may_touch(const struct map *map, const struct camera *camera, size_t wire,
                        struct box box);

/* For the wire's ends a and b. */
void map_wire_halves(const struct map *map, const struct camera *camera, size_t wire,
                     struct half_wire halves[2]);

#endif
