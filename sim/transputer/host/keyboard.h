/* A guest's standard input, which may be a terminal, a pipe or a file. */
#ifndef SIM_TRANSPUTER_HOST_KEYBOARD_H
#define SIM_TRANSPUTER_HOST_KEYBOARD_H

#include <signal.h>
#include <stdbool.h>

struct keyboard {
    int file;
    const volatile sig_atomic_t *interrupted; /* ends a wait; may be NULL */
    bool has_ended;
    bool follows_return;
};

/* The next byte, with the terminal's own echo and line editing; EOF if there is none. */
int keyboard_byte(struct keyboard *keyboard);

/* The next key, unechoed, or EOF. Any line end is Return. A terminal stays raw afterwards. */
int keyboard_key(struct keyboard *keyboard, bool waits);

/* Puts the terminal back as it was. A signal that stops or ends the process does so too, except
 * those of host/cmd/sim/interrupt.h, which the caller should catch. */
void keyboard_restore(void);

#endif
