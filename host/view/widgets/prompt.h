/* A line that the user types into, above a list of choices. While open, it takes all the keys. */
#ifndef HOST_VIEW_WIDGETS_PROMPT_H
#define HOST_VIEW_WIDGETS_PROMPT_H

#include "host/view/widgets/panel.h"

struct question {
    const char *label, *hint;

    /* May be NULL. Called whenever the text has changed, to call prompt_offer(). */
    void (*suggest)(struct view *view, const char *text);

    /* Gets the text or the picked choice. A failure leaves the prompt open, with the message.
     * The prompt is closed by then, so this may open another. */
    bool (*accept)(struct view *view, const char *answer, struct error *error);
};

/* Its state is the view. */
extern const struct panel prompt_panel;

void prompt_open(struct view *view, const struct question *question, const char *text);
void prompt_offer(struct prompt *prompt, const char *choice);
void prompt_type(struct view *view, const char *text);

/* Return, Escape, Backspace, Tab, Up or Down. */
void prompt_press(struct view *view, const char *key);

#endif
