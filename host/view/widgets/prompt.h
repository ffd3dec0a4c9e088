/* A line that the user types into. While it is open, it takes all the keys. */
#ifndef HOST_VIEW_WIDGETS_PROMPT_H
#define HOST_VIEW_WIDGETS_PROMPT_H

#include "host/view/view.h"

void prompt_open(struct view *view, const struct question *question, const char *text);
void prompt_offer(struct prompt *prompt, const char *choice);

void prompt_type(struct view *view, const char *text);

/* Return, Escape, Backspace, Tab, Up or Down. */
void prompt_press(struct view *view, const char *key);

#endif
