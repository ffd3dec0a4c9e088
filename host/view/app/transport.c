/* The playback buttons, the time and the speed. */
#include "host/view/app/panels.h"
#include "host/view/widgets/button.h"

static void draw_pause(struct icon icon)
{
    for (int side = -1; side <= 1; side += 2) {
        const struct point centre = {icon.centre.x + side * 4, icon.centre.y};
        canvas_round(icon.canvas, box_around(centre, 4, 14), 1, icon.colour);
    }
}

/* `ahead` is measured from the icon's centre, the way that it points. */
static void draw_arrow(struct icon icon, double ahead, double size)
{
    const struct point direction = {icon.way, 0};
    canvas_arrowhead(icon.canvas, point_step(icon.centre, direction, ahead), direction, size,
                     icon.colour);
}

static void draw_bar(struct icon icon, double ahead)
{
    const struct point centre = {icon.centre.x + icon.way * ahead, icon.centre.y};
    canvas_fill(icon.canvas, box_around(centre, 2, 10), icon.colour);
}

static void draw_play(struct icon icon)
{
    draw_arrow(icon, 1, 13);
}

static void draw_end(struct icon icon)
{
    draw_arrow(icon, -1, 9);
    draw_bar(icon, 4.5);
}

static void draw_seek(struct icon icon)
{
    draw_arrow(icon, -3.5, 9);
    draw_arrow(icon, 4.5, 9);
}

static void draw_step(struct icon icon)
{
    draw_bar(icon, -4);
    draw_arrow(icon, 3, 8);
}

static struct buttons left_buttons(const struct playback *playback)
{
    return (struct buttons){{
        {"Home", 30, .tip = "Go to the start", .draw_icon = draw_end, .way = -1},
        {"Left", 30, .tip = "Seek back", .draw_icon = draw_seek, .way = -1},
        {",", 30, .tip = "One frame back", .draw_icon = draw_step, .way = -1},
        {"Space", 44, .tip = "Play or pause",
         .draw_icon = playback->is_playing ? draw_pause : draw_play,
         .way = playback->is_reversed ? -1 : 1},
        {".", 30, .tip = "One frame on", .draw_icon = draw_step, .way = 1},
        {"Right", 30, .tip = "Seek forward", .draw_icon = draw_seek, .way = 1},
        {"End", 30, .tip = "Go to the end", .draw_icon = draw_end, .way = 1},
    }};
}

static struct buttons right_buttons(const struct playback *playback)
{
    return (struct buttons){{
        {"{", 30, "\u2212", .tip = "Halve the speed"},
        {"}", 30, "+", .tip = "Double the speed"},
        {.width = 8},
        {"r", 68, "Reverse", "Play backwards, or forwards again", .is_on = playback->is_reversed},
        {"L", 50, "Loop", "Loop the marked range or the run", .is_on = playback->loops},
        {"?", 68, "Keys ?", .tip = "List the keys"},
    }};
}

static struct box claim(UNUSED void *state, struct box *rest)
{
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

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct view *view = state;
    const struct theme *theme = view->theme;
    const int64_t end = view_whole_run(view).to;
    const double digit = (double)end / 1000, fine_digit = MIN(digit, view_pace(view) / 50);
    const struct buttons left = left_buttons(&view->playback),
                         right = right_buttons(&view->playback);
    buttons_draw(view, canvas, left, box_cut_left(&box, buttons_width(left)));
    buttons_draw(view, canvas, right, box_cut_right(&box, buttons_width(right)));
    box = box_inset(box, 10, 0);
    label_flow(canvas, &box, STYLE(TEXT_NORMAL, theme->text, .is_bold = true), 6,
               axis_time_text(view->playhead, end, fine_digit).text);
    label_if_room(canvas, &box, STYLE(TEXT_NORMAL, theme->muted),
                  phrase("of %s", axis_time_text(end, end, digit).text).text);

    const struct phrase speed = view->playback.speed < 0.099
                                    ? phrase("1/%.0f", 1 / view->playback.speed)
                                    : phrase("%.3g\u00d7", view->playback.speed);
    const int64_t pace = llround(MIN(view_pace(view), 4e18));
    const struct phrase meaning = phrase("%s a second", axis_length_text(pace).text);
    const struct style small = STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT);
    label_if_room(canvas, &box, STYLE(TEXT_NORMAL, theme->text, .align = ALIGN_RIGHT),
                  phrase("speed %s", speed.text).text);
    label_if_room(canvas, &box, small, meaning.text);
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    struct view *view = state;
    const struct buttons left = left_buttons(&view->playback),
                         right = right_buttons(&view->playback);
    buttons_on_pointer(view, left, box_cut_left(&box, buttons_width(left)), event);
    buttons_on_pointer(view, right, box_cut_right(&box, buttons_width(right)), event);
}

const struct panel transport_panel = {
    .claim = claim, .draw = draw, .on_pointer = on_pointer, .layer = LAYER_SHARED};
