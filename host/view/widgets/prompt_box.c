/* The prompt, over everything else: its line, then its choices. */
#include "host/view/widgets/panel.h"

#include "host/view/widgets/prompt.h"

#define ROW 26.0
#define PADDING 14.0

static size_t kept_choices(const struct prompt *prompt)
{
    return MIN(prompt->choice_count, PROMPT_MOST_CHOICES);
}

static struct box claim(const struct view *view, struct box *rest)
{
    return box_cut_top(rest, view->prompt.question ? rest->height : 0);
}

static struct box card_of(const struct prompt *prompt, struct box screen)
{
    const double width = MIN(620, screen.width - 2 * PANEL_MARGIN);
    return (struct box){box_centre(screen).x - width / 2, screen.y + 64, width,
                        2 * PADDING + ROW * (double)(3 + kept_choices(prompt))};
}

static struct box row_of(struct box card, size_t row)
{
    return (struct box){card.x + PADDING, card.y + PADDING + ROW * (double)row,
                        card.width - 2 * PADDING, ROW};
}

/* What was typed last stays in sight. */
static void draw_text(const struct theme *theme, struct canvas *canvas, struct box field,
                      const char *text)
{
    const struct style style = STYLE(TEXT_NORMAL, theme->text);
    canvas_round(canvas, field, 5, theme->background);
    field = box_inset(field, 8, 5);
    const double width = label_width(canvas, style, text), shown = MIN(width, field.width - 2);
    const struct pixel_box clip = canvas_clip(canvas, box_inset(field, 0, -5));
    label_draw(canvas, (struct box){field.x + shown - width, field.y, width + 1, field.height},
               style, text);
    canvas_fill(canvas, (struct box){field.x + shown + 1, field.y, 1, field.height}, theme->accent);
    canvas->clip = clip;
}

static void draw(struct view *view, struct canvas *canvas, struct box box)
{
    const struct theme *theme = view->theme;
    const struct prompt *prompt = &view->prompt;
    const struct box card = card_of(prompt, box);
    const size_t kept = kept_choices(prompt);
    draw_popup(canvas, theme, card);
    label_draw(canvas, row_of(card, 0), STYLE(TEXT_NORMAL, theme->text, .is_bold = true),
               prompt->question->label);
    if (prompt->choice_count > kept)
        label_draw(canvas, row_of(card, 0), STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT),
                   phrase("%zu of %zu", kept, prompt->choice_count).text);
    draw_text(theme, canvas, row_of(card, 1), prompt->text.text);
    for (size_t i = 0; i < kept; i++) {
        const struct box row = row_of(card, 2 + i);
        if ((int)i == prompt->picked || box_holds(row, view->pointer))
            canvas_round(canvas, box_inset(row, 0, 1), 5, theme->hover);
        label_draw(canvas, box_inset(row, 8, 0), STYLE(TEXT_NORMAL, theme->text),
                   prompt->choices[i].text);
    }
    const bool has_error = prompt->error.text[0];
    label_draw(canvas, row_of(card, 2 + kept),
               STYLE(TEXT_SMALL, has_error ? theme->sending : theme->muted),
               has_error ? prompt->error.text : prompt->question->hint);
}

static void on_pointer(struct view *view, struct box box, struct pointer_event event)
{
    if (event.action != POINTER_PRESS)
        return;
    const struct box card = card_of(&view->prompt, box);
    for (size_t i = 0; i < kept_choices(&view->prompt); i++) {
        if (box_holds(row_of(card, 2 + i), event.at)) {
            view->prompt.picked = (int)i;
            prompt_press(view, "Return");
            return;
        }
    }
    if (!box_holds(card, event.at))
        prompt_press(view, "Escape");
}

const struct panel prompt_panel = {
    .claim = claim, .draw = draw, .on_pointer = on_pointer, .is_overlay = true};
