#include "host/view/timeline/swatches.h"

#include "host/view/tasks.h"

#include <string.h>

#define SAMPLE 16.0
#define GAP 12.0
#define MORE_WIDTH 50.0

static void draw_diamond(struct canvas *canvas, struct point centre, double size, uint32_t colour)
{
    for (int side = -1; side <= 1; side += 2) {
        const struct point direction = {0, side};
        canvas_arrowhead(canvas, point_step(centre, direction, size / 2 - 0.3), direction, size,
                         colour);
    }
}

static void draw_unanswered(struct canvas *canvas, const struct theme *theme, struct box box)
{
    const struct point start = {box.x + 7, box_centre(box).y};
    const struct box line = {start.x, start.y - 1.5, box.width - 7, 3};
    canvas_fill(canvas, box_inset(line, 0, -1), theme->card);
    canvas_fill(canvas, line, theme->halted);
    canvas_round(canvas, box_around(start, 14, 14), 7, theme->card);
    canvas_round(canvas, box_around(start, 12, 12), 6, theme->halted);
    const uint32_t ink = theme_ink(theme, theme->halted);
    canvas_fill(canvas, (struct box){start.x - 1, start.y - 4, 2, 5}, ink);
    canvas_fill(canvas, (struct box){start.x - 1, start.y + 2, 2, 2}, ink);
}

void swatch_draw(struct canvas *canvas, const struct theme *theme, struct box box,
                 struct swatch swatch)
{
    switch (swatch.pattern) {
    case PATTERN_MARK:
        draw_diamond(canvas, box_centre(box), 8, theme->card);
        draw_diamond(canvas, box_centre(box), 5.5, swatch.colour);
        break;
    case PATTERN_UNANSWERED:
        draw_unanswered(canvas, theme, box);
        break;
    case PATTERN_STOPPED:
        canvas_fill(canvas, box_around(box_centre(box), box.width, 3), swatch.colour);
        break;
    case PATTERN_LOST_EVENTS:
        for (int dot = 0; dot * 4 < box.width; dot++)
            canvas_fill(canvas, (struct box){box.x + dot * 4, box_centre(box).y - 1, 2, 2},
                        swatch.colour);
        break;
    case PATTERN_UNKNOWN:
        canvas_fill(canvas, box, swatch.colour);
        canvas_hatch(canvas, box, theme->hatch);
        break;
    case PATTERN_OVERVIEW:
        canvas_fill(canvas, box, colour_mix(swatch.colour, theme->overview, 0.3));
        canvas_fill(canvas, (struct box){box.x, box.y, box.width, box.height < 8 ? 1 : 2},
                    theme->overview);
        break;
    case PATTERN_UNSPLIT:
        task_draw_unsplit(canvas, theme, box);
        break;
    default:
        canvas_fill(canvas, box, swatch.colour);
    }
}

static int compare(struct swatch a, struct swatch b)
{
    return a.pattern != b.pattern ? ORDER(a.pattern, b.pattern)
           : a.name == b.name     ? 0
                                  : strcmp(a.name, b.name);
}

void swatches_add(struct swatches *swatches, struct swatch swatch)
{
    size_t at = 0;
    while (at < swatches->count && compare(swatches->items[at], swatch) < 0)
        at++;
    if (swatches->count == SWATCHES_MOST ||
        (at < swatches->count && compare(swatches->items[at], swatch) == 0))
        return;
    memmove(&swatches->items[at + 1], &swatches->items[at],
            (swatches->count++ - at) * sizeof swatch);
    swatches->items[at] = swatch;
}

bool swatches_draw(const struct swatches *swatches, struct canvas *canvas,
                   const struct theme *theme, struct box row, struct box spare)
{
    const struct style style = STYLE(TEXT_SMALL, theme->muted);
    for (size_t i = 0; i < swatches->count; i++) {
        const struct swatch swatch = swatches->items[i];
        const double width = SAMPLE + 5 + label_width(canvas, style, swatch.name);
        if (width > row.width && spare.height > 0) {
            row = spare;
            spare.height = 0;
        }
        if (width + (i + 1 < swatches->count && spare.height == 0 ? GAP + MORE_WIDTH : 0) >
            row.width) {
            label_draw(canvas, row, style, phrase("%zu more", swatches->count - i).text);
            return false;
        }
        swatch_draw(canvas, theme,
                    box_cut_sample(&row, SAMPLE, swatch.pattern == PATTERN_PHASE ? 5 : 11), swatch);
        box_cut_left(&row, 5);
        label_flow(canvas, &row, style, GAP, swatch.name);
    }
    return true;
}
