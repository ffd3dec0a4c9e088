#include "host/view/widgets/prompt.h"

#include "base/text.h"

#include <string.h>

#define ROW 26.0
#define PADDING 14.0

static size_t kept_choices(const struct prompt *prompt)
{
    return MIN(prompt->choice_count, PROMPT_MOST_CHOICES);
}

static void set_text(struct view *view, struct phrase text)
{
    struct prompt *prompt = &view->prompt;
    *prompt = (struct prompt){.question = prompt->question, .text = text, .picked = -1};
    if (prompt->question->suggest)
        prompt->question->suggest(view, prompt->text.text);
}

void prompt_open(struct view *view, const struct question *question, const char *text)
{
    view->prompt.question = question;
    set_text(view, phrase("%s", text));
}

void prompt_offer(struct prompt *prompt, const char *choice)
{
    if (prompt->choice_count < PROMPT_MOST_CHOICES)
        prompt->choices[prompt->choice_count] = phrase("%s", choice);
    prompt->choice_count++;
}

void prompt_type(struct view *view, const char *text)
{
    set_text(view, phrase("%s%s", view->prompt.text.text, text));
}

static struct phrase without_last_character(const char *text)
{
    return phrase("%.*s", *text ? (int)text_whole_size(text, strlen(text) - 1) : 0, text);
}

static void accept(struct view *view)
{
    const struct prompt prompt = view->prompt;
    const struct phrase *answer =
        prompt.picked >= 0 ? &prompt.choices[prompt.picked] : &prompt.text;
    struct error error;
    view->prompt.question = NULL;
    if (!prompt.question->accept(view, answer->text, &error)) {
        view->prompt = prompt;
        view->prompt.error = phrase("%s", error.text);
    }
}

void prompt_press(struct view *view, const char *key)
{
    struct prompt *prompt = &view->prompt;
    const int kept = (int)kept_choices(prompt);
    if (strcmp(key, "Escape") == 0)
        prompt->question = NULL;
    else if (strcmp(key, "Return") == 0 || strcmp(key, "Keypad Enter") == 0)
        accept(view);
    else if (strcmp(key, "Backspace") == 0)
        set_text(view, without_last_character(prompt->text.text));
    else if (strcmp(key, "Tab") == 0 && kept > 0)
        set_text(view, prompt->choices[MAX(prompt->picked, 0)]);
    else if (strcmp(key, "Down") == 0)
        prompt->picked = MIN(prompt->picked + 1, kept - 1);
    else if (strcmp(key, "Up") == 0)
        prompt->picked = MAX(prompt->picked - 1, -1);
}

static struct box claim(void *state, struct box *rest)
{
    const struct view *view = state;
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

/* Scrolls so that the end of the text is visible. */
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

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct view *view = state;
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

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    struct view *view = state;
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
    .claim = claim, .draw = draw, .on_pointer = on_pointer, .layer = LAYER_OVERLAY};
