/* Reads a shape, wires its nodes, and gives them positions.
 *  shape = ("mesh" | "torus") name expression "x" expression keys
 *        | ("ring" | "pipe" | "tree" | "star" | "hypercube") name expression keys  */
#include "netdesc/language/reader.h"
#include "netdesc/layout/occupancy.h"
#include "netdesc/layout/positions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NORTH, EAST, SOUTH, WEST };
enum { MOST_DIMENSIONS = 16 };

struct wiring {
    struct net *net;
    struct net_wire wire;
    uint32_t first, count, columns, fanout;
    bool wraps;
    struct net_position *positions;
    struct error *error;
};

struct shape {
    const char *keyword;
    bool (*read_size)(struct reader *reader, struct extent *extent);
    bool (*build)(const struct wiring *wiring);
    bool wraps;
};

static bool join(const struct wiring *wiring, uint32_t a, uint32_t a_link, uint32_t b,
                 uint32_t b_link)
{
    struct net_wire wire = wiring->wire;
    wire.a = (struct net_end){wiring->first + a, a_link};
    wire.b = (struct net_end){wiring->first + b, b_link};
    return net_add_wire(wiring->net, wire, wiring->error);
}

static bool build_grid(const struct wiring *wiring)
{
    const uint32_t columns = wiring->columns, count = wiring->count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t east = i - i % columns + (i + 1) % columns, south = (i + columns) % count;
        wiring->positions[i] = positions_cell(i % columns, i / columns);
        if (((east > i || wiring->wraps) && !join(wiring, i, EAST, east, WEST)) ||
            ((south > i || wiring->wraps) && !join(wiring, i, SOUTH, south, NORTH)))
            return false;
    }
    return true;
}

static bool build_chain(const struct wiring *wiring)
{
    (wiring->wraps ? positions_ring : positions_pipe)(wiring->positions, wiring->count);
    for (uint32_t i = 0; i + !wiring->wraps < wiring->count; i++)
        if (!join(wiring, i, EAST, (i + 1) % wiring->count, WEST))
            return false;
    return true;
}

static bool build_tree(const struct wiring *wiring)
{
    uint32_t *parents = calloc(wiring->count, sizeof *parents);
    bool ok = parents || fail_memory(wiring->error);
    for (uint32_t i = 1; ok && i < wiring->count; i++) {
        parents[i] = (i - 1) / wiring->fanout;
        ok = join(wiring, parents[i], 1 + (i - 1) % wiring->fanout, i, 0);
    }
    ok = ok &&
         (positions_tree(wiring->positions, wiring->count, parents) || fail_memory(wiring->error));
    free(parents);
    return ok;
}

static bool build_star(const struct wiring *wiring)
{
    positions_star(wiring->positions, wiring->count);
    for (uint32_t i = 1; i < wiring->count; i++)
        if (!join(wiring, 0, i - 1, i, 0))
            return false;
    return true;
}

static bool build_hypercube(const struct wiring *wiring)
{
    for (uint32_t i = 0; i < wiring->count; i++) {
        wiring->positions[i] = positions_cube_corner(i, wiring->count);
        for (uint32_t link = 0; 1U << link < wiring->count; link++)
            if (!(i >> link & 1) && !join(wiring, i, link, i | 1U << link, link))
                return false;
    }
    return true;
}

static bool read_one_size(struct reader *reader, enum value_kind kind, struct extent *extent)
{
    struct value size;
    if (!reader_value(reader, kind, &size))
        return false;
    extent->sizes[extent->count++] = size.whole;
    return true;
}

static bool read_count(struct reader *reader, struct extent *extent)
{
    return read_one_size(reader, VALUE_WHOLE, extent);
}

static bool read_rows_and_columns(struct reader *reader, struct extent *extent)
{
    struct scanner *scanner = &reader->scanner;
    return read_one_size(reader, VALUE_ROWS, extent) &&
           (scan_sign(scanner, "x") || scan_sign(scanner, "X") ||
            scan_expected(scanner, "an x between the rows and the columns, as in 4x8")) &&
           read_count(reader, extent);
}

static bool read_star_size(struct reader *reader, struct extent *extent)
{
    const char *at = scan_blanks(&reader->scanner);
    return read_count(reader, extent) &&
           (extent->sizes[0] <= 1 + NET_LINKS ||
            scan_fail(&reader->scanner, at,
                      "a star has 33 nodes at most, since its hub has 32 links; use a tree or a "
                      "bus"));
}

static bool read_dimensions(struct reader *reader, struct extent *extent)
{
    const char *at = scan_blanks(&reader->scanner);
    if (!read_count(reader, extent))
        return false;
    const int64_t dimensions = extent->sizes[0];
    if (dimensions < 0 || dimensions > MOST_DIMENSIONS)
        return scan_fail(&reader->scanner, at,
                         "a hypercube cannot have %" PRId64 " dimensions; give 0 to %d (3 makes "
                         "8 nodes, 4 makes 16), or use a torus",
                         dimensions, MOST_DIMENSIONS);
    extent->sizes[0] = 1 << dimensions;
    return true;
}

