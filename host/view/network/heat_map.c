#include "host/view/network/heat_map.h"

#include <stdlib.h>

#define SMALLEST_CELL 2.0

struct cell {
    float sum;
    uint32_t count;
    uint32_t conditions; /* a bit for each that is present */
    bool is_selected;
};

static uint32_t colour_of(const struct theme *theme, struct cell cell, bool is_on_stripe)
{
    if (cell.conditions >> CONDITION_HALTED & 1)
        return theme->halted;
    if (cell.conditions >> CONDITION_BLOCKED & 1)
        return is_on_stripe ? colour_mix(theme->blocked, theme->background, 0.3) : theme->blocked;
    if (cell.conditions >> CONDITION_UNKNOWN & 1)
        return is_on_stripe ? theme->hatch : theme->unknown;
    if (cell.count > 0)
        return theme_efficiency(theme, cell.sum / (float)cell.count);
    return cell.conditions ? theme->finished : COLOUR_NONE;
}

static void add_reading(struct cell *cell, struct reading reading)
{
    cell->conditions |= 1U << reading.condition;
    if (reading.condition != CONDITION_FINISHED && !isnan(reading.efficiency)) {
        cell->sum += reading.efficiency;
        cell->count++;
    }
}

/* The visible cells along one axis. */
struct extent {
    double start;
    int count;
};

static struct extent visible_cells(double start, double length, double side, double low,
                                   double high)
{
    const double first = MAX(floor((low - start) / side), 0);
    const double end = MIN(floor(length / side) + 1, ceil((high - start) / side));
    return (struct extent){start + first * side, (int)MAX(end - first, 0)};
}

void heat_map_draw(struct canvas *canvas, const struct theme *theme, const struct map *map,
                   const struct camera *camera, const struct reading *readings,
                   const bool *selected)
{
    /* A whole number of nodes to a cell, or a regular grid would show moiré. */
    const double scale = canvas->scale, half = camera->pitch / 2;
    const double side = camera->pitch * ceil(SMALLEST_CELL / scale / camera->pitch);
    const struct box all = map_screen_box(camera, map->bounds);
    const struct pixel_box clip = canvas->clip;
    const struct extent across =
        visible_cells(all.x - half, all.width + half, side, clip.left / scale, clip.right / scale);
    const struct extent down =
        visible_cells(all.y - half, all.height + half, side, clip.top / scale, clip.bottom / scale);
    const int width = across.count, height = down.count;
    if (width == 0 || height == 0)
        return;
    struct cell *cells = calloc((size_t)width * (size_t)height, sizeof *cells);
    uint32_t *colours = calloc((size_t)width * (size_t)height, sizeof *colours);
    for (uint32_t node = 0; cells && node < map->run->nodes.count; node++) {
        const struct point at = map_node_point(map, camera, node);
        const double x = (at.x - across.start) / side, y = (at.y - down.start) / side;
        if (x >= 0 && x < width && y >= 0 && y < height) {
            struct cell *cell = &cells[(int)y * width + (int)x];
            add_reading(cell, readings[node]);
            cell->is_selected |= !selected || selected[node];
        }
    }
    if (cells && colours) {
        for (int y = 0, i = 0; y < height; y++)
            for (int x = 0; x < width; x++, i++) {
                colours[i] = colour_of(theme, cells[i], (x + y) % 3 == 0);
                if (cells[i].conditions && !cells[i].is_selected)
                    colours[i] = colour_mix(colours[i], theme->background, 0.5);
            }
        canvas_image(canvas, (struct box){across.start, down.start, width * side, height * side},
                     (struct image){colours, width, height});
    }
    free(cells);
    free(colours);
}
