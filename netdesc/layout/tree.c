/* A small tree hangs from its root in layers. A large one would be a thin line that way, so it
 * becomes an H-tree if that is compact. A wide one goes in rings if they are few and small, and any
 * other follows a curve that fills the screen. */
#include "netdesc/layout/positions.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LAYERED_LEAVES = 40, MOST_LAYERS = 16, MOST_CELLS_A_NODE = 10, MOST_RADIUS = 48 };

/* Quarter turns, clockwise from the way that a branch grows. */
enum side { AHEAD, RIGHT, BEHIND, LEFT };

struct branch {
    uint32_t first_child, children, size, leaves, depth;
    uint32_t start;   /* the first leaf, or step of the curve, that belongs to it */
    int64_t reach[4]; /* of the whole branch from this node, on each side */
    int64_t distance; /* from its parent */
    unsigned turn;    /* from its parent's heading, and in the end from the root's */
};

static void measure(struct branch *tree, uint32_t count, const uint32_t *parents)
{
    for (uint32_t i = 1; i < count; i++)
        tree[i].depth = tree[parents[i]].depth + 1;
    for (uint32_t i = count; i-- > 0;) {
        tree[i].size++;
        tree[i].leaves += tree[i].children == 0;
        if (i == 0)
            break;
        struct branch *parent = &tree[parents[i]];
        parent->first_child = i;
        parent->children++;
        parent->size += tree[i].size;
        parent->leaves += tree[i].leaves;
    }
}

/* The layers of a wide tree lie further apart. */
static float layer_height(const struct branch *tree, uint32_t count)
{
    const float layers = (float)tree[count - 1].depth;
    return MAX(1, floorf((float)tree->leaves / MAX(layers, 1)) / 2);
}

static void hang_in_layers(struct branch *tree, uint32_t count, float height,
                           struct net_position *positions)
{
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t c = 0, start = tree[i].start; c < tree[i].children; c++) {
            tree[tree[i].first_child + c].start = start;
            start += tree[tree[i].first_child + c].leaves;
        }
    for (uint32_t i = count; i-- > 0;) {
        const struct net_position *child = &positions[tree[i].first_child];
        positions[i].x = tree[i].children ? (child->x + child[tree[i].children - 1].x) / 2
                                          : (float)tree[i].start;
        positions[i].y = (float)tree[i].depth * height;
    }
}

/* The hub is in the middle of as many circles as its leaves need. */
void positions_star(struct net_position *positions, uint32_t count)
{
    float radius = count <= 64 ? MAX(1.5F, (float)count / 6) : 2;
    positions[0] = (struct net_position){0, 0};
    for (uint32_t done = 1; done < count;) {
        const uint32_t room = (uint32_t)(radius * 6), on_circle = MIN(room, count - done);
        for (uint32_t i = 0; i < on_circle; i++) {
            const float angle = 2 * (float)M_PI * (float)i / (float)on_circle;
            positions[done++] = (struct net_position){radius * sinf(angle), -radius * cosf(angle)};
        }
        radius++;
    }
}

/* Two children go to the sides and one goes ahead, each just clear of what is there already. */
static void fit_children(struct branch *tree, struct branch *parent)
{
    for (uint32_t c = 0; c < parent->children; c++) {
        struct branch *child = &tree[parent->first_child + c];
        child->turn = parent->children == 1 || c == 2 ? AHEAD : c == 0 ? RIGHT : LEFT;
        child->distance = parent->reach[child->turn] + 1 + child->reach[BEHIND];
        parent->reach[child->turn] = child->distance + child->reach[AHEAD];
        for (unsigned side = RIGHT; side <= LEFT; side += 2) {
            int64_t *reach = &parent->reach[(child->turn + side) % 4];
            *reach = MAX(*reach, child->reach[side]);
        }
    }
}

