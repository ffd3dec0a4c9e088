/* Lists the keys and the mouse gestures, in columns over everything else. */
#include "host/view/app/keys.h"
#include "host/view/app/panels.h"

#define MOST_LINE_HEIGHT 24.0
#define MOST_COLUMN_WIDTH 440.0
#define LEAST_COLUMN_WIDTH 370.0
#define PADDING 12.0

static const struct binding gestures[] = {
    {.key = "", .help = "Mouse"},
    {.key = "Click", .help = "Select a node; seek in the graph or the strip"},
    {.key = "Ctrl+click", .help = "Select one more node"},
    {.key = "Drag", .help = "Select a box of nodes; mark time in the timeline"},
    {.key = "Wheel", .help = "Zoom the network, time, or the graph's % axis"},
    {.key = "Right-drag", .help = "Pan"},
    {.key = "Shift+drag"},
    {.key = "Drag", .help = "Move or resize the strip's window"},
    {.key = "Double-click", .help = "Fit the strip's window or the % axis"},
    {0},
};

/* Lines fill one column after another. */
struct columns {
    struct box box;
    int columns, rows, next;
};

static struct box claim(void *state, struct box *rest)
{
    const struct screen *screen = state;
    return box_cut_top(rest, screen->settings.shows_help ? rest->height : 0);
}

/* No column ends with a group's title. */
static struct box next_line(struct columns *layout, const struct binding *binding)
{
    layout->next += !*binding->key && layout->next % layout->rows == layout->rows - 1;
    const int column = layout->next / layout->rows, row = layout->next++ % layout->rows;
    const double width = layout->box.width / layout->columns,
                 height = layout->box.height / layout->rows;
    return box_inset(
        (struct box){layout->box.x + column * width, layout->box.y + row * height, width, height},
        10, 0);
}

static void draw_key(const struct theme *theme, struct canvas *canvas, struct box *row,
                     const char *key, double size)
{
    const struct style style = STYLE(size, theme->text, .align = ALIGN_CENTRE);
    const double width = MAX(label_width(canvas, style, key) + 8, 20);
    const struct box cap = box_inset(box_cut_right(row, width + 3), 1.5, 1);
    canvas_round(canvas, cap, 4, theme->hover);
    label_draw(canvas, cap, style, key);
}

static void draw_line(const struct theme *theme, struct canvas *canvas, struct box row,
                      const struct binding *first)
{
    const double size = row.width < 400 || row.height < 20 ? TEXT_SMALL : TEXT_SMALL + 1;
    if (!*first->key) {
        label_flow(canvas, &row, STYLE(size + 1, theme->accent, .is_bold = true), 8, first->help);
        canvas_fill(canvas, box_around(box_centre(row), row.width, 1), theme->border);
        return;
    }
    const struct binding *last = first;
    while (last[1].key && !last[1].help)
        last++;
    for (const struct binding *after = last + 1; after > first; after--)
        draw_key(theme, canvas, &row, after[-1].key, size);
    label_draw(canvas, row, STYLE(size, theme->muted), first->help);
}

/* The first binding of each line: those of the keys, and then the gestures. NULL past the last. */
static const struct binding *line_at(int index)
{
    for (const struct key_table *table = key_tables;; table++) {
        for (const struct binding *row = table->rows ? table->rows : gestures; row->key; row++)
            if (row->help && index-- == 0)
                return row;
        if (!table->rows)
            return NULL;
    }
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct view *view = &((struct screen *)state)->view;
    int lines = 0;
    while (line_at(lines))
        lines++;
    struct columns layout = {.columns = (int)CLAMP(box.width / LEAST_COLUMN_WIDTH, 2, 3)};
    layout.rows = (lines + 2 * (layout.columns - 1)) / layout.columns;
    const struct box card =
        box_around(box_centre(box), MIN(layout.columns * MOST_COLUMN_WIDTH, box.width - 8),
                   MIN(layout.rows * MOST_LINE_HEIGHT + 2 * PADDING, box.height - 8));
    layout.box = box_inset(card, PADDING / 2, PADDING);
    canvas_fill(canvas, box, colour_fade(view->theme->background, 0.75));
    draw_popup(canvas, view->theme, card);
    view->tooltip.count = 0; /* the panel that set it is now covered */
    for (int i = 0; i < lines; i++)
        draw_line(view->theme, canvas, next_line(&layout, line_at(i)), line_at(i));
}

static void on_pointer(void *state, UNUSED struct box box, struct pointer_event event)
{
    struct screen *screen = state;
    if (event.action == POINTER_PRESS)
        screen->settings.shows_help = false;
}

const struct panel help_panel = {
    .claim = claim, .draw = draw, .on_pointer = on_pointer, .layer = LAYER_OVERLAY};
