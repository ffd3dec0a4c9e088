#include "netdesc/layout/positions.h"

#include <math.h>

enum { LONGEST_LINE = 12, LARGEST_CIRCLE = 48 };

uint32_t positions_columns(uint32_t count)
{
    const uint32_t side = (uint32_t)lroundf(sqrtf((float)count));
    return side * side == count ? MAX(side, 1)
                                : (uint32_t)ceilf(sqrtf((float)count * LAYOUT_ASPECT));
}

void positions_pipe(struct net_position *positions, uint32_t count)
{
    const uint32_t columns = count <= LONGEST_LINE ? LONGEST_LINE : positions_columns(count);
    for (uint32_t i = 0; i < count; i++)
        positions[i] =
            positions_cell(i / columns % 2 ? columns - 1 - i % columns : i % columns, i / columns);
}

/* Runs along the top, and back through the teeth of a comb. An odd node goes at the last one's
 * tip. */
static void fold_ring(struct net_position *positions, uint32_t count)
{
    const uint32_t teeth = (positions_columns(count) + 1) / 2, rungs = count / 2 - teeth;
    for (uint32_t x = 0; x < 2 * teeth; x++)
        *positions++ = positions_cell(x, 0);
    for (uint32_t tooth = teeth; tooth-- > 0;) {
        const uint32_t length = rungs / teeth + (tooth < rungs % teeth);
        for (uint32_t y = 1; y <= length; y++)
            *positions++ = positions_cell(2 * tooth + 1, y);
        if (tooth == 0 && count % 2)
            *positions++ = (struct net_position){0.5F, (float)length + 0.875F};
        for (uint32_t y = length; y > 0; y--)
            *positions++ = positions_cell(2 * tooth, y);
    }
}

void positions_ring(struct net_position *positions, uint32_t count)
{
    if (count < 3) {
        positions_pipe(positions, count);
    } else if (count > LARGEST_CIRCLE) {
        fold_ring(positions, count);
    } else {
        const double step = 2 * M_PI / count, radius = 0.5 / sin(step / 2);
        for (uint32_t i = 0; i < count; i++) {
            const double angle = step * (i - 0.5); /* clockwise, with the first wire on top */
            positions[i] =
                (struct net_position){(float)(round(radius * sin(angle) * 1024) / 1024),
                                      (float)(round(-radius * cos(angle) * 1024) / 1024)};
        }
    }
}

static uint32_t from_gray_code(uint32_t code)
{
    for (uint32_t shift = 1; shift < 32; shift *= 2)
        code ^= code >> shift;
    return code;
}

struct net_position positions_flat_corner(uint32_t label, uint32_t count)
{
    uint32_t columns = 1;
    while (columns * columns < count)
        columns *= 2;
    return positions_cell(from_gray_code(label % columns), from_gray_code(label / columns));
}

struct net_position positions_cube_corner(uint32_t label, uint32_t count)
{
    static const struct net_position axes[3][4] = {
        {{1, 0}, {0, 1}},
        {{2, 0}, {0, 2}, {0.875F, -0.625F}},
        {{2.5F, 0}, {0, 2.5F}, {1.75F, 1.75F}, {-1.75F, 1.75F}}};
    if (count > 16)
        return positions_flat_corner(label, count);
    struct net_position position = {0, 0};
    for (uint32_t bit = 0; bit < 4; bit++)
        if (label >> bit & 1)
            position = positions_sum(position, axes[count / 8][bit]);
    return position;
}

/* Hilbert's curve, turned so that a half-filled square is wide and not tall. */
struct net_position positions_on_curve(uint32_t index, uint32_t count)
{
    uint32_t x = 0, y = 0;
    for (uint32_t side = 1; side * side < count; side *= 2, index /= 4) {
        const uint32_t quarter = index % 4, old_x = x, old_y = y;
        x = quarter == 0 ? old_y : quarter == 3 ? 2 * side - 1 - old_y : old_x + quarter / 2 * side;
        y = quarter == 0 ? old_x : quarter == 3 ? side - 1 - old_x : old_y + side;
    }
    return positions_cell(y, x);
}

struct net_position positions_to_origin(struct net_position *positions, uint32_t count)
{
    struct net_position least = positions[0], most = {0, 0};
    for (uint32_t i = 0; i < count; i++)
        least = positions_min(least, positions[i]);
    for (uint32_t i = 0; i < count; i++) {
        positions[i] = positions_difference(positions[i], least);
        most = positions_max(most, positions[i]);
    }
    return most;
}

/* Shelf packing into rows of that width. Gives the total size, and moves the blocks if asked. */
static struct net_position shelve(struct net_position *blocks, size_t count, float width,
                                  bool moves)
{
    struct net_position next = {0, 0}, whole = {0, 0};
    for (size_t i = 0; i < count; i++) {
        const struct net_position size = {ceilf(blocks[i].x), ceilf(blocks[i].y)};
        if (next.x > 0 && next.x + size.x > width)
            next = (struct net_position){0, whole.y + LAYOUT_GAP};
        whole = positions_max(whole, positions_sum(next, size));
        if (moves)
            blocks[i] = next;
        next.x += size.x + LAYOUT_GAP;
    }
    return whole;
}

void positions_pack(struct net_position *blocks, size_t count)
{
    const float longest = shelve(blocks, count, INFINITY, false).x;
    float best_width = longest, best_span = INFINITY;
    for (int step = 0; step < 128 && longest >= powf(1.125F, (float)step); step++) {
        const float width = longest / powf(1.125F, (float)step);
        const struct net_position whole = shelve(blocks, count, width, false);
        const float span = MAX(whole.x + 1, (whole.y + 1) * LAYOUT_ASPECT);
        if (span < best_span) {
            best_span = span;
            best_width = width;
        }
    }
    shelve(blocks, count, best_width, true);
}
