/* The line above two runs: which is faster, and the toolbar that they share. */
#include "host/view/app/panels.h"

static struct box claim(void *state, struct box *rest)
{
    const struct view *view = state;
    return box_inset(box_cut_top(rest, view->partner ? 40 : 0), PANEL_MARGIN, 0);
}

static struct phrase speed_up(int64_t left, int64_t right)
{
    if (left == right)
        return phrase("Both runs take the same time");
    if (MIN(left, right) == 0)
        return phrase("The %s run takes no time", right < left ? "right" : "left");
    return phrase("Speed-up %.2f\u00d7: the right run takes %s %s", (double)left / (double)right,
                  axis_length_text(MAX(left, right) - MIN(left, right)).text,
                  right < left ? "less" : "more");
}

struct phrase comparison_text(const struct verdict *left, const struct verdict *right)
{
    if (left->has_finished && right->has_finished)
        return speed_up(left->run->duration, right->run->duration);
    return phrase("Times not compared: %s", left->has_finished    ? "the right run did not finish"
                                            : right->has_finished ? "the left run did not finish"
                                                                  : "neither run finished");
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct view *view = state;
    const struct view *left = view->is_on_right ? view->partner : view;
    toolbar_draw(view, canvas, &box);
    label_draw(canvas, box, STYLE(TEXT_NORMAL, view->theme->text, .is_bold = true),
               comparison_text(&left->verdict, &left->partner->verdict).text);
}

const struct panel comparison_panel = {
    .claim = claim, .draw = draw, .on_pointer = toolbar_on_pointer, .layer = LAYER_SHARED};
