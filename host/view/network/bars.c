/* Tries lines beside some of a bus's nodes, both across and down, and takes the one that has the
 * shortest stubs and crosses least. Lengths here are in spacings. */
#include "host/view/network/bars.h"

#include <stdlib.h>

enum { MOST_TRIED = 6, OBSTACLE_BUDGET = 1 << 17 };

#define CLEARANCE 0.45 /* from a node's centre, for a line that passes it */
#define ROOMY_STUB 0.8
#define BAR_GAP 0.35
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
        count += fabs(start.y - line.level) < BAR_GAP && fabs(end.y - line.level) < BAR_GAP &&
                 MIN(start.x, end.x) < high + 1 && MAX(start.x, end.x) > low - 1;
    }
    return count;
}

/* Where a wire or an earlier bus's stub leads from the node; the node's own place if neither. */
static struct point heading_of(const struct placer *placer, struct net_end end)
{
    const struct run *run = placer->run;
    const uint32_t far = run_far_end(run, end.node, end.link).node;
    const struct net_bus *bus = run_bus_on(run, end.node, end.link);
    for (size_t i = 0; bus && bus < &run->buses.items[placer->bus] && i < bus->end_count; i++)
        if (run_bus_ends(run, bus)[i].node == end.node)
            return placer->bars->stubs[bus->first_end + i].bend;
    return placer->positions[far != NET_NONE ? far : end.node];
}

/* Whether a straight stub from `at` would pass through a node, or hide another link. */
static bool is_in_the_way(const struct placer *placer, struct line line, struct net_end end,
                          struct point at)
{
    for_each_link (link, run_links_in_use(placer->run, end.node)) {
        const struct point to =
            to_line(placer, line, heading_of(placer, (struct net_end){end.node, link}));
        if ((to.y - at.y) * (line.level - at.y) > 0 && fabs(to.x - at.x) < 0.1 * fabs(to.y - at.y))
            return true;
    }
    return count_nodes_near(placer, line, box_between(at, (struct point){at.x, line.level})) > 1;
}

/* How far aside a bent stub runs. A node's own stubs take turns in two lanes. */
static double gutter_of(const struct placer *placer, struct net_end end)
{
    const uint32_t on_buses = link_index_used(&placer->run->links, end.node, LINK_BUS);
    return __builtin_parity(on_buses & ((1U << end.link) - 1)) ? 0.54 : 0.46;
}

/* Puts the bus on that line, and gives what that costs. */
static double lay(const struct placer *placer, struct line line)
{
    const struct net_bus *bus = &placer->run->buses.items[placer->bus];
    double low = INFINITY, high = -INFINITY, cost = line.runs_down * COST_OF_RUNNING_DOWN;
    for (size_t i = bus->first_end; i < bus->first_end + bus->end_count; i++) {
        const struct net_end end = placer->run->bus_ends.items[i];
        const struct point at = to_line(placer, line, placer->positions[end.node]);
        const double length = fabs(line.level - at.y);
        const bool bends =
            placer->avoids_obstacles ? is_in_the_way(placer, line, end, at) : length > 1;
        const double x = at.x + (bends ? gutter_of(placer, end) : 0);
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

/* What a name would hide there: nodes, or else their stubs. */
static size_t count_hidden(const struct placer *placer, struct line line, double x)
{
    return 4 * count_nodes_near(placer, line, (struct box){x - 0.5, line.level, 1, 0}) +
           count_nodes_near(placer, line, (struct box){x - 0.5, line.level - 1, 1, 2});
}

/* The name needs more room than the host's tag. */
static void face_free_side(const struct placer *placer, struct line line)
{
    struct bar *bar = &placer->bars->items[placer->bus];
    if (count_hidden(placer, line, to_line(placer, line, bar->start).x - 1) <
        count_hidden(placer, line, to_line(placer, line, bar->end).x + 1))
        *bar = (struct bar){bar->end, bar->start};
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
    face_free_side(placer, best);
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
