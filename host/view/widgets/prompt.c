#include "host/view/widgets/prompt.h"

#include "host/view/view.h"

#include <string.h>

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

static struct phrase without_last_character(struct phrase text)
{
    size_t length = strlen(text.text);
    while (length > 0 && (text.text[--length] & 0xC0) == 0x80)
        continue;
    text.text[length] = '\0';
    return text;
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
    const int kept = (int)MIN(prompt->choice_count, PROMPT_MOST_CHOICES);
    if (strcmp(key, "Escape") == 0)
        prompt->question = NULL;
    else if (strcmp(key, "Return") == 0 || strcmp(key, "Keypad Enter") == 0)
        accept(view);
    else if (strcmp(key, "Backspace") == 0)
        set_text(view, without_last_character(prompt->text));
    else if (strcmp(key, "Tab") == 0 && kept > 0)
        set_text(view, prompt->choices[MAX(prompt->picked, 0)]);
    else if (strcmp(key, "Down") == 0)
        prompt->picked = MIN(prompt->picked + 1, kept - 1);
    else if (strcmp(key, "Up") == 0)
        prompt->picked = MAX(prompt->picked - 1, -1);
}
