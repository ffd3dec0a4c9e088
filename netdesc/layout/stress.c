/* Lays out any graph, starting from pivot MDS (multidimensional scaling). A small graph is then
 * refined by stress majorisation; a large one is spread evenly over a grid. */
#include "base/random.h"
#include "netdesc/layout/drawing.h"
#include "netdesc/layout/occupancy.h"
#include "netdesc/layout/positions.h"

#include <math.h>
#include <stdlib.h>

enum { PIVOTS = 16, POWER_STEPS = 60, FEWEST_ROUNDS = 20, MOST_ROUNDS = 300 };

#define PAIRS_TO_SPEND 5e7 /* on the whole net */
#define WIRE_LENGTH 1.5F

/* Fills `table` with each node's squared distances to the pivots, which lie far apart. */
static void measure(const struct drawing *drawing, float *table)
{
    const uint32_t count = drawing->graph->count;
    for (uint32_t k = 0, pivot = 0; k < PIVOTS; k++) {
        graph_search_all(drawing->graph, pivot, drawing->order, drawing->marks);
        for (uint32_t i = 0; i < count; i++) {
            const float distance = (float)drawing->marks[i];
            float *nearest = &drawing->scratch[i].x;
            table[i * PIVOTS + k] = distance * distance;
            *nearest = k == 0 ? distance : MIN(*nearest, distance);
        }
        for (uint32_t i = 0; i < count; i++)
            pivot = drawing->scratch[i].x > drawing->scratch[pivot].x ? i : pivot;
    }
}

/* Takes the means off the rows and the columns, and multiplies the table by its transpose. */
static void centre(float *table, uint32_t count, double products[PIVOTS][PIVOTS])
{
    double means[PIVOTS] = {0};
    for (uint32_t i = 0; i < count * PIVOTS; i++)
        means[i % PIVOTS] += (double)table[i] / count;
    for (float *row = table; row < table + count * PIVOTS; row += PIVOTS) {
        double mean = 0;
        for (int k = 0; k < PIVOTS; k++)
            mean += (row[k] - means[k]) / PIVOTS;
        for (int k = 0; k < PIVOTS; k++)
            row[k] = (float)(row[k] - means[k] - mean);
        for (int j = 0; j < PIVOTS; j++)
            for (int k = 0; k < PIVOTS; k++)
                products[j][k] += (double)row[j] * row[k];
    }
}

/* Finds the main eigenvector, and takes it out of the matrix so that the next can be found. */
static void take_eigenvector(double products[PIVOTS][PIVOTS], double axis[PIVOTS], uint64_t *seed)
{
    double length = 0;
    for (int k = 0; k < PIVOTS; k++)
        axis[k] = (double)random_below(seed, 1000);
    for (int step = 0; step < POWER_STEPS; step++) {
        double next[PIVOTS] = {0};
        length = 0;
        for (int j = 0; j < PIVOTS; j++) {
            for (int k = 0; k < PIVOTS; k++)
                next[j] += products[j][k] * axis[k];
            length = hypot(length, next[j]);
        }
        for (int k = 0; k < PIVOTS; k++)
            axis[k] = length > 0 ? next[k] / length : 0;
    }
    for (int j = 0; j < PIVOTS; j++)
        for (int k = 0; k < PIVOTS; k++)
            products[j][k] -= length * axis[j] * axis[k];
}

static bool project_by_pivots(const struct drawing *drawing)
{
    const uint32_t count = drawing->graph->count;
    float *table = calloc(count, PIVOTS * sizeof *table);
    double products[PIVOTS][PIVOTS] = {{0}}, across[PIVOTS], down[PIVOTS];
    uint64_t seed = 1;
    if (!table)
        return false;
    measure(drawing, table);
    centre(table, count, products);
    take_eigenvector(products, across, &seed);
    take_eigenvector(products, down, &seed);
    for (uint32_t i = 0; i < count; i++) {
        /* The jitter separates nodes that have the same distances to every pivot. */
        double x = (double)random_below(&seed, 1000) / 1e4,
               y = (double)random_below(&seed, 1000) / 1e4;
        for (uint32_t k = 0; k < PIVOTS; k++) {
            x += table[i * PIVOTS + k] * across[k];
            y += table[i * PIVOTS + k] * down[k];
        }
        drawing->positions[i] = (struct net_position){(float)x, (float)y};
    }
    free(table);
    return true;
}