static const struct shape shapes[] = {{"mesh", read_rows_and_columns, build_grid, false},
                                      {"torus", read_rows_and_columns, build_grid, true},
                                      {"pipe", read_count, build_chain, false},
                                      {"ring", read_count, build_chain, true},
                                      {"tree", read_count, build_tree, false},
                                      {"star", read_star_size, build_star, false},
                                      {"hypercube", read_dimensions, build_hypercube, false}};

const char *reader_shape_keyword(size_t index)
{
    return index < COUNT_OF(shapes) ? shapes[index].keyword : NULL;
}

/* fanout= is a node parameter, since the tree's programs need it too. */
static bool find_fanout(struct reader *reader, const char *at, uint32_t *fanout)
{
    int64_t value = 2;
    for (size_t i = 0; i < reader->given.parameters.count; i++)
        if (strcmp(reader->given.parameters.items[i].key, "fanout") == 0)
            value = reader->given.parameters.items[i].value;
    *fanout = (uint32_t)value;
    return (value >= 1 && value < NET_LINKS) ||
           scan_fail(&reader->scanner, at,
                     "a tree's fanout is from 1 to 31, since link 0 leads to the parent");
}

static void position_nodes(const struct wiring *wiring, struct net_position corner)
{
    positions_to_origin(wiring->positions, wiring->count);
    for (uint32_t i = 0; i < wiring->count; i++)
        wiring->net->nodes.items[wiring->first + i].position =
            positions_sum(corner, wiring->positions[i]);
}

bool reader_shape(struct reader *reader, size_t index)
{
    const struct shape *shape = &shapes[index];
    const char *at = scan_blanks(&reader->scanner);
    struct wiring wiring = {.net = reader->net, .error = reader->scanner.error};
    struct extent extent = {0};
    if (!reader_name(reader, NULL) || !shape->read_size(reader, &extent) ||
        !reader_keys(reader, ON_SHAPE) ||
        (shape->build == build_tree && !find_fanout(reader, at, &wiring.fanout)) ||
        !reader_declare(reader, at, &extent))
        return false;
    const struct group *group = &reader->groups.items[reader->groups.count - 1];
    if (!reader->keys.has_position && !array_push(&reader->floating, *group))
        return fail_memory(wiring.error);
    wiring.first = group->first;
    wiring.count = group->count;
    wiring.columns = (uint32_t)extent.sizes[extent.count - 1];
    wiring.wire = reader->keys.wire;
    wiring.wraps = shape->wraps;
    wiring.positions = calloc(wiring.count, sizeof *wiring.positions);
    const bool ok = wiring.positions ? shape->build(&wiring) : fail_memory(wiring.error);
    if (ok)
        position_nodes(&wiring, reader->keys.position);
    free(wiring.positions);
    return ok;
}

/* Moves a floating shape, except for its nodes that `set` has put somewhere. */
static void move_shape(struct net *net, struct group shape, struct net_position shift)
{
    for (uint32_t i = shape.first; i < shape.first + shape.count; i++)
        if (!net->nodes.items[i].has_position)
            net->nodes.items[i].position = positions_sum(net->nodes.items[i].position, shift);
}

static bool pack_shapes(struct reader *reader)
{
    const struct group *floating = reader->floating.items;
    struct net *net = reader->net;
    struct net_position *blocks = calloc(reader->floating.count + 1, sizeof *blocks);
    if (!blocks)
        return false;
    for (size_t s = 0; s < reader->floating.count; s++)
        for (uint32_t i = floating[s].first; i < floating[s].first + floating[s].count; i++)
            if (!net->nodes.items[i].has_position)
                blocks[s] = positions_max(blocks[s], net->nodes.items[i].position);
    positions_pack(blocks, reader->floating.count);
    for (size_t s = 0; s < reader->floating.count; s++)
        move_shape(net, floating[s], blocks[s]);
    free(blocks);
    return true;
}

/* How far right the floating shapes must go to be clear of the nodes that have an at=. */
static bool find_clearance(const struct reader *reader, float *shift)
{
    const struct net *net = reader->net;
    struct occupancy fixed = {0};
    bool ok = true, collides = false;
    for (size_t i = 0; ok && i < net->nodes.count; i++)
        ok = !net->nodes.items[i].has_position ||
             occupancy_add(&fixed, net->nodes.items[i].position);
    for (size_t s = 0; s < reader->floating.count; s++) {
        const struct group shape = reader->floating.items[s];
        bool is_adjusted = false, is_touched = false;
        for (uint32_t i = shape.first; i < shape.first + shape.count; i++) {
            is_adjusted |= net->nodes.items[i].has_position;
            is_touched |= !occupancy_has_room(&fixed, net->nodes.items[i].position);
        }
        collides |= is_touched && !is_adjusted;
    }
    *shift = collides ? fixed.most.x + LAYOUT_GAP : 0;
    occupancy_free(&fixed);
    return ok;
}

bool reader_arrange_shapes(struct reader *reader)
{
    float shift;
    if (!pack_shapes(reader) || !find_clearance(reader, &shift))
        return fail_memory(reader->scanner.error);
    for (size_t s = 0; s < reader->floating.count; s++) {
        const struct group shape = reader->floating.items[s];
        move_shape(reader->net, shape, (struct net_position){shift, 0});
        for (uint32_t i = 0; i < shape.count; i++)
            reader->net->nodes.items[shape.first + i].has_position = true;
    }
    return true;
}
