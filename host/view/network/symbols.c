#include "host/view/network/symbols.h"

#include "base/units.h"

/* The least sizes at which each detail can be read. */
#define MARK_FROM 9.0
#define NUMBER_FROM 22.0
#define NAME_FROM 44.0
#define CUT_NAME_FROM 64.0
#define ARROW_FROM 3.5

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

static void draw_dots(struct canvas *canvas, struct half_wire half, double thickness,
                      uint32_t colour)
{
    const double length = point_distance(half.start, half.end);
    const struct point direction = point_direction(half.start, half.end);
    const int dots = (int)CLAMP(round(length / (thickness * 3)), 1, 200);
    for (int i = 0; i < dots; i++) {
        const struct point dot = point_step(half.start, direction, length * (i + 0.5) / dots);
        canvas_line(canvas, dot, dot, thickness * 1.2, colour);
    }
}

static struct half_wire shifted(struct half_wire half, double distance)
{
    const struct point side = point_turn(point_direction(half.start, half.end));
    return (struct half_wire){point_step(half.start, side, distance),
                              point_step(half.end, side, distance)};
}

/* A solid arrow leaves the sender; an open one points at the receiver; a transfer joins them. */
static void draw_flow(struct canvas *canvas, const struct theme *theme, struct half_wire sender,
                      struct half_wire receiver, enum flow flow, double size)
{
    const double thickness = CLAMP(size * 0.24, 1.4, 3);
    const struct point out = point_direction(sender.start, sender.end);
    const struct point in = point_direction(receiver.end, receiver.start);
    const bool has_arrow = size >= ARROW_FROM;
    if (flow == FLOW_TRANSFERRING) {
        canvas_line(canvas, sender.start, sender.end, thickness, theme->transferring);
        canvas_line(canvas, receiver.start, receiver.end, thickness, theme->transferring);
        for (int i = 0; has_arrow && i < 2; i++)
            canvas_arrowhead(canvas, i ? receiver.end : sender.end, i ? in : out, size * 1.15,
                             theme->transferring);
    } else if (flow == FLOW_SENDING) {
        const struct point head = point_step(sender.end, out, has_arrow ? -size * 0.3 : 0);
        canvas_line(canvas, sender.start, head, thickness, theme->sending);
        if (has_arrow)
            canvas_arrowhead(canvas, head, out, size, theme->sending);
    } else if (flow == FLOW_RECEIVING) {
        const struct point tip = point_step(receiver.start, in, -thickness);
        const struct point back = point_step(tip, in, -size * 0.5);
        canvas_line(canvas, receiver.end, tip, thickness * 0.75, theme->receiving);
        for (int side = -1; has_arrow && side <= 1; side += 2)
            canvas_line(canvas, tip, point_step(back, point_turn(in), side * size * 0.45),
                        thickness * 0.75, theme->receiving);
    }
}

void symbol_wire(struct canvas *canvas, const struct theme *theme, const struct half_wire halves[2],
                 const enum flow flows[2], double size)
{
    const double thickness = CLAMP(size * 0.18, 1, 2);
    const bool is_unknown = flows[0] == FLOW_UNKNOWN || flows[1] == FLOW_UNKNOWN;
    const bool is_two_way = !is_unknown && flows[0] != FLOW_QUIET && flows[1] != FLOW_QUIET;
    for (int i = 0; i < 2; i++) {
        if (is_unknown)
            draw_dots(canvas, halves[i], thickness, theme->hatch);
        else
            canvas_line(canvas, halves[i].start, halves[i].end, thickness, theme->wire);
    }
    const double lane = is_two_way ? size * 0.6 : 0;
    for (int i = 0; i < 2; i++)
        draw_flow(canvas, theme, shifted(halves[i], lane), shifted(halves[1 - i], -lane), flows[i],
                  size);
}