/* Makes the mean wire WIRE_LENGTH long, and turns the picture so that most run level or upright. */
static void straighten(const struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    struct net_position *positions = drawing->positions;
    double total = 0, sines = 0, cosines = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        for (uint32_t n = 0; n < graph_degree(graph, i); n++) {
            const struct net_position wire =
                positions_difference(positions[graph_neighbour(graph, i, n)], positions[i]);
            const float angle = 4 * atan2f(wire.y, wire.x);
            total += hypotf(wire.x, wire.y);
            sines += sinf(angle);
            cosines += cosf(angle);
        }
    }
    const double ends = graph->starts[graph->count], scale = WIRE_LENGTH * ends / MAX(total, 1e-6);
    const double turn = hypot(sines, cosines) > ends / 10 ? atan2(sines, cosines) / 4 : 0;
    const float c = (float)(scale * cos(turn)), s = (float)(scale * sin(turn));
    for (uint32_t i = 0; i < graph->count; i++)
        positions[i] = (struct net_position){c * positions[i].x + s * positions[i].y,
                                             c * positions[i].y - s * positions[i].x};
}

/* The position of least stress for this node. Its nearest nodes in the graph weigh most. */
static struct net_position best_position(const struct net_position *positions, uint32_t count,
                                         uint32_t node, const uint32_t *distances)
{
    struct net_position sum = {0, 0};
    float weights = 0;
    for (uint32_t other = 0; other < count; other++) {
        if (other == node)
            continue;
        const struct net_position gap = positions_difference(positions[node], positions[other]);
        const float wanted = (float)distances[other] * WIRE_LENGTH, weight = 1 / (wanted * wanted);
        const float stretch = wanted / MAX(sqrtf(gap.x * gap.x + gap.y * gap.y), 1e-6F);
        sum.x += weight * (positions[other].x + stretch * gap.x);
        sum.y += weight * (positions[other].y + stretch * gap.y);
        weights += weight;
    }
    return (struct net_position){sum.x / weights, sum.y / weights};
}

static bool majorise(const struct drawing *drawing, uint32_t rounds)
{
    const uint32_t count = drawing->graph->count;
    uint32_t *distances = calloc(count, count * sizeof *distances);
    if (!distances)
        return false;
    for (uint32_t i = 0; i < count; i++)
        graph_search_all(drawing->graph, i, drawing->order, &distances[i * count]);
    for (uint32_t round = 0; round < rounds; round++)
        for (uint32_t i = 0; i < count; i++)
            drawing->positions[i] =
                best_position(drawing->positions, count, i, &distances[i * count]);
    free(distances);
    straighten(drawing);
    return true;
}

/* Enlarges a tight picture, up to twice, and moves the nodes that are still too close. */
static bool make_room(const struct drawing *drawing)
{
    const uint32_t count = drawing->graph->count;
    struct net_position *positions = drawing->positions;
    float closest = 1;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < i; j++)
            closest = fminf(
                closest, hypotf(positions[i].x - positions[j].x, positions[i].y - positions[j].y));
    closest = MAX(closest, 0.5F);
    struct occupancy grid = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        positions[i] = occupancy_find_room(
            &grid, (struct net_position){positions[i].x / closest, positions[i].y / closest});
        ok = occupancy_add(&grid, positions[i]);
    }
    occupancy_free(&grid);
    return ok;
}

struct ranked {
    float key;
    uint32_t node;
};

static int compare_ranked(const void *first, const void *second)
{
    const struct ranked *a = first, *b = second;
    return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->node, b->node);
}

/* Sorts into columns by x, and each column by y. A thin picture is folded along a curve instead. */
static bool spread_on_grid(const struct drawing *drawing)
{
    const uint32_t count = drawing->graph->count;
    struct net_position *positions = drawing->positions;
    struct ranked *ranks = calloc(count, sizeof *ranks);
    if (!ranks)
        return false;
    const struct net_position size = positions_to_origin(positions, count);
    const float aspect = (size.x + 1) / (size.y + 1);
    const uint32_t rows = (uint32_t)ceilf(sqrtf((float)count / aspect));
    const bool is_thin = aspect > 5 || aspect < 0.2F;
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = (struct ranked){is_thin && aspect < 1 ? positions[i].y : positions[i].x, i};
    array_qsort(ranks, count, sizeof *ranks, compare_ranked);
    for (uint32_t i = 0; i < count; i++)
        ranks[i].key = positions[ranks[i].node].y;
    for (uint32_t i = 0; !is_thin && i < count; i += rows)
        array_qsort(&ranks[i], MIN(rows, count - i), sizeof *ranks, compare_ranked);
    for (uint32_t i = 0; i < count; i++)
        positions[ranks[i].node] =
            is_thin ? positions_on_curve(i, count) : positions_cell(i / rows, i % rows);
    free(ranks);
    return true;
}

bool drawing_minimise_stress(const struct drawing *drawing)
{
    const double rounds = PAIRS_TO_SPEND / drawing->net_size / drawing->graph->count;
    if (!project_by_pivots(drawing))
        return false;
    straighten(drawing);
    if (rounds < FEWEST_ROUNDS)
        return spread_on_grid(drawing);
    return majorise(drawing, (uint32_t)MIN(rounds, MOST_ROUNDS)) && make_room(drawing);
}
