#include "host/view/network/map.h"

#include <stdlib.h>

enum {
    SPACING_BUDGET = 1 << 22, /* distances measured; up to 2,048 nodes, that is all of them */
    MOST_TINY_NODES = 1024,
};

#define LARGEST_PITCH 170.0
#define HEAT_MAP_PITCH 16.0
#define WIRE_REACH 6.0
#define SMALLEST_NODE 4.0
#define NAME_ROOM 0.8 /* beside a bar, in spacings */

/* Nodes are squares, so a diagonal neighbour is as close as its larger offset. */
static double square_distance(struct point a, struct point b)
{
    return MAX(fabs(a.x - b.x), fabs(a.y - b.y));
}

bool map_is_alike(const struct map *map, const struct map *other)
{
    const size_t count = map->run->nodes.count;
    bool is_alike = count == other->run->nodes.count;
    for (size_t i = 0; is_alike && i < count; i++)
        is_alike = map->positions[i].x == other->positions[i].x &&
                   map->positions[i].y == other->positions[i].y;
    return is_alike;
}

struct box map_bounds_of(const struct map *map, struct node_set set)
{
    struct point low = map->positions[node_set_at(set, 0)], high = low;
    for (size_t i = 1; i < set.count; i++) {
        const struct point position = map->positions[node_set_at(set, i)];
        low = (struct point){MIN(low.x, position.x), MIN(low.y, position.y)};
        high = (struct point){MAX(high.x, position.x), MAX(high.y, position.y)};
    }
    return box_between(low, high);
}

static double find_spacing(const struct map *map)
{
    const size_t count = map->run->nodes.count, stride = MAX(count * count / SPACING_BUDGET, 1);
    double least = INFINITY;
    for (size_t sample = 0; sample < count; sample += stride) {
        const struct point from = map->positions[sample];
        for (uint32_t node = 0; node < count; node++) {
            const double distance = square_distance(from, map->positions[node]);
            if (distance > 0 && distance < least)
                least = distance;
        }
    }
    return isinf(least) ? 1 : least;
}

static bool is_filled_grid(const struct map *map)
{
    const double cells =
        (map->bounds.width / map->spacing + 1) * (map->bounds.height / map->spacing + 1);
    return (double)map->run->nodes.count >= 0.9 * cells;
}

static enum route choose_route(const struct map *map, const struct net_wire *wire)
{
    const struct point a = map->positions[wire->a.node], b = map->positions[wire->b.node];
    const double across = fabs(a.x - b.x), down = fabs(a.y - b.y), slack = map->spacing / 100;
    if (wire->a.node == wire->b.node)
        return ROUTE_WRAPPED;
    if (MIN(across, down) > slack || MAX(across, down) < 1.5 * map->spacing || !is_filled_grid(map))
        return ROUTE_STRAIGHT;
    const bool spans_all =
        across > down ? across > map->bounds.width - slack : down > map->bounds.height - slack;
    return spans_all ? ROUTE_WRAPPED : ROUTE_BENT;
}

/* Whether an earlier wire joins the same two nodes. */
static bool is_parallel_wire(const struct run *run, const struct net_wire *wire)
{
    for_each_link (link, link_index_used(&run->links, wire->a.node, LINK_WIRE)) {
        const struct net_wire *other = run_wire_on(run, wire->a.node, link);
        if (other < wire && net_far_end(other, wire->a.node, link).node == wire->b.node)
            return true;
    }
    return false;
}

/* To the closest wire, which goes to *wire, unless none is within `reach`. */
static double distance_from_wires(const struct map *map, const struct camera *camera,
                                  struct point point, double reach, size_t *wire)
{
    const double side = 2 * (camera->pitch + reach);
    for (size_t i = 0; i < map->run->wires.count; i++) {
        if (!map_wire_may_touch(map, camera, i, box_around(point, side, side)))
            continue;
        struct half_wire halves[2];
        map_wire_halves(map, camera, i, halves);
        for (int end = 0; end < 2; end++) {
            const double distance =
                point_distance_to_segment(point, halves[end].start, halves[end].end);
            if (distance < reach)
                reach = distance, *wire = i;
        }
    }
    return reach;
}