static bool draw_h_tree(struct branch *tree, uint32_t count, const uint32_t *parents,
                        struct net_position *positions)
{
    static const struct net_position headings[] = {{0, 1}, {-1, 0}, {0, -1}, {1, 0}};
    for (uint32_t i = count; i-- > 0;) {
        if (tree[i].children > 3)
            return false;
        fit_children(tree, &tree[i]);
    }
    const float along = (float)(tree->reach[AHEAD] + tree->reach[BEHIND] + 1);
    const float across = (float)(tree->reach[LEFT] + tree->reach[RIGHT] + 1);
    const float height = MAX(MIN(along, across), MAX(along, across) / LAYOUT_ASPECT);
    if (height * height * LAYOUT_ASPECT > (float)count * MOST_CELLS_A_NODE)
        return false;
    tree->turn = along > across ? LEFT : AHEAD;
    positions[0] = (struct net_position){0, 0};
    for (uint32_t i = 1; i < count; i++) {
        tree[i].turn = (tree[i].turn + tree[parents[i]].turn) % 4;
        const struct net_position heading = headings[tree[i].turn];
        const float distance = (float)tree[i].distance;
        positions[i] =
            positions_sum(positions[parents[i]],
                          (struct net_position){heading.x * distance, heading.y * distance});
    }
    return true;
}

/* The layers, bent round the root. Each node gets the angle of its leaves. */
static bool draw_rings(struct branch *tree, uint32_t count, struct net_position *positions)
{
    const float leaf_angle = 2 * (float)M_PI / (float)tree->leaves;
    float gap = 2;
    bool is_wide = false;
    for (uint32_t i = 0; i < count; i++) {
        is_wide |= tree[i].children > 3;
        if (i > 0)
            gap = MAX(gap, 1.1F / ((float)(tree[i].depth * tree[i].leaves) * leaf_angle));
    }
    if (!is_wide || gap * (float)tree[count - 1].depth > MOST_RADIUS)
        return false;
    hang_in_layers(tree, count, gap, positions);
    for (uint32_t i = 0; i < count; i++) {
        const float angle = positions[i].x * leaf_angle, radius = positions[i].y;
        positions[i] = (struct net_position){radius * sinf(angle), -radius * cosf(angle)};
    }
    return true;
}

/* Each node comes between its largest branch and the others, which keeps most wires short. */
static void follow_curve(struct branch *tree, uint32_t count, struct net_position *positions)
{
    for (uint32_t i = 0; i < count; i++) {
        struct branch *children = &tree[tree[i].first_child], *largest = children;
        uint32_t next = tree[i].start;
        for (uint32_t c = 0; c < tree[i].children; c++)
            largest = children[c].size >= largest->size ? &children[c] : largest;
        for (uint32_t c = 0; c < tree[i].children; c++) {
            if (&children[c] == largest)
                continue;
            children[c].start = next;
            next += children[c].size;
        }
        positions[i] = positions_on_curve(next, count);
        if (tree[i].children > 0)
            largest->start = next + 1;
    }
}

bool positions_tree(struct net_position *positions, uint32_t count, const uint32_t *parents)
{
    struct branch *tree = calloc(count, sizeof *tree);
    if (!tree)
        return false;
    measure(tree, count, parents);
    if (tree->leaves == 1)
        positions_pipe(positions, count);
    else if (tree->children == count - 1 && tree->children > 3)
        positions_star(positions, count);
    else if (tree->leaves <= MOST_LAYERED_LEAVES && tree[count - 1].depth < MOST_LAYERS)
        hang_in_layers(tree, count, layer_height(tree, count), positions);
    else if (!draw_h_tree(tree, count, parents, positions) && !draw_rings(tree, count, positions))
        follow_curve(tree, count, positions);
    free(tree);
    return true;
}

bool positions_layers(struct net_position *positions, uint32_t count, const uint32_t *parents)
{
    struct branch *tree = calloc(count, sizeof *tree);
    if (!tree)
        return false;
    measure(tree, count, parents);
    hang_in_layers(tree, count, 1, positions);
    free(tree);
    return true;
}
