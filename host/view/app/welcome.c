/* Says how to open a run, while none is open. */
#include "host/view/app/panels.h"
#include "host/view/widgets/button.h"

static const struct buttons buttons = {
    {{"Ctrl+O", 200, "Open a run   Ctrl+O", .tip = "Open a run"}}};

static struct box claim(void *state, struct box *rest)
{
    const struct view *view = state;
    return box_cut_top(rest, view->run ? 0 : rest->height);
}

static struct box button_box(struct box box)
{
    return box_around(box_centre(box), buttons_width(buttons), 34);
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct view *view = state;
    const struct theme *theme = view->theme;
    const struct style muted = STYLE(TEXT_NORMAL, theme->muted, .align = ALIGN_CENTRE);
    struct box card = box_around(box_centre(box), MIN(560, box.width), 270);
    struct box nodes = box_around(box_centre(box_cut_top(&card, 26)), 26 * THEME_RAMP_STOPS, 26);
    for (int i = 0; i < THEME_RAMP_STOPS; i++)
        canvas_round(canvas, box_inset(box_cut_left(&nodes, 26), 3, 3), 4, theme->ramp[i]);
    box_cut_top(&card, 12);
    label_draw(canvas, box_cut_top(&card, 36),
               STYLE(TEXT_HUGE, theme->text, .align = ALIGN_CENTRE, .is_bold = true),
               "Drop a run here");
    label_draw(canvas, box_cut_top(&card, 26), muted, "Drop two, to compare before and after");
    buttons_draw(view, canvas, buttons, button_box(box));
    label_draw(canvas, box_cut_bottom(&card, 26),
               STYLE(TEXT_NORMAL, theme->text, .align = ALIGN_CENTRE),
               "vpmt-run network.net -o run.vpmt");
    label_draw(canvas, box_cut_bottom(&card, 26), muted,
               "A run is a Paraver, OTF2 or VEF trace, or a .vpmt file:");
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    buttons_on_pointer(state, buttons, button_box(box), event);
}

const struct panel welcome_panel = {.claim = claim, .draw = draw, .on_pointer = on_pointer};