/* The same for the buses. */
static double distance_from_buses(const struct map *map, const struct camera *camera,
                                  struct point point, double reach, size_t *bus)
{
    for (size_t i = 0; i < map->run->buses.count; i++) {
        const struct net_bus *own = &map->run->buses.items[i];
        const struct bar bar = map_bar(map, camera, i);
        double distance = point_distance_to_segment(point, bar.start, bar.end);
        for (size_t end = own->first_end; end < own->first_end + own->end_count; end++) {
            struct half_wire halves[2];
            map_stub_halves(map, camera, end, halves);
            for (int j = 0; j < 2; j++)
                distance = fmin(distance,
                                point_distance_to_segment(point, halves[j].start, halves[j].end));
        }
        if (distance < reach)
            reach = distance, *bus = i;
    }
    return reach;
}

/* Where there is most room. */
static struct point find_host_side(const struct map *map)
{
    static const struct point sides[] = {{0, -1},  {-1, 0}, {0, 1},  {1, 0},
                                         {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    const uint32_t host = map->run->host.node;
    const uint32_t bus = link_index_get(&map->run->links, host, map->run->host.link, LINK_BUS);
    if (bus != NET_NONE)
        return point_direction(map->bars.items[bus].end, map->bars.items[bus].start);
    const struct camera camera = map_camera(map, 100, map->positions[host], (struct point){0, 0});
    struct point best = sides[0];
    double most = 0;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const struct point tag = point_step((struct point){0, 0}, sides[i], 60);
        size_t nearest;
        double room = distance_from_wires(map, &camera, tag, 40, &nearest);
        room = distance_from_buses(map, &camera, tag, room, &nearest);
        for (uint32_t node = 0; node < map->run->nodes.count; node++)
            if (node != host)
                room = fmin(room, square_distance(map_node_point(map, &camera, node), tag) - 32);
        if (room > most)
            most = room, best = sides[i];
    }
    return best;
}

static void include_point(struct box *box, struct point point)
{
    *box = box_between(
        (struct point){MIN(box->x, point.x), MIN(box->y, point.y)},
        (struct point){MAX(box->x + box->width, point.x), MAX(box->y + box->height, point.y)});
}

static void include_buses(struct map *map)
{
    for (size_t i = 0; i < map->run->buses.count; i++) {
        const struct bar bar = map->bars.items[i];
        const double name_room = point_direction(bar.start, bar.end).x * NAME_ROOM * map->spacing;
        include_point(&map->bounds, bar.start);
        include_point(&map->bounds, (struct point){bar.end.x + name_room, bar.end.y});
    }
}

bool map_init(struct map *map, const struct run *run, struct error *error)
{
    *map = (struct map){.run = run,
                        .positions = calloc(run->nodes.count, sizeof *map->positions),
                        .routes = malloc(run->wires.count + 1)};
    if (!map->positions || !map->routes)
        return fail_memory(error);
    for (size_t i = 0; i < run->nodes.count; i++) {
        const struct net_position position = run->nodes.items[i].position;
        if (isfinite(position.x) && isfinite(position.y))
            map->positions[i] = (struct point){position.x, position.y};
    }
    map->bounds = map_bounds_of(map, (struct node_set){NULL, run->nodes.count});
    map->spacing = find_spacing(map);
    for (size_t i = 0; i < run->wires.count; i++) {
        const struct net_wire *wire = &run->wires.items[i];
        const enum route route = choose_route(map, wire);
        const bool is_hidden = route == ROUTE_STRAIGHT && is_parallel_wire(run, wire);
        map->routes[i] = (uint8_t)(is_hidden ? ROUTE_BENT : route);
    }
    if (!bars_place(&map->bars, run, map->positions, map->spacing))
        return fail_memory(error);
    include_buses(map);
    if (run->host.node < run->nodes.count)
        map->host_side = find_host_side(map);
    return true;
}

void map_free(struct map *map)
{
    free(map->positions);
    free(map->routes);
    bars_free(&map->bars);
}

struct camera map_camera(const struct map *map, double pitch, struct point position,
                         struct point point)
{
    const double zoom = pitch / map->spacing;
    const bool is_heat_map = pitch < HEAT_MAP_PITCH && map->run->nodes.count > MOST_TINY_NODES;
    return (struct camera){
        .origin = point_step(point, position, -zoom),
        .zoom = zoom,
        .pitch = pitch,
        .node_size = MAX(round(is_heat_map ? pitch : pitch * 0.64), SMALLEST_NODE),
        .is_heat_map = is_heat_map,
    };
}

double map_fit_pitch(const struct map *map, struct box part, struct box box)
{
    const double across = box.width / (part.width / map->spacing + 1.2);
    const double down = box.height / (part.height / map->spacing + 1.2);
    return CLAMP(MIN(across, down), 1e-9, LARGEST_PITCH);
}

struct box map_screen_box(const struct camera *camera, struct box part)
{
    return box_around(point_step(camera->origin, box_centre(part), camera->zoom),
                      part.width * camera->zoom, part.height * camera->zoom);
}

uint32_t map_node_at(const struct map *map, const struct camera *camera, struct point point)
{
    uint32_t nearest = NET_NONE;
    double least = camera->node_size / 2 + 3;
    for (uint32_t node = 0; node < map->run->nodes.count; node++) {
        const double distance = square_distance(map_node_point(map, camera, node), point);
        if (distance <= least)
            least = distance, nearest = node;
    }
    return nearest;
}

size_t map_wire_at(const struct map *map, const struct camera *camera, struct point point)
{
    size_t wire = NET_NONE;
    if (!camera->is_heat_map)
        distance_from_wires(map, camera, point, WIRE_REACH, &wire);
    return wire;
}

size_t map_bus_at(const struct map *map, const struct camera *camera, struct point point)
{
    size_t bus = NET_NONE;
    if (!camera->is_heat_map)
        distance_from_buses(map, camera, point, WIRE_REACH, &bus);
    return bus;
}

bool map_wire_may_touch(const struct map *map, const struct camera *camera, size_t wire,
                        struct box box)
{
    const struct point a = map_node_point(map, camera, map->run->wires.items[wire].a.node);
    const struct point b = map_node_point(map, camera, map->run->wires.items[wire].b.node);
    if (map->routes[wire] == ROUTE_WRAPPED)
        return box_holds(box, a) || box_holds(box, b);
    return MAX(a.x, b.x) >= box.x && MIN(a.x, b.x) <= box.x + box.width && MAX(a.y, b.y) >= box.y &&
           MIN(a.y, b.y) <= box.y + box.height;
}

static struct half_wire half_towards(const struct camera *camera, struct point centre,
                                     struct point end)
{
    const struct point direction = point_direction(centre, end);
    const double edge = camera->node_size / 2 / MAX(fabs(direction.x), fabs(direction.y));
    return (struct half_wire){point_step(centre, direction, MIN(edge, point_distance(centre, end))),
                              end};
}

void map_wire_halves(const struct map *map, const struct camera *camera, size_t wire,
                     struct half_wire halves[2])
{
    static const struct point compass[NET_BANK_LINKS] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    const struct net_end ends[2] = {map->run->wires.items[wire].a, map->run->wires.items[wire].b};
    const struct point centres[2] = {map_node_point(map, camera, ends[0].node),
                                     map_node_point(map, camera, ends[1].node)};
    const struct point along = point_direction(centres[0], centres[1]);
    struct point middle = point_step(centres[0], along, point_distance(centres[0], centres[1]) / 2);
    if (map->routes[wire] == ROUTE_BENT)
        middle = point_step(middle, point_turn(along), camera->pitch * 0.42);
    for (int i = 0; i < 2; i++) {
        const struct point outward = ends[0].node == ends[1].node
                                         ? compass[ends[i].link % NET_BANK_LINKS]
                                         : point_direction(centres[1 - i], centres[i]);
        const struct point stub = point_step(centres[i], outward, camera->pitch * 0.58);
        halves[i] =
            half_towards(camera, centres[i], map->routes[wire] == ROUTE_WRAPPED ? stub : middle);
    }
}

static struct point on_screen(const struct camera *camera, struct point position)
{
    return point_step(camera->origin, position, camera->zoom);
}

struct bar map_bar(const struct map *map, const struct camera *camera, size_t bus)
{
    const struct bar bar = map->bars.items[bus];
    return (struct bar){on_screen(camera, bar.start), on_screen(camera, bar.end)};
}

void map_stub_halves(const struct map *map, const struct camera *camera, size_t bus_end,
                     struct half_wire halves[2])
{
    const struct stub stub = map->bars.stubs[bus_end];
    const struct point centre = map_node_point(map, camera, map->run->bus_ends.items[bus_end].node);
    const struct point foot = on_screen(camera, stub.foot);
    halves[0] = half_towards(camera, centre, on_screen(camera, stub.bend));
    if (point_distance(stub.bend, stub.foot) == 0)
        halves[0].end = box_centre(box_between(halves[0].start, foot));
    halves[1] = (struct half_wire){foot, halves[0].end};
}
