/* The header: which run this is, and the network's mean at the playhead. */
#include "base/units.h"
#include "host/view/app/panels.h"

#define MEAN_WIDTH 112.0
#define CAPTION_WIDTH 132.0
#define NARROW 520.0

static struct box claim(UNUSED void *state, struct box *rest)
{
    return box_inset(box_cut_top(rest, 60), PANEL_MARGIN, 8);
}

/* With little room, the window's length goes below the number. */
static void draw_mean(struct view *view, struct canvas *canvas, struct box box)
{
    const struct theme *theme = view->theme;
    const struct style small = STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT);
    const struct moment *moment = view_moment(view);
    const struct phrase window = view_window_text(view);
    struct box number = box_cut_right(&box, MEAN_WIDTH);
    if (box.width > 0) {
        box = box_inset(box, 0, 6);
        label_draw(canvas, box_cut_top(&box, box.height / 2), small, "network efficiency");
        label_draw(canvas, box, small, phrase("over the %s", window.text).text);
    } else {
        label_draw(canvas, box_cut_bottom(&number, 18), small, window.text);
    }
    label_draw(canvas, number,
               STYLE(isnan(moment->mean) ? TEXT_LARGE : TEXT_HUGE, theme->text,
                     .align = ALIGN_RIGHT, .is_bold = true),
               format_percent(moment->mean).text);
}

static struct box cut_mean(struct box *rest)
{
    return box_cut_right(rest, MEAN_WIDTH + (rest->width < NARROW ? 0 : CAPTION_WIDTH));
}

/* Draws nothing unless all of it fits. */
static void draw_fact(const struct view *view, struct canvas *canvas, struct box *rest,
                      const char *fact)
{
    const struct style style = STYLE(TEXT_SMALL + 1, view->theme->muted);
    const struct phrase text = phrase("  \u00b7  %s", fact);
    if (*fact && label_width(canvas, style, text.text) <= rest->width)
        label_flow(canvas, rest, style, 0, text.text);
}

static void draw_facts(struct view *view, struct canvas *canvas, struct box box)
{
    const struct run *run = view->run;
    label_flow(
        canvas, &box, STYLE(TEXT_SMALL + 1, view->theme->muted), 0,
        phrase("%s node%s", format_count((int64_t)run->nodes.count).text, plural(run->nodes.count))
            .text);
    draw_fact(view, canvas, &box,
              phrase("%s%s", view->playhead > run->duration ? "ended at " : "",
                     format_time(run->duration).text)
                  .text);
    const size_t *counts = view_moment(view)->counts;
    static const enum condition worst_first[] = {CONDITION_HALTED, CONDITION_BLOCKED,
                                                 CONDITION_UNKNOWN, CONDITION_FINISHED};
    for (size_t i = 0; i < COUNT_OF(worst_first); i++) {
        const enum condition condition = worst_first[i];
        if (counts[condition] > 0)
            draw_fact(view, canvas, &box,
                      phrase("%s %s%s", format_count((int64_t)counts[condition]).text,
                             condition == CONDITION_UNKNOWN ? "with " : "",
                             condition_name(condition))
                          .text);
    }
    draw_fact(view, canvas, &box, run->origin);
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct view *view = state;
    draw_mean(view, canvas, cut_mean(&box));
    if (!view->partner)
        toolbar_draw(view, canvas, &box);
    label_draw(canvas, box_cut_top(&box, 26), STYLE(TEXT_LARGE, view->theme->text, .is_bold = true),
               view->title);
    draw_facts(view, canvas, box);
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    struct view *view = state;
    cut_mean(&box);
    if (!view->partner)
        toolbar_on_pointer(view, box, event);
}

const struct panel header_panel = {.claim = claim, .draw = draw, .on_pointer = on_pointer};
