/* Tries lines beside some of a bus's nodes, both across and down, and takes the one that has the
 * shortest stubs and crosses least. Lengths here are in spacings. */
#include "host/view/network/bars.h"

#include <stdlib.h>

enum { MOST_TRIED = 6, OBSTACLE_BUDGET = 1 << 17 };

#define CLEARANCE 0.45 /* from a node's centre, for a line that passes it */
#define ROOMY_STUB 0.8
#define OVERHANG 0.35

#define COST_OF_CROSSING 1000.0
#define COST_OF_BEND 0.7
#define COST_OF_CRAMPING 3.0
#define COST_OF_RUNNING_DOWN 0.01

struct placer {
    struct bars *bars;
    const struct run *run;
    const struct point *positions;
    double spacing;
    bool avoids_obstacles; /* a large network cannot afford to look for them */
    size_t bus;
};

struct line {
    bool runs_down;
    double level;
};

/* In the line's own terms, x runs along it and y across. */
static struct point to_line(const struct placer *placer, struct line line, struct point point)
{
    const struct point turned = line.runs_down ? (struct point){point.y, point.x} : point;
    return (struct point){turned.x / placer->spacing, turned.y / placer->spacing};
}

static struct point to_map(const struct placer *placer, struct line line, double x, double y)
{
    const struct point point = line.runs_down ? (struct point){y, x} : (struct point){x, y};
    return point_step((struct point){0, 0}, point, placer->spacing);
}

static size_t count_nodes_near(const struct placer *placer, struct line line, struct box box)
{
    box = box_inset(box, -CLEARANCE, -CLEARANCE);
    size_t count = 0;
    for (size_t node = 0; placer->avoids_obstacles && node < placer->run->nodes.count; node++)
        count += box_holds(box, to_line(placer, line, placer->positions[node]));
    return count;
}

static size_t count_bars_along(const struct placer *placer, struct line line, double low,
                               double high)
{
    size_t count = 0;
    for (size_t bus = 0; placer->avoids_obstacles && bus < placer->bus; bus++) {
        const struct point start = to_line(placer, line, placer->bars->items[bus].start);
        const struct point end = to_line(placer, line, placer->bars->items[bus].end);
        count += fabs(start.y - line.level) < 0.2 && fabs(end.y - line.level) < 0.2 &&
                 start.x < high + 1 && end.x > low - 1;
    }
    return count;
}

/* Puts the bus on that line, and gives what that costs. */
static double lay(const struct placer *placer, struct line line)
{
    const struct net_bus *bus = &placer->run->buses.items[placer->bus];
    double low = INFINITY, high = -INFINITY, cost = line.runs_down * COST_OF_RUNNING_DOWN;
    for (size_t i = bus->first_end; i < bus->first_end + bus->end_count; i++) {
        const struct point at =
            to_line(placer, line, placer->positions[placer->run->bus_ends.items[i].node]);
        const double length = fabs(line.level - at.y);
        const bool bends =
            placer->avoids_obstacles
                ? count_nodes_near(placer, line,
                                   box_between(at, (struct point){at.x, line.level})) > 1
                : length > 1;
        const double x = at.x + (bends ? 0.5 : 0);
        const double y = bends ? at.y + copysign(MIN(length, 0.5), line.level - at.y) : line.level;
        placer->bars->stubs[i] =
            (struct stub){to_map(placer, line, x, y), to_map(placer, line, x, line.level)};
        low = MIN(low, x), high = MAX(high, x);
        cost += length + bends * COST_OF_BEND + COST_OF_CRAMPING * fmax(ROOMY_STUB - length, 0) +
                (length < CLEARANCE) * COST_OF_CROSSING;
    }
    placer->bars->items[placer->bus] =
        (struct bar){to_map(placer, line, low - OVERHANG, line.level),
                     to_map(placer, line, high + OVERHANG, line.level)};
    const struct box bar = {low, line.level, high - low, 0};
    return cost + COST_OF_CROSSING * (double)(count_nodes_near(placer, line, bar) +
                                              count_bars_along(placer, line, low, high));
}

static void place(const struct placer *placer)
{
    static const double offsets[] = {1, -1, ROOMY_STUB, -ROOMY_STUB, 0.5, -0.5, 1.3, -1.3};
    const struct net_bus *bus = &placer->run->buses.items[placer->bus];
    const size_t tried = MIN(bus->end_count, MOST_TRIED);
    struct line best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < 2 * tried; i++) {
        const size_t member = i / 2 * (bus->end_count - 1) / MAX(tried - 1, 1);
        struct line line = {.runs_down = i % 2};
        const struct point at =
            to_line(placer, line, placer->positions[run_bus_ends(placer->run, bus)[member].node]);
        for (size_t j = 0; j < COUNT_OF(offsets); j++) {
            line.level = at.y + offsets[j];
            const double cost = lay(placer, line);
            if (cost < least - 1e-6)
                least = cost, best = line;
        }
    }
    lay(placer, best);
}

bool bars_place(struct bars *bars, const struct run *run, const struct point *positions,
                double spacing)
{
    *bars = (struct bars){calloc(run->buses.count + 1, sizeof *bars->items),
                          calloc(run->bus_ends.count + 1, sizeof *bars->stubs)};
    if (!bars->items || !bars->stubs)
        return false;
    struct placer placer = {bars, run, positions, spacing,
                            .avoids_obstacles =
                                run->bus_ends.count * run->nodes.count <= OBSTACLE_BUDGET};
    for (; placer.bus < run->buses.count; placer.bus++)
        place(&placer);
    return true;
}

void bars_free(struct bars *bars)
{
    free(bars->items);
    free(bars->stubs);
}
