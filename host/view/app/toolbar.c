#include "host/view/app/toolbar.h"

#include "host/view/app/keys.h"

#define SIDE 30.0

struct pen {
    struct canvas *canvas;
    struct point centre;
    uint32_t colour;
};

static void stroke(struct pen pen, double x, double y, double to_x, double to_y)
{
    canvas_line(pen.canvas, (struct point){pen.centre.x + x, pen.centre.y + y},
                (struct point){pen.centre.x + to_x, pen.centre.y + to_y}, 1.5, pen.colour);
}

static struct box part(struct pen pen, double x, double y, double width, double height)
{
    return (struct box){pen.centre.x + x, pen.centre.y + y, width, height};
}

static void draw_folder(struct pen pen)
{
    canvas_outline(pen.canvas, part(pen, -8, -4, 16, 11), 2, 1.5, pen.colour);
    canvas_round(pen.canvas, part(pen, -8, -7, 8, 4), 1, pen.colour);
}

static void draw_magnifier(struct pen pen)
{
    canvas_outline(pen.canvas, part(pen, -7, -7, 12, 12), 6, 1.5, pen.colour);
    stroke(pen, 3, 3, 7, 7);
}

static void draw_rows(struct pen pen)
{
    canvas_round(pen.canvas, part(pen, -8, -6, 10, 3), 1, pen.colour);
    canvas_round(pen.canvas, part(pen, -4, -1, 12, 3), 1, pen.colour);
    canvas_round(pen.canvas, part(pen, -8, 4, 7, 3), 1, pen.colour);
}

static void draw_half_moon(struct pen pen)
{
    canvas_outline(pen.canvas, part(pen, -7, -7, 14, 14), 7, 1.5, pen.colour);
    const struct pixel_box clip = canvas_clip(pen.canvas, part(pen, 0, -7, 7, 14));
    canvas_round(pen.canvas, part(pen, -7, -7, 14, 14), 7, pen.colour);
    pen.canvas->clip = clip;
}

/* Arrowheads either side of a bar, which point away from it if `way` is 1. */
static void draw_stretch(struct pen pen, double way)
{
    stroke(pen, 0, -6, 0, 6);
    for (int side = -1; side <= 1; side += 2)
        canvas_arrowhead(pen.canvas, (struct point){pen.centre.x + side * 6, pen.centre.y},
                         (struct point){side * way, 0}, 7, pen.colour);
}

static void draw_shorter(struct pen pen)
{
    draw_stretch(pen, -1);
}

static void draw_longer(struct pen pen)
{
    draw_stretch(pen, 1);
}

static const struct {
    const char *key, *name;
    void (*draw)(struct pen pen);
} tools[] = {
    {"Ctrl+O", "Open a run", draw_folder},
    {"/", "Find nodes by name", draw_magnifier},
    {"t", "Show or hide the timeline", draw_rows},
    {"Ctrl+T", "Light or dark", draw_half_moon},
    {"(", "Measure efficiency over less time", draw_shorter},
    {")", "Measure efficiency over more time", draw_longer},
};

static struct box face_of(struct box box, size_t tool)
{
    return box_around((struct point){box.x + SIDE * ((double)tool + 0.5), box_centre(box).y}, SIDE,
                      SIDE);
}

struct box toolbar_cut(struct box *rest)
{
    const size_t count = COUNT_OF(tools);
    return box_cut_right(rest, SIDE * (double)count);
}

void toolbar_draw(struct view *view, struct canvas *canvas, struct box box)
{
    const struct theme *theme = view->theme;
    const bool has_pointer = view->hovered && !view->hovered->is_overlay;
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const struct box face = face_of(box, i);
        const bool is_hovered = has_pointer && box_holds(face, view->pointer);
        if (is_hovered) {
            canvas_round(canvas, face, 6, theme->hover);
            tooltip_add(&view->tooltip, tools[i].name, tools[i].key);
        }
        tools[i].draw(
            (struct pen){canvas, box_centre(face), is_hovered ? theme->text : theme->muted});
    }
}

void toolbar_on_pointer(struct view *view, struct box box, struct pointer_event event)
{
    for (size_t i = 0; event.action == POINTER_PRESS && i < COUNT_OF(tools); i++)
        if (box_holds(face_of(box, i), event.at))
            keys_press(view, tools[i].key);
}
