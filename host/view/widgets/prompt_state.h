/* A question to the user, and the answer so far. */
#ifndef HOST_VIEW_WIDGETS_PROMPT_STATE_H
#define HOST_VIEW_WIDGETS_PROMPT_STATE_H

#include "host/view/draw/label.h"

struct view;

enum { PROMPT_MOST_CHOICES = 10 };

struct question {
    const char *label, *hint;

    /* May be NULL. Called whenever the text has changed, to call prompt_offer(). */
    void (*suggest)(struct view *view, const char *text);

    /* Gets the text or the picked choice. A failure leaves the prompt open, with the message.
     * The prompt is closed by then, so this may open another. */
    bool (*accept)(struct view *view, const char *answer, struct error *error);
};

struct prompt {
    const struct question *question; /* NULL while it is closed */
    struct phrase text, error;
    struct phrase choices[PROMPT_MOST_CHOICES];
    size_t choice_count; /* offered; only the first few are kept */
    int picked;          /* with Up and Down, or -1 */
};

#endif
