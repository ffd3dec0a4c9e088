#include "netdesc/layout/occupancy.h"

#include "netdesc/layout/positions.h"

#include <math.h>
#include <stdlib.h>

#define ROOM 0.98F
#define SAME_POSITION 0.1F

enum { FURTHEST_BESIDE = 2 };

static uint32_t hash_of_square(struct net_position position, int right, int down)
{
    return hash_of_number(((uint64_t)((int64_t)floorf(position.x) + right) << 32) +
                          (uint64_t)((int64_t)floorf(position.y) + down));
}

static bool is_near_any(const struct occupancy *grid, uint32_t square, struct net_position position,
                        float distance)
{
    struct hash_search search = {.hash = square};
    for (uint32_t number; (number = hash_next(&grid->squares, &search));) {
        const struct net_position gap =
            positions_difference(grid->taken.items[number - 1], position);
        if (gap.x * gap.x + gap.y * gap.y < distance * distance)
            return true;
    }
    return false;
}

/* Nodes in one position are kept as one, or a pile of them would take quadratic time. */
bool occupancy_add(struct occupancy *grid, struct net_position position)
{
    const uint32_t square = hash_of_square(position, 0, 0);
    grid->least = grid->taken.count ? positions_min(grid->least, position) : position;
    grid->most = grid->taken.count ? positions_max(grid->most, position) : position;
    return is_near_any(grid, square, position, SAME_POSITION) ||
           (array_push(&grid->taken, position) && hash_add(&grid->squares, square));
}

bool occupancy_has_room(const struct occupancy *grid, struct net_position position)
{
    static const int steps[] = {0, -1, 1};
    for (int i = 0; i < 9 && grid->taken.count > 0; i++)
        if (is_near_any(grid, hash_of_square(position, steps[i % 3], steps[i / 3]), position, ROOM))
            return false;
    return true;
}

/* A free position beyond the nearest edge of the occupied area, or in a gap on the way there. */
static struct net_position search_outwards(const struct occupancy *grid,
                                           struct net_position position)
{
    const struct net_position before = positions_difference(position, grid->least);
    const struct net_position after = positions_difference(grid->most, position);
    const bool is_upright = MIN(before.y, after.y) <= MIN(before.x, after.x);
    const float sign = (is_upright ? before.y <= after.y : before.x <= after.x) ? -1 : 1;
    float *moving = is_upright ? &position.y : &position.x;
    float taken = *moving, stride = 1;
    for (*moving += sign; !occupancy_has_room(grid, position); *moving += sign * stride) {
        taken = *moving;
        stride *= 2;
    }
    while (stride > 1) {
        const float found = *moving;
        stride /= 2;
        *moving = taken + sign * stride;
        if (!occupancy_has_room(grid, position)) {
            taken = *moving;
            *moving = found;
        }
    }
    return position;
}

struct net_position occupancy_find_room(const struct occupancy *grid, struct net_position wanted)
{
    if (occupancy_has_room(grid, wanted))
        return wanted;
    const struct net_position outward = {2 * wanted.x - grid->least.x - grid->most.x,
                                         2 * wanted.y - grid->least.y - grid->most.y};
    const float scale = 0.3F / MAX(hypotf(outward.x, outward.y), 1);
    struct net_position best = wanted;
    float least_cost = INFINITY;
    for (int y = -FURTHEST_BESIDE; y <= FURTHEST_BESIDE; y++) {
        for (int x = -FURTHEST_BESIDE; x <= FURTHEST_BESIDE; x++) {
            const struct net_position step = {(float)x, (float)y},
                                      position = positions_sum(wanted, step);
            const float cost =
                hypotf(step.x, step.y) - scale * (step.x * outward.x + step.y * outward.y);
            if (cost < least_cost && occupancy_has_room(grid, position)) {
                least_cost = cost;
                best = position;
            }
        }
    }
    return least_cost < INFINITY ? best : search_outwards(grid, wanted);
}

void occupancy_free(struct occupancy *grid)
{
    free(grid->taken.items);
    hash_free(&grid->squares);
}
