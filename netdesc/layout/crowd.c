#include "netdesc/layout/crowd.h"

#include "base/random.h"
#include "netdesc/layout/positions.h"

#include <math.h>
#include <stdlib.h>

#define ROOM 0.98F
#define SAME_PLACE 0.1F

enum { FURTHEST_BESIDE = 2 };

static size_t first_slot(const struct crowd *crowd, struct net_position position, int right,
                         int down)
{
    uint64_t square = (uint64_t)((int64_t)floorf(position.x) + right) * 0x100000001U +
                      (uint64_t)((int64_t)floorf(position.y) + down) * 0x10001U;
    return (size_t)random_next(&square) & (crowd->slot_count - 1);
}

static bool is_within(struct net_position a, struct net_position b, float distance)
{
    const struct net_position gap = positions_difference(a, b);
    return gap.x * gap.x + gap.y * gap.y < distance * distance;
}

/* A heap of nodes in one position is kept as one, or each would have to pass all the others. */
static void insert(struct crowd *crowd, struct net_position position)
{
    size_t slot = first_slot(crowd, position, 0, 0);
    for (; !isnan(crowd->slots[slot].x); slot = (slot + 1) & (crowd->slot_count - 1))
        if (is_within(crowd->slots[slot], position, SAME_PLACE))
            return;
    crowd->slots[slot] = position;
    crowd->count++;
}

static bool grow(struct crowd *crowd)
{
    const struct crowd old = *crowd;
    const size_t slot_count = MAX(16, 2 * old.slot_count);
    struct net_position *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < slot_count; i++)
        slots[i].x = NAN;
    *crowd = (struct crowd){slots, 0, slot_count, old.least, old.most};
    for (size_t i = 0; i < old.slot_count; i++)
        if (!isnan(old.slots[i].x))
            insert(crowd, old.slots[i]);
    free(old.slots);
    return true;
}

bool crowd_add(struct crowd *crowd, struct net_position position)
{
    if (2 * crowd->count >= crowd->slot_count && !grow(crowd))
        return false;
    crowd->least = crowd->count ? positions_nearest(crowd->least, position) : position;
    crowd->most = crowd->count ? positions_furthest(crowd->most, position) : position;
    insert(crowd, position);
    return true;
}

bool crowd_has_room(const struct crowd *crowd, struct net_position position)
{
    static const int steps[] = {0, -1, 1};
    for (int i = 0; i < 9 && crowd->count > 0; i++)
        for (size_t slot = first_slot(crowd, position, steps[i % 3], steps[i / 3]);
             !isnan(crowd->slots[slot].x); slot = (slot + 1) & (crowd->slot_count - 1))
            if (is_within(crowd->slots[slot], position, ROOM))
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
    free(crowd->slots);
    *crowd = (struct crowd){0};
}
