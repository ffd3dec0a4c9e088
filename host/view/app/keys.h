/* Keys. Buttons on the screen press them too, and the help is drawn from their table. */
#ifndef HOST_VIEW_APP_KEYS_H
#define HOST_VIEW_APP_KEYS_H

#include "host/view/view.h"

struct binding {
    const char *key; /* the character typed, or a name such as "Space" or "Shift+Left" */
    void (*act)(struct view *view, double amount);
    double amount;
    const char *help; /* NULL to share the line of the row above */
};

/* A row that gives a title to those below it. */
#define KEY_GROUP(title)                                                                           \
    {                                                                                              \
        "", NULL, 0, (title)                                                                       \
    }

/* In shell/bindings.c. It ends with a row of zeros. */
extern const struct binding key_bindings[];

/* Characters that the user typed: for the prompt if it is open, and otherwise a key. */
void keys_type(struct view *view, const char *text);

/* False if the key does nothing. */
bool keys_press(struct view *view, const char *key);

#endif
