#include "host/view/widgets/node_symbol.h"

#include "base/units.h"

/* The least sizes at which each detail can be read. */
#define MARK_FROM 9.0
#define NUMBER_FROM 22.0
#define NAME_FROM 44.0
#define CUT_NAME_FROM 64.0

uint32_t symbol_colour(const struct theme *theme, struct reading reading)
{
    if (reading.condition == CONDITION_FINISHED)
        return theme->finished;
    if (reading.condition == CONDITION_HALTED)
        return theme->halted;
    return isnan(reading.efficiency) ? theme->unknown : theme_efficiency(theme, reading.efficiency);
}

static double corner_of(struct box box)
{
    return MIN(box.width * 0.18, 12);
}

/* A tick, a cross or two bars, so that colour is never the only sign. */
static void draw_mark(struct canvas *canvas, struct box box, enum condition condition, uint32_t ink)
{
    static const struct point strokes[CONDITION_COUNT][4] = {
        [CONDITION_FINISHED] = {{-1, 0.1}, {-0.3, 0.8}, {-0.3, 0.8}, {1, -0.7}},
        [CONDITION_HALTED] = {{-0.8, -0.8}, {0.8, 0.8}, {-0.8, 0.8}, {0.8, -0.8}},
        [CONDITION_BLOCKED] = {{-0.5, -0.8}, {-0.5, 0.8}, {0.5, -0.8}, {0.5, 0.8}},
    };
    const double reach = MIN(box.height * 0.24, 10);
    for (int i = 0; i < 4; i += 2)
        canvas_line(canvas, point_step(box_centre(box), strokes[condition][i], reach),
                    point_step(box_centre(box), strokes[condition][i + 1], reach),
                    MAX(reach * 0.36, 1.4), ink);
}

static void draw_value(struct canvas *canvas, struct box box, double efficiency, uint32_t ink)
{
    const struct style style = STYLE(CLAMP(round(box.width * 0.19), 10, 19), ink,
                                     .align = ALIGN_CENTRE, .is_bold = box.width >= NAME_FROM);
    label_draw(canvas, box, style,
               box.width >= 60   ? format_percent(efficiency).text
               : box.width >= 36 ? phrase("%.0f%%", efficiency * 100).text
                                 : phrase("%.0f", efficiency * 100).text);
}

static struct style name_style(double size, uint32_t ink)
{
    return STYLE(CLAMP(round(size * 0.15), 9, 14), ink, .align = ALIGN_CENTRE);
}

bool symbol_has_room_for(const struct canvas *canvas, double size, const char *name)
{
    return size >= CUT_NAME_FROM ||
           (size >= NAME_FROM && label_width(canvas, name_style(size, 0), name) <= size - 4);
}

void symbol_node(struct canvas *canvas, const struct theme *theme, struct box box,
                 struct reading reading, const char *name)
{
    const uint32_t colour = symbol_colour(theme, reading), ink = theme_ink(theme, colour);
    const double size = box.width, corner = corner_of(box);
    canvas_round(canvas, box, corner, colour);
    if (colour == theme->unknown) {
        canvas_hatch(canvas, box_inset(box, corner * 0.3, corner * 0.3), theme->hatch);
        canvas_outline(canvas, box, corner, 1, theme->hatch);
    }
    if (reading.condition == CONDITION_BLOCKED)
        canvas_outline(canvas, box, corner, CLAMP(size * 0.06, 1.5, 3), theme->blocked);
    if (name) {
        box = box_inset(box, 2, size * 0.16);
        label_draw(canvas, box_cut_top(&box, size * 0.28), name_style(size, ink), name);
    }
    if (reading.condition == CONDITION_LIVE && size >= NUMBER_FROM)
        draw_value(canvas, box, reading.efficiency, ink);
    if (reading.condition != CONDITION_LIVE && reading.condition != CONDITION_UNKNOWN &&
        size >= MARK_FROM)
        draw_mark(canvas, box, reading.condition, ink);
}

void symbol_ring(struct canvas *canvas, const struct theme *theme, struct box box, double thickness,
                 uint32_t colour)
{
    const double gap = thickness + 2;
    /* A small ring lies on other nodes, and needs a rim to show on any colour. */
    if (box.width < MARK_FROM)
        canvas_outline(canvas, box_inset(box, -gap - 1, -gap - 1), corner_of(box) + gap + 1,
                       thickness + 2, theme->background);
    canvas_outline(canvas, box_inset(box, -gap, -gap), corner_of(box) + gap, thickness, colour);
}

struct box symbol_host_box(struct box node, struct point side, double extra)
{
    const struct point end =
        point_step(box_centre(node), side, node.width / 2 + CLAMP(node.width * 0.2, 5, 16) + extra);
    return box_around((struct point){end.x + side.x * (SYMBOL_HOST_WIDTH / 2 - 2),
                                     end.y + side.y * (SYMBOL_HOST_HEIGHT / 2 - 2)},
                      SYMBOL_HOST_WIDTH, SYMBOL_HOST_HEIGHT);
}

void symbol_host(struct canvas *canvas, const struct theme *theme, struct box node,
                 struct point side, struct box tag)
{
    const double rounding = side.x != 0 && side.y != 0 ? corner_of(node) * 0.3 : 0;
    const struct point end = {box_centre(tag).x - side.x * (tag.width / 2 - 2),
                              box_centre(tag).y - side.y * (tag.height / 2 - 2)};
    canvas_line(canvas, point_step(box_centre(node), side, node.width / 2 - rounding), end, 1.5,
                theme->muted);
    canvas_round(canvas, tag, 4, theme->card);
    canvas_outline(canvas, tag, 4, 1, theme->muted);
    label_draw(canvas, tag, STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_CENTRE), "host");
}
