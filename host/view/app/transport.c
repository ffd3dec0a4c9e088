/* The playback buttons, the time and the speed. */
#include "base/units.h"
#include "host/view/widgets/button.h"

static void draw_play(const struct view *view, struct canvas *canvas, struct point centre)
{
    const uint32_t colour = view->theme->text;
    const struct point direction = {view->playback.is_reversed ? -1 : 1, 0};
    if (!view->is_playing)
        canvas_arrowhead(canvas, point_step(centre, direction, 1), direction, 13, colour);
    for (int side = -1; view->is_playing && side <= 1; side += 2)
        canvas_round(canvas, box_around((struct point){centre.x + side * 4, centre.y}, 4, 14), 1,
                     colour);
}

/* Two arrows, or an arrow that runs into a bar. */
static void draw_skip(const struct view *view, struct canvas *canvas, struct point centre,
                      double way, bool has_bar)
{
    const struct point direction = {way, 0}, front = point_step(centre, direction, 4.5);
    const uint32_t colour = view->theme->text;
    canvas_arrowhead(canvas, point_step(centre, direction, has_bar ? -1 : -3.5), direction, 9,
                     colour);
    if (has_bar)
        canvas_fill(canvas, box_around(front, 2, 10), colour);
    else
        canvas_arrowhead(canvas, front, direction, 9, colour);
}

static void draw_start(const struct view *view, struct canvas *canvas, struct point centre)
{
    draw_skip(view, canvas, centre, -1, true);
}

static void draw_back(const struct view *view, struct canvas *canvas, struct point centre)
{
    draw_skip(view, canvas, centre, -1, false);
}

static void draw_forward(const struct view *view, struct canvas *canvas, struct point centre)
{
    draw_skip(view, canvas, centre, 1, false);
}

static void draw_end(const struct view *view, struct canvas *canvas, struct point centre)
{
    draw_skip(view, canvas, centre, 1, true);
}

/* An arrow that leaves a bar. */
static void draw_step(const struct view *view, struct canvas *canvas, struct point centre,
                      double way)
{
    const struct point direction = {way, 0};
    canvas_fill(canvas, box_around(point_step(centre, direction, -4), 2, 10), view->theme->text);
    canvas_arrowhead(canvas, point_step(centre, direction, 3), direction, 8, view->theme->text);
}

static void draw_step_back(const struct view *view, struct canvas *canvas, struct point centre)
{
    draw_step(view, canvas, centre, -1);
}

static void draw_step_on(const struct view *view, struct canvas *canvas, struct point centre)
{
    draw_step(view, canvas, centre, 1);
}

static bool is_reversed(const struct view *view)
{
    return view->playback.is_reversed;
}

static bool loops(const struct view *view)
{
    return view->loops;
}

static const struct button left_buttons[] = {
    {.key = "Home", .width = 30, .draw_icon = draw_start, .tip = "Go to the start"},
    {.key = "Left", .width = 30, .draw_icon = draw_back, .tip = "Seek back"},
    {.key = ",", .width = 30, .draw_icon = draw_step_back, .tip = "One frame back"},
    {.key = "Space", .width = 44, .draw_icon = draw_play},
    {.key = ".", .width = 30, .draw_icon = draw_step_on, .tip = "One frame on"},
    {.key = "Right", .width = 30, .draw_icon = draw_forward, .tip = "Seek forward"},
    {.key = "End", .width = 30, .draw_icon = draw_end, .tip = "Go to the end"},
    {0},
};

static const struct button right_buttons[] = {
    {.key = "{", .width = 30, .text = "\u2212", .tip = "Halve the speed"},
    {.key = "}", .width = 30, .text = "+", .tip = "Double the speed"},
    {.width = 8},
    {.key = "r", .width = 68, .text = "Reverse", .is_on = is_reversed},
    {.key = "L", .width = 50, .text = "Loop", .is_on = loops},
    {.key = "?", .width = 68, .text = "Keys ?"},
    {0},
};

static struct box claim(const struct view *view, struct box *rest)
{
    (void)view;
    struct box box = box_inset(box_cut_bottom(rest, 48), PANEL_MARGIN - 2, 0);
    box_cut_top(&box, 6);
    return box_cut_top(&box, 30);
}

static void label_if_room(struct canvas *canvas, struct box *rest, struct style style,
                          const char *text)
{
    if (label_width(canvas, style, text) <= rest->width)
        label_flow(canvas, rest, style, 12, text);
}

static void draw(struct view *view, struct canvas *canvas, struct box box)
{
    const struct theme *theme = view->theme;
    const int64_t end = view_whole_run(view).to;
    const double digit = (double)end / 1000, fine_digit = MIN(digit, view_pace(view) / 50);
    buttons_draw(view, canvas, left_buttons, box_cut_left(&box, buttons_width(left_buttons)));
    buttons_draw(view, canvas, right_buttons, box_cut_right(&box, buttons_width(right_buttons)));
    box = box_inset(box, 10, 0);
    label_flow(canvas, &box, STYLE(TEXT_NORMAL, theme->text, .is_bold = true), 6,
               axis_time_text(view->playhead, end, fine_digit).text);
    label_if_room(canvas, &box, STYLE(TEXT_NORMAL, theme->muted),
                  phrase("of %s", axis_time_text(end, end, digit).text).text);

    const struct phrase speed =
        view->speed < 0.099 ? phrase("1/%.0f", 1 / view->speed) : phrase("%.3g\u00d7", view->speed);
    const int64_t pace = llround(MIN(view_pace(view), 4e18));
    const struct phrase meaning = phrase("%s a second", axis_length_text(pace).text);
    const struct style small = STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT);
    label_if_room(canvas, &box, STYLE(TEXT_NORMAL, theme->text, .align = ALIGN_RIGHT),
                  phrase("speed %s", speed.text).text);
    label_if_room(canvas, &box, small, meaning.text);
}

static void on_pointer(struct view *view, struct box box, struct pointer_event event)
{
    buttons_on_pointer(view, left_buttons, box_cut_left(&box, buttons_width(left_buttons)), event);
    buttons_on_pointer(view, right_buttons, box_cut_right(&box, buttons_width(right_buttons)),
                       event);
}

const struct panel transport_panel = {.claim = claim, .draw = draw, .on_pointer = on_pointer};
