/* The tables of keys, and where a key press goes. */
#ifndef HOST_VIEW_APP_KEYS_H
#define HOST_VIEW_APP_KEYS_H

#include "host/view/app/screen.h"

struct key_table {
    const struct binding *rows;
    enum owner owner;
};

/* In the order of the help. It ends with a row of zeros. */
extern const struct key_table key_tables[];

/* False if the key does nothing. */
bool keys_press(struct screen *screen, const char *key);

/* Characters that the user typed: for the prompt if it is open, and otherwise a key. */
void keys_type(struct screen *screen, const char *text);

#endif
