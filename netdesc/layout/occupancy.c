#include "netdesc/layout/occupancy.h"

#include "netdesc/layout/positions.h"

#include <math.h>
#include <stdlib.h>

#define ROOM 0.98F
#define SAME_PLACE 0.1F

enum { FURTHEST_BESIDE = 2 };

static uint32_t hash_of_square(struct net_position position, int right, int down)
{
    return hash_of_number(((uint64_t)((int64_t)floorf(position.x) + right) << 32) +
                          (uint64_t)((int64_t)floorf(position.y) + down));
}

static bool is_near_any(const struct crowd *crowd, uint32_t square, struct net_position position,
                        float distance)
{
    struct hash_search search = {.hash = square};
    for (uint32_t number; (number = hash_next(&crowd->squares, &search));) {
        const struct net_position gap =
            positions_difference(crowd->taken.items[number - 1], position);
        if (gap.x * gap.x + gap.y * gap.y < distance * distance)
            return true;
    }
    return false;
}

/* Nodes in one position are kept as one, or a pile of them would take quadratic time. */
bool crowd_add(struct crowd *crowd, struct net_position position)
{
    const uint32_t square = hash_of_square(position, 0, 0);
    crowd->least = crowd->taken.count ? positions_nearest(crowd->least, position) : position;
    crowd->most = crowd->taken.count ? positions_furthest(crowd->most, position) : position;
    return is_near_any(crowd, square, position, SAME_PLACE) ||
           (array_push(&crowd->taken, position) && hash_add(&crowd->squares, square));
}

bool crowd_has_room(const struct crowd *crowd, struct net_position position)
{
    static const int steps[] = {0, -1, 1};
    for (int i = 0; i < 9 && crowd->taken.count > 0; i++)
        if (is_near_any(crowd, hash_of_square(position, steps[i % 3], steps[i / 3]), position,
                        ROOM))
            return false;
    return true;
}

/* Beyond the nearest edge of the crowd, or in a gap on the way there. */
static struct net_position walk_out(const struct crowd *crowd, struct net_position position)
{
    const struct net_position before = positions_difference(position, crowd->least);
    const struct net_position after = positions_difference(crowd->most, position);
    const bool is_upright = MIN(before.y, after.y) <= MIN(before.x, after.x);
    const float sign = (is_upright ? before.y <= after.y : before.x <= after.x) ? -1 : 1;
    float *moving = is_upright ? &position.y : &position.x;
    float taken = *moving, stride = 1;
    for (*moving += sign; !crowd_has_room(crowd, position); *moving += sign * stride) {
        taken = *moving;
        stride *= 2;
    }
    while (stride > 1) {
        const float found = *moving;
        stride /= 2;
        *moving = taken + sign * stride;
        if (!crowd_has_room(crowd, position)) {
            taken = *moving;
            *moving = found;
        }
    }
    return position;
}

struct net_position crowd_find_room(const struct crowd *crowd, struct net_position wanted)
{
    if (crowd_has_room(crowd, wanted))
        return wanted;
    const struct net_position outward = {2 * wanted.x - crowd->least.x - crowd->most.x,
                                         2 * wanted.y - crowd->least.y - crowd->most.y};
    const float scale = 0.3F / MAX(hypotf(outward.x, outward.y), 1);
    struct net_position best = wanted;
    float least_cost = INFINITY;
    for (int y = -FURTHEST_BESIDE; y <= FURTHEST_BESIDE; y++) {
        for (int x = -FURTHEST_BESIDE; x <= FURTHEST_BESIDE; x++) {
            const struct net_position step = {(float)x, (float)y},
                                      position = positions_sum(wanted, step);
            const float cost =
                hypotf(step.x, step.y) - scale * (step.x * outward.x + step.y * outward.y);
            if (cost < least_cost && crowd_has_room(crowd, position)) {
                least_cost = cost;
                best = position;
            }
        }
    }
    return least_cost < INFINITY ? best : walk_out(crowd, wanted);
}

void crowd_free(struct crowd *crowd)
{
    free(crowd->taken.items);
    hash_free(&crowd->squares);
}
