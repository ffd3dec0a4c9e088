/* The toolbar: icons in one run's header, or above the headers of two. */
#include "host/view/app/panels.h"
#include "host/view/widgets/button.h"

#define SIDE 30.0

static void stroke(struct icon icon, double x, double y, double to_x, double to_y)
{
    canvas_line(icon.canvas, (struct point){icon.centre.x + x, icon.centre.y + y},
                (struct point){icon.centre.x + to_x, icon.centre.y + to_y}, 1.5, icon.colour);
}

static struct box part(struct icon icon, double x, double y, double width, double height)
{
    return (struct box){icon.centre.x + x, icon.centre.y + y, width, height};
}

static void draw_folder(struct icon icon)
{
    canvas_outline(icon.canvas, part(icon, -8, -4, 16, 11), 2, 1.5, icon.colour);
    canvas_round(icon.canvas, part(icon, -8, -7, 8, 4), 1, icon.colour);
}

static void draw_magnifier(struct icon icon)
{
    canvas_outline(icon.canvas, part(icon, -7, -7, 12, 12), 6, 1.5, icon.colour);
    stroke(icon, 3, 3, 7, 7);
}

static void draw_rows(struct icon icon)
{
    canvas_round(icon.canvas, part(icon, -8, -6, 10, 3), 1, icon.colour);
    canvas_round(icon.canvas, part(icon, -4, -1, 12, 3), 1, icon.colour);
    canvas_round(icon.canvas, part(icon, -8, 4, 7, 3), 1, icon.colour);
}

static void draw_half_moon(struct icon icon)
{
    canvas_outline(icon.canvas, part(icon, -7, -7, 14, 14), 7, 1.5, icon.colour);
    const struct pixel_box clip = canvas_clip(icon.canvas, part(icon, 0, -7, 7, 14));
    canvas_round(icon.canvas, part(icon, -7, -7, 14, 14), 7, icon.colour);
    icon.canvas->clip = clip;
}

/* Arrowheads either side of a bar, which point away from it if `way` is 1. */
static void draw_stretch(struct icon icon)
{
    stroke(icon, 0, -6, 0, 6);
    for (int side = -1; side <= 1; side += 2)
        canvas_arrowhead(icon.canvas, (struct point){icon.centre.x + side * 6, icon.centre.y},
                         (struct point){side * icon.way, 0}, 7, icon.colour);
}

static const struct {
    const char *key, *name;
    void (*draw)(struct icon icon);
    double way;
} tools[] = {
    {"Ctrl+O", "Open a run", draw_folder, 0},
    {"/", "Find nodes by name", draw_magnifier, 0},
    {"t", "Show or hide the timeline", draw_rows, 0},
    {"Ctrl+T", "Light or dark", draw_half_moon, 0},
    {"(", "Measure efficiency over less time", draw_stretch, -1},
    {")", "Measure efficiency over more time", draw_stretch, 1},
};

enum { TOOL_COUNT = COUNT_OF(tools) };

static struct box face_of(struct box box, size_t tool)
{
    return box_around((struct point){box.x + SIDE * ((double)tool + 0.5), box_centre(box).y}, SIDE,
                      SIDE);
}

void toolbar_draw(struct view *view, struct canvas *canvas, struct box *rest)
{
    const struct box box = box_cut_right(rest, SIDE * TOOL_COUNT);
    const struct theme *theme = view->theme;
    for (size_t i = 0; i < TOOL_COUNT; i++) {
        const struct box face = face_of(box, i);
        const bool is_hovered = button_is_hovered(view, face);
        if (is_hovered) {
            canvas_round(canvas, face, 6, theme->hover);
            tooltip_add(&view->tooltip, tools[i].name, tools[i].key);
        }
        tools[i].draw((struct icon){canvas, box_centre(face), tools[i].way,
                                    is_hovered ? theme->text : theme->muted});
    }
}

void toolbar_on_pointer(void *state, struct box rest, struct pointer_event event)
{
    struct view *view = state;
    const struct box box = box_cut_right(&rest, SIDE * TOOL_COUNT);
    for (size_t i = 0; event.action == POINTER_PRESS && i < TOOL_COUNT; i++)
        if (box_holds(face_of(box, i), event.at))
            view->clicked_key = tools[i].key;
}
